"""Cases for the kernels of darktable and clpeak, which are launched without their programs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 1024, 512
PIXELS = WIDTH * HEIGHT

Case = dict[str, Any]


def image(low: float, high: float, order: str = "RGBA", size: Any = (WIDTH, HEIGHT)) -> Case:
    return {"image": {"size": size, "order": order}, "random": [low, high]}


def blank() -> Case:
    return {"image": {"size": [WIDTH, HEIGHT]}, "fill": 0}


def filtered(program: str, kernel: str, args: Case, **more: Any) -> Case:
    """As darktable launches most kernels: a work-item for each pixel, and no local size."""
    return {
        "source": f"darktable/usr/share/darktable/kernels/{program}.cl",
        "options": "-w -DUNKNOWN=1",
        "kernel": kernel,
        "global": [WIDTH, HEIGHT],
        # Intel's native_ functions have about 11 bits, and a Lab colour is a difference of two.
        "tolerance": {"relative": 0.01, "absolute": 0.5 if kernel.startswith("color") else 0.01},
        "args": {"in": image(0, 1), "width": WIDTH, "height": HEIGHT} | args,
    } | more


def darktable() -> Iterator[tuple[str, Case]]:
    out, lab = {"out": blank()}, {"in": image(5, 60), "out": blank()}
    yield "exposure", filtered("basic", "exposure", out | {"black": 0.01, "scale": 1.5})
    curves = {name: image(0, 1, "R", (256, 256)) for name in ("lutr", "lutg", "lutb")}
    matrices = {name: {"count": 9, "random": [0.1, 0.5]} for name in ("cmat", "lmat")}
    rest = {"blue_mapping": 1, "a": {"count": 3, "fill": 1}}
    yield "colorin", filtered("basic", "colorin_unbound", out | curves | matrices | rest)
    sizes = {"in_width": WIDTH, "in_height": HEIGHT, "scale_in": 1, "scale_out": 1}
    turn = {"t": [WIDTH / 2, HEIGHT / 2], "mat": [0.995, -0.0998, 0.0998, 0.995]}
    unused = dict.fromkeys(("roi_in", "roi_out", "flip", "k", "k_space", "ka", "ma", "mb"), 0)
    yield "rotate", filtered("basic", "clip_rotate_bicubic", out | sizes | turn | unused)
    blur = {"m": {"count": 9, "fill": 0.11}, "rad": 4, "blocksize": 256, "buffer": {"count": 264}}
    yield "sharpen", filtered("sharpen", "sharpen_hblur", out | blur, local=[256, 1])
    bands = {"coarse": blank(), "detail": blank(), "filter": {"count": 25, "fill": 0.04}}
    yield "wavelet", filtered("atrous", "eaw_decompose", bands | {"scale": 1, "sharpen": 0.5})
    raw = {"filters": "0x94949494", "buffer": {"count": 18 * 18}}
    yield "demosaic", filtered("demosaic_ppg", "ppg_demosaic_redblue", out | raw, local=[16, 16])
    rows = {"in": {"count": PIXELS, "random": [0, 1]}, "out": {"count": PIXELS}}
    taps = {"a0": 0.1, "a1": 0.05, "a2": 0.1, "a3": -0.05, "b1": -1.2, "b2": 0.4}
    ends = {"coefp": 0.75, "coefn": 0.25, "Labmax": 100, "Labmin": -100}
    columns = {"global": [WIDTH]}
    yield "gaussian", filtered("gaussian", "gaussian_column_4c", rows | taps | ends, **columns)
    shift = {"U4": {"count": PIXELS}, "q": [2, -3], "nL2": 0.5, "nC2": 0.25}
    yield "nlmeans", filtered("nlmeans", "nlmeans_dist", shift)
    grade = {"lift": 0.9, "gain": 1.1, "gamma_inv": 0.8, "saturation": 1, "contrast": 1, "grey": 1}
    yield "colorbalance", filtered("extended", "colorbalance", lab | grade)
    shape = {"scale": [2 / WIDTH, 2 / HEIGHT], "roi_center_scaled": 1, "expt": [2.5, 0.4]}
    fall = {"dscale": 0.6, "fscale": 0.5, "brightness": -0.5, "saturation": -0.5}
    flags = {"dither": 1 / 256, "unbound": 1}
    yield "vignette", filtered("extended", "vignette", out | shape | fall | flags)
    grid = {"grid": {"count": 129 * 65 * 11, "random": [0, 1]}, "sizex": 129, "sizey": 65}
    widths = {"sizez": 11, "sigma_s": 8, "sigma_r": 10, "detail": 0.5}
    yield "bilateral", filtered("bilateral", "slice", lab | grid | widths)


def clpeak() -> Iterator[tuple[str, Case]]:
    def launch(kernel: str, items: int, args: Case) -> Case:
        shape = {"global": [items], "local": [256]}
        return {"source": "clpeak.cl", "kernel": kernel, **shape, "args": args}

    items = 1 << 15
    for name in ("sp_v1", "sp_v8", "dp_v2", "integer_v4"):
        start = 4 if name.startswith("integer") else 1.3
        yield name, launch(f"compute_{name}", items, {"ptr": {"count": items}, "_A": start})
    for width, offset in ((1, "global"), (4, "local")):
        items = (1 << 19) // width
        args = {"A": {"count": 16 * items, "random": [0, 1]}, "B": {"count": items}}
        kernel = f"global_bandwidth_v{width}_{offset}_offset"
        yield f"bandwidth_v{width}", launch(kernel, items, args)


def write(folder: Path) -> None:
    """darktable must have been unpacked in the folder, and clpeak installed."""
    strings = Path("/usr/bin/clpeak").read_bytes().split(b"\0")
    (folder / "clpeak.cl").write_bytes(next(each for each in strings if b"__kernel" in each))
    for origin in (darktable, clpeak):
        for name, case in origin():
            (folder / f"{origin.__name__}_{name}.json").write_text(json.dumps(case, indent=2))
