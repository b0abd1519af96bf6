"""Runs other people's programs under `cltwin run`, and says how many launches were checked."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import raw_photo
from catalogue import HERE, judge_clblast, judge_lines, script
from debian_packages import install

LEAST_SHARE_CHECKED = 0.99
MOST_COST = 2
WHEELS = ["pyopencl", "tinygrad", "pyclesperanto", "nvidia-cuda-opencl"]

# True findings, as docs/run.md lists them: the kernel, and the kind.
KNOWN_FINDINGS = {
    ("scan_lev1", "data-race"),
    ("border_interpolate", "uninitialized"),
    ("rcd_step_1_2", "uninitialized"),
    ("rcd_step_5_1", "uninitialized"),
    ("filmicrgb_chroma", "wrong-result"),  # on rusticl
}

# A simulated fault: OpenCV's table look-up gets one entry wrong.
PLANTED_KERNEL = "LUT"
PLANTED_FAULT = {"ALTER_FROM": "lut_l[i] = lut[i];", "ALTER_TO": "lut_l[i] = lut[i] + (i == 128);"}


@dataclass
class Run:
    status: int
    output: str
    results: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Bench:
    """Where programs run, and leave their logs, reports and cases."""

    options: argparse.Namespace
    work: Path

    def execute(self, name: str, command: list[str], **environment: str) -> Run:
        with (self.work / f"{name}.errors").open("w") as errors:
            done = subprocess.run(
                command,
                env={**os.environ, **environment},
                cwd=self.work,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                check=False,
            )
        return Run(done.returncode, done.stdout.decode(errors="replace"))

    def cltwin(self, name: str, command: list[str], **environment: str) -> Run:
        """`command` is cltwin's own, such as ["run", "--", "program"]."""
        report = self.work / f"{name}.json"
        report.unlink(missing_ok=True)
        tool = [str(self.options.build / "cltwin"), command[0], "--json", str(report)]
        run = self.execute(name, tool + command[1:], **environment)
        run.results = json.loads(report.read_text())["results"] if report.exists() else []
        return run

    def checked(self, name: str, command: list[str]) -> Run:
        kept = self.work / f"{name}.done"
        if self.options.resume and kept.exists():
            return Run(**json.loads(kept.read_text()))
        run = self.cltwin(name, ["run", "--save", "cases", "--", *command])
        kept.write_text(json.dumps(vars(run)))
        return run


def failures(run: Run) -> list[dict[str, Any]]:
    return [result for result in run.results if result["verdict"] not in ("match", "skipped")]


def own_status(run: Run) -> int:
    """A finding makes the status 1, so that leaves the program's output to be judged."""
    return 0 if run.status == 1 and failures(run) else run.status


def summarise(title: str, runs: list[Run], usual: list[bool]) -> bool:
    results = [result for run in runs for result in run.results]
    launches = sum(result["launches"] for result in results)
    undecided = ("skipped", "inconclusive")
    checked = sum(result["launches"] for result in results if result["verdict"] not in undecided)
    examined = sum(result["examined"] for result in results)
    found = {
        (result["kernel"], result["findings"][0]["kind"])
        for run in runs
        for result in failures(run)
    }
    print(
        f"{title}: {sum(usual)} of {len(usual)} gave their usual output; {checked} of {launches}",
        f"launches checked, {examined} with the kernel examined",
    )
    for kernel, kind in sorted(found):
        print(f"  {'known' if (kernel, kind) in KNOWN_FINDINGS else 'NEW'}: {kind} in {kernel}")
    return all(usual) and checked >= LEAST_SHARE_CHECKED * launches > 0 and found <= KNOWN_FINDINGS


def clblast(bench: Bench) -> bool:
    programs = sorted(Path("/usr/bin").glob("clblast_test_x*"))
    runs = [
        bench.checked(program.name, [str(program)])
        for program in programs
        if re.search(bench.options.only, program.name)
    ]
    usual = [judge_clblast(own_status(run), run.output).outcome == "passed" for run in runs]
    return summarise("clblast", runs, usual)


def pyopencl(bench: Bench) -> bool:
    runs = [
        bench.checked(f"pyopencl-{group}", script("pyopencl_checks.py", group)[0])
        for group in ("arrays", "reductions", "scans", "sorting", "random")
    ]
    usual = [judge_lines(own_status(run), run.output).outcome == "passed" for run in runs]
    return summarise("pyopencl", runs, usual)


def opencv(bench: Bench) -> bool:
    command = script("opencv_images.py")[0]
    alone = bench.execute("opencv-alone", command, OPENCV_OPENCL_CACHE_ENABLE="0")
    run = bench.checked("opencv", command)
    return summarise("opencv", [run], [alone.status == 0 and run.output == alone.output])


def planted(bench: Bench) -> bool:
    command = script("opencv_images.py", PLANTED_KERNEL)[0]
    layer = bench.options.build / "tests/bin/libaltering_layer.so"
    fault = {**PLANTED_FAULT, "OPENCL_LAYERS": str(layer)}
    shutil.rmtree(bench.work / "planted", ignore_errors=True)
    right = bench.execute("planted-right", command, OPENCV_OPENCL_CACHE_ENABLE="0")
    wrong = bench.cltwin("planted", ["run", "--save", "planted", "--", *command], **fault)
    replay = bench.cltwin("planted-replay", ["check", "planted"], **fault)
    repaired = bench.cltwin("planted-repair", ["run", "--repair", "--", *command], **fault)
    named = [(each["kernel"], each["verdict"], each["first_launch"]) for each in failures(wrong)]
    claims = {
        "the image is wrong": right.status == 0 and wrong.output != right.output,
        f"the report has {named}": [each[:2] for each in named] == [(PLANTED_KERNEL, "device-bug")],
        "the case reproduces it": [each["verdict"] for each in replay.results] == ["device-bug"],
        "--repair gives the right image": repaired.status == 0 and repaired.output == right.output,
    }
    for claim, holds in claims.items():
        print(f"simulated fault: {claim}: {'yes' if holds else 'NO'}")
    return all(claims.values())


