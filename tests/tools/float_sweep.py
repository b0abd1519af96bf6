#!/usr/bin/env python3
"""Feed special values and random bit patterns through every floating-point built-in on a driver.

Prints each function that the checker accuses, with arguments that show it, and then exits with 1.
Either the driver or the bound is wrong there: settle which against the specification. The driver
is the first that the loader finds, so choose it with OCL_ICD_VENDORS.
"""

import argparse
import itertools
import json
import math
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FUNCTIONS_PER_KERNEL = 24
Json = dict[str, Any]


class Format(NamedTuple):
    code: str  # of the struct module
    fraction_bits: int
    most_exponent: int


FORMATS = {
    "half": Format("e", 10, 15),
    "float": Format("f", 23, 127),
    "double": Format("d", 52, 1023),
}

OF_ONE = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees
erf erfc exp exp10 exp2 expm1 fabs floor lgamma log log10 log1p log2 logb radians rint round rsqrt
sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc"""
OF_TWO = """atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr
remainder step"""
FAST = "exp exp10 exp2 log log10 log2 recip rsqrt sqrt"

# Each is written with the arguments x, y, z and the integer n; w and i take what comes by pointer.
# Arguments for which a function is undefined are replaced.
FLOATING = [
    *(f"{name}(x)" for name in OF_ONE.split()),
    *(f"{name}(x, y)" for name in OF_TWO.split()),
    *(f"{name}(x, n)" for name in ("ldexp", "pown", "rootn")),
    *(f"{name}(x, y, z)" for name in ("fma", "mad")),
    *(f"{name}(x, &w)" for name in ("fract", "modf", "sincos")),
    *(f"({name}(x, &w), w)" for name in ("fract", "modf", "sincos")),
    *("x + y", "x - y", "x * y", "x / y", "x * y + z", "frexp(x, &i)", "remquo(x, y, &i)"),
    *("min(REAL(x), REAL(y))", "max(REAL(x), REAL(y))", "mix(x, y, UNIT(z))"),
    "clamp(x, fmin(REAL(y), REAL(z)), fmax(REAL(y), REAL(z)))",
    "smoothstep(-fabs(REAL(x)), fmax(fabs(REAL(y)), (T)1), REAL(z))",
    *(f"TO(T, _{mode})(n * 65537)" for mode in ("rte", "rtz", "rtp", "rtn")),
]
SINGLE = [
    *(f"{kind}_{name}(x)" for kind in ("half", "native") for name in FAST.split()),
    *(f"{kind}_divide(x, y)" for kind in ("half", "native")),
    *(f"half_{name}(fmod(x, 65536.0f))" for name in ("cos", "sin", "tan")),
    *(f"native_{name}(x)" for name in ("cos", "sin", "tan")),
    *("half_powr(x, y)", "native_powr(fabs(x), y)"),
]
INTEGER = [
    *("ilogb(x)", "(frexp(x, &i), i)", "(remquo(x, y, &i), i)", "(lgamma_r(x, &i), i)"),
    *(f"TO(I, )({name}(x))" for name in ("isfinite", "isinf", "isnan", "isnormal")),
    *(f"TO(I, )({name}(x, y))" for name in ("isequal", "isless", "islessgreater", "isordered")),
    *(f"TO(I, _sat_{mode})(x)" for mode in ("rte", "rtz", "rtp", "rtn")),
]
# For scalars only: p and q are vectors made of the arguments.
GEOMETRIC = [
    *(f"{name}(p.{part}, q.{part})" for name in ("dot", "distance") for part in ("xy", "xyzw")),
    *("length(p.xy)", "length(p)", "normalize(p.xy).x", "normalize(p).y", "cross(p, q).x"),
]
SINGLE_GEOMETRIC = ["fast_length(p)", "fast_distance(p, q)", "fast_normalize(fmod(p, 1e18f)).x"]

PRELUDE = """#pragma OPENCL EXTENSION {extension} : enable
#define T {scalar}{width}
#define I int{width}
#define PASTE(type, suffix) convert_##type##suffix
#define TO(type, suffix) PASTE(type, suffix)
#define REAL(v) (isfinite(v) ? (v) : (T)1)
#define UNIT(v) fmin(fabs(v), (T)1)
kernel void k(global const T *X, global const T *Y, global const T *Z, global const I *N{outputs})
{{
    size_t at = get_global_id(0);
    T x = X[at], y = Y[at], z = Z[at], w;
    I n = N[at], i;
"""


def special_values(form: Format) -> list[float]:
    epsilon = 2.0**-form.fraction_bits
    normal = 2.0 ** (1 - form.most_exponent)
    largest = 2.0**form.most_exponent * (2 - epsilon)
    sizes = [0, normal * epsilon, normal * (1 - epsilon), normal, math.sqrt(normal), epsilon, 0.5]
    sizes += [1 - epsilon / 2, 1, 1 + epsilon, 1.5, 2, 3, math.pi, math.log(largest)]
    sizes += [form.most_exponent + 1, 1 / epsilon, math.sqrt(largest), largest, math.inf]
    return [math.nan, *(sign * float(size) for size in sizes for sign in (1, -1))]


def arguments(form: Format, count: int, seed: int) -> dict[str, bytes]:
    """Every pair of special values, then `count` bit patterns, then as many everyday values."""
    generator = random.Random(seed)
    specials = special_values(form)
    rows = [(x, y, generator.choice(specials)) for x, y in itertools.product(specials, repeat=2)]
    rows += rows[: -len(rows) % 16]
    data = {}
    for column, name in enumerate("XYZ"):
        everyday = [generator.uniform(-1, 1) * 2 ** generator.randrange(8) for _ in range(count)]
        data[name] = (
            struct.pack(f"{len(rows)}{form.code}", *(row[column] for row in rows))
            + generator.randbytes(count * struct.calcsize(form.code))
            + struct.pack(f"{count}{form.code}", *everyday)
        )
    total = len(rows) + 2 * count
    whole = [
        generator.randint(-(reach := generator.choice((3, 40, 2000))), reach) for _ in range(total)
    ]
    return data | {"N": struct.pack(f"{total}i", *whole)}


def write_case(path: Path, scalar: str, calls: list[str], options: argparse.Namespace) -> None:
    width = options.width if options.width > 1 else ""
    source = PRELUDE.format(
        extension={"half": "cl_khr_fp16", "double": "cl_khr_fp64"}.get(scalar, "all"),
        scalar=scalar,
        width=width,
        outputs="".join(
            f", global {'I' if call in INTEGER else 'T'} *out{i}" for i, call in enumerate(calls)
        ),
    ).replace("all : enable", "all : disable")
    if not width:
        source += f"    {scalar}4 p = ({scalar}4)(x, y, z, x), q = ({scalar}4)(y, -x, y, z);\n"
    source += "".join(f"    out{i}[at] = {call};\n" for i, call in enumerate(calls))
    path.with_suffix(".cl").write_text(source + "}\n", encoding="utf-8")
    count = (path.parent / f"{scalar}.N.bin").stat().st_size // (4 * options.width)
    args: Json = {name: {"file": f"{scalar}.{name}.bin", "raw": True} for name in "XYZN"}
    args |= {f"out{i}": {"count": count} for i in range(len(calls))}
    case = {"source": path.with_suffix(".cl").name, "kernel": "k", "global": [count], "args": args}
    path.write_text(json.dumps(case | {"options": options.options}), encoding="utf-8")


def check(program: Path, case: Path) -> Json:
    report = case.with_suffix(".report")
    run = subprocess.run([program, "check", case, "--json", report], capture_output=True, text=True)
    if run.returncode not in (0, 1, 4) and not report.exists():
        sys.exit(f"{case.name}: cltwin exited with {run.returncode}\n{run.stderr}")
    result: Json = json.loads(report.read_text(encoding="utf-8"))["results"][0]
    return result


def show(finding: Json, calls: list[str], form: Format, data: dict[str, bytes], width: int) -> None:
    difference = finding.get("difference")
    if not difference:
        print(f"  {finding['kind']}: {finding['message']}")
        return
    call = calls[int(difference["buffer"].removeprefix("out"))]
    print(f"  {call}: {difference['differing']} wrong")
    for sample in difference["samples"][:: len(difference["samples"]) // 2 or 1]:
        at = sample["element"] * width
        given = []
        for name, code in zip("XYZN", 3 * form.code + "i", strict=True):
            values = struct.unpack_from(f"{width}{code}", data[name], at * struct.calcsize(code))
            if re.search(rf"\b[{name.lower()}p]\b", call):
                given.append(f"{name.lower()} = {' '.join(f'{v:.9g}' for v in values)}")
        found = f"{sample['actual']}, not {sample['reference']}"
        print(f"    {', '.join(given)}: {found} [{sample.get('allowed')}]")


def sweep(folder: Path, scalar: str, options: argparse.Namespace) -> bool:
    """Say whether nothing was accused."""
    form = FORMATS[scalar]
    data = arguments(form, options.count * 16, options.seed)
    for name, contents in data.items():
        (folder / f"{scalar}.{name}.bin").write_bytes(contents)
    calls = FLOATING + INTEGER + (SINGLE if scalar == "float" else [])
    if options.width == 1:
        calls += GEOMETRIC + (SINGLE_GEOMETRIC if scalar == "float" else [])
    passed = True
    for first in range(0, len(calls), FUNCTIONS_PER_KERNEL):
        some = calls[first : first + FUNCTIONS_PER_KERNEL]
        case = folder / f"{scalar}{first}.json"
        write_case(case, scalar, some, options)
        result = check(options.build / "cltwin", case)
        print(f"{scalar}, {some[0]} to {some[-1]}: {result['verdict']}", result.get("reason", ""))
        for finding in result["findings"]:
            if finding["severity"] == "error":
                show(finding, some, form, data, options.width)
                passed = False
        sys.stdout.flush()
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--type", action="append", choices=list(FORMATS), help="default: all")
    parser.add_argument("--width", type=int, default=1, choices=(1, 2, 4, 8, 16))
    parser.add_argument("--count", type=int, default=64, help="of each random kind, in sixteens")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--options", default="", help="build options")
    parser.add_argument("--keep", type=Path, help="a new folder for the cases and their reports")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if options.keep:
            options.keep.mkdir()
        folder = options.keep or Path(temporary)
        passed = [sweep(folder, scalar, options) for scalar in options.type or FORMATS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
