#!/usr/bin/env python3
"""Times `cltwin check` on launches of the size that GPUs get, on the device that the loader offers.

Each case runs clean, with a simulated fault of the device in one late work-group, and with a fault
of the kernel there. Exits with 1 if a verdict is not the right one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from memory import children_by_parent, kilobytes

HERE = Path(__file__).resolve().parent
RIGHT = {"none": {"match"}, "device": {"device-bug", "mismatch"}, "kernel": {"kernel-bug"}}
LATE = "(get_group_id(0) == get_num_groups(0) - 2 && get_group_id(1) == get_num_groups(1) - 1)"


class Faults(NamedTuple):
    text: str
    device: str  # takes its place in the source that the driver gets
    kernel: str  # likewise, in the source that cltwin gets


CASES = {
    "gemm_tiled": Faults(
        "ta[ly][lx] =", f"ta[ly][lx] = {LATE} * 0.01f +", f"ta[ly][lx >> {LATE}] ="
    ),
    "moments": Faults(
        "if (lid < 4) add_global",
        f"if (lid < 4 && !{LATE}) add_global",
        f"if (lid < 4 + {LATE}) add_global",
    ),
    "nbody": Faults("j < size;", f"j < size - {LATE};", f"j < size + {LATE};"),
    "options": Faults("call[i] =", f"call[i] = {LATE} * 0.01f +", f"call[i - {LATE}] ="),
    "saxpy": Faults("out[i] =", f"out[i] = {LATE} * 0.001f +", f"out[i - {LATE}] ="),
}


def run(command: list[str], environment: dict[str, str], limit: float) -> tuple[float, float]:
    """Gives the seconds and the peak megabytes."""
    start, peak = time.monotonic(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, kilobytes(str(process.pid), children_by_parent()))
            if time.monotonic() - start > limit:
                process.terminate()
            time.sleep(0.2)
    return time.monotonic() - start, peak * 1024 / 1e6


def measure(name: str, fault: str, options: argparse.Namespace, work: Path) -> bool:
    faults = CASES[name]
    case = json.loads((HERE / "gpu-size" / f"{name}.json").read_text())
    source = (HERE / "gpu-size" / case["source"]).read_text()
    environment = dict(os.environ)
    if fault == "kernel":
        source = source.replace(faults.text, faults.kernel)
    elif fault == "device":
        environment |= {
            "OPENCL_LAYERS": str(options.layer or options.build / "tests/bin/libaltering_layer.so"),
            "ALTER_FROM": faults.text,
            "ALTER_TO": faults.device,
            "ALTER_KEEP_OPTIMISING": "1",
        }
    (work / f"{name}.cl").write_text(source)
    (work / f"{name}.json").write_text(json.dumps(case | {"source": f"{name}.cl"}))
    report = work / f"{name}-{fault}.report"
    command = [
        str(options.build / "cltwin"),
        "check",
        "--json",
        str(report),
        str(work / f"{name}.json"),
    ]
    seconds, megabytes = run(command, environment, options.limit)
    results = json.loads(report.read_text())["results"] if report.exists() else []
    verdict = results[0]["verdict"] if results else "none"
    evidence = (results[0].get("gap") or results[0].get("evidence", "")) if results else ""
    print(
        f"| {name} | {fault} | {verdict} | {evidence} | {seconds:.1f} | {megabytes:.0f} |",
        flush=True,
    )
    return verdict in RIGHT[fault]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="by name; all by default")
    parser.add_argument("--build", type=Path, default=HERE.parents[2] / "build")
    parser.add_argument("--layer", type=Path, help="the altering layer, if the build has no tests")
    parser.add_argument("--fault", action="append", choices=list(RIGHT), help="only these")
    parser.add_argument("--limit", type=float, default=600, help="seconds for each check")
    options = parser.parse_args()
    print("| Case | Fault | Verdict | Evidence | Seconds | Peak, MB |\n|---|---|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        right = [
            measure(name, fault, options, Path(work))
            for name in options.cases
            for fault in options.fault or RIGHT
        ]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