def wheels(bench: Bench) -> bool:
    """Today's releases from pip, in a fresh environment. Each wheel brings its own loader."""
    home = bench.work / "wheels"
    python = str(home / "bin/python")
    subprocess.run([sys.executable, "-m", "venv", "--clear", str(home)], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *WHEELS], check=True)
    cuda_loader = next(home.glob("lib/*/site-packages/nvidia/*/lib/libOpenCL.so.1"))
    cuda = {"LD_LIBRARY_PATH": str(cuda_loader.parent)}
    claims = {}
    for part, python_path, loader, expected in [
        ("overrun", python, {}, ("kernel-bug", 1)),
        ("overrun", sys.executable, cuda, ("kernel-bug", 1)),
        ("tinygrad", python, cuda, ("match", 0)),
        ("pyclesperanto", python, {}, ("match", 0)),
    ]:
        name = f"wheels-{part}{'-cuda' if loader else ''}"
        command = [python_path, str(HERE / "wheel_checks.py"), part]
        environment = {**loader, "XDG_CACHE_HOME": str(home / "cache")}
        bench.execute(f"{name}-alone", command, **environment)  # fills the program's cache
        run = bench.cltwin(name, ["run", "--", *command], **environment)
        verdicts = {(result["verdict"], run.status) for result in run.results}
        claims[f"{name} gives {expected[0]}"] = verdicts == {expected}
    for claim, holds in claims.items():
        print(f"{claim}: {'yes' if holds else 'NO'}")
    return all(claims.values())


def darktable(bench: Bench) -> bool:
    home = bench.work / "darktable"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    (home / "photo.dng").write_bytes(raw_photo.dng())

    def export(name: str) -> list[str]:
        files = [str(home / "photo.dng"), str(home / f"{name}.ppm")]
        folders = ["--configdir", str(home), "--cachedir", str(home / "cache")]
        return ["darktable-cli", *files, "--core", *folders, "--conf", "opencl=true"]

    # Its first run lists a CPU device as disabled, in the eighth of the device's settings. Its
    # binaries are then made under `cltwin run`, so the last run shows that they are recognised.
    bench.execute("darktable-first", export("first"))
    shutil.rmtree(home / "cache", ignore_errors=True)
    settings = home / "darktablerc"
    settings.write_text(re.sub(r"(cldevice_\w+=(\S+ ){7})1", r"\g<1>0", settings.read_text()))
    runs = [
        bench.cltwin(f"darktable-{name}", ["run", "--save", "cases", "--", *export(name)])
        for name in ("source", "binaries")
    ]
    bench.execute("darktable-alone", export("alone"))
    usual = (home / "alone.ppm").read_bytes()
    same = [(home / f"{name}.ppm").read_bytes() == usual for name in ("source", "binaries")]
    return summarise("darktable", runs, same)


def cost(bench: Bench) -> bool:
    cases = sorted(str(path) for path in bench.options.cases.glob("*.json"))
    command = [str(bench.options.build / "tests/bin/layer_replay"), bench.options.launches, *cases]
    runs = [bench.cltwin("cost", ["run", "--", *command])]
    alone, checked = [], []
    for _ in range(bench.options.rounds):
        start = time.monotonic()
        bench.execute("cost-alone", command)
        alone.append(time.monotonic() - start)
        runs.append(bench.cltwin("cost", ["run", "--", *command]))
        checked.append(time.monotonic() - start - alone[-1])
    before, after = statistics.median(alone), statistics.median(checked)
    print(f"cost: {before:.2f} s alone, {after:.2f} s checked: {after / before:.2f} times as long")
    return (
        summarise("cost", runs, [run.status == 0 for run in runs]) and after <= MOST_COST * before
    )


PROGRAMS: dict[str, tuple[Callable[[Bench], bool], list[str]]] = {
    "pyopencl": (pyopencl, ["python3-pyopencl", "python3-mako"]),
    "opencv": (opencv, ["python3-opencv"]),
    "planted": (planted, ["python3-opencv"]),
    "wheels": (wheels, ["python3-venv", "python3-pyopencl"]),
    "darktable": (darktable, ["darktable"]),
    "clblast": (clblast, ["clblast-tests"]),
    "cost": (cost, []),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/run-programs", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="PROGRAM", help=f"{', '.join(PROGRAMS)}; all by default")
    add("--build", type=Path, required=True, help="the build folder")
    add("--only", default="", metavar="REGEX", help="only these of CLBlast's programs")
    add("--resume", action="store_true", help="keep what the last run finished")
    add("--cases", type=Path, default=HERE.parent / "bench/cases", help="for cost: the cases")
    add("--launches", default="1", metavar="N", help="for cost: the launches of each case")
    add("--rounds", type=int, default=3, metavar="N", help="for cost: the timings of each side")
    options = parser.parse_args()
    if unknown := set(options.names) - set(PROGRAMS):
        parser.error(f"there is no {min(unknown)}: there are {', '.join(PROGRAMS)}")
    options.build, options.cases = options.build.resolve(), options.cases.resolve()
    chosen = [PROGRAMS[name] for name in options.names or PROGRAMS]
    install(package for _, packages in chosen for package in packages)
    bench = Bench(options, options.build / "run-programs")
    bench.work.mkdir(exist_ok=True)
    outcomes = [run(bench) for run, _ in chosen]
    print(f"the logs, reports and cases are in {bench.work}")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
