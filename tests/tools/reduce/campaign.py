#!/usr/bin/env python3
"""Buries each known driver bug in live code, reduces it, and runs its standalone program.

    tests/tools/reduce/campaign.py build/cltwin DIR --driver pocl3=/etc/OpenCL/vendors/pocl.icd ...

Drivers have the names of kernels/faults/EXPECTED. Moments on a simulated device is always there.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from bury import PLACINGS, STYLES, bury

ROOT = Path(__file__).resolve().parents[3]
MOST_LINES = 30
MOST_SECONDS = 600


def find_subjects(options):
    """Yields a case, its device's name, the flags that choose that, and the environment."""
    icd = str(options.cltwin.resolve().with_suffix(".icd"))
    simulated = {"OCL_ICD_VENDORS": icd, "CLTWIN_SIMULATE": "local-cas"}
    yield ROOT / "kernels/moments_atomic.json", "simulated", ["--simulate", "local-cas"], simulated
    drivers = dict(pair.split("=", 1) for pair in options.driver)
    for name, expected in json.loads((ROOT / "kernels/faults/EXPECTED").read_text()).items():
        for driver in [each for each in drivers if each in expected["device-bug"]][:1]:
            yield (
                ROOT / f"kernels/faults/{name}.json",
                driver,
                [],
                {"OCL_ICD_VENDORS": drivers[driver]},
            )


def count_lines(case_path):
    """None while the reducer is turning from one step to the next."""
    try:
        source = case_path.parent / json.loads(case_path.read_text())["source"]
        return len(source.read_text().splitlines())
    except FileNotFoundError:
        return None


def reduce(command, reduced, environment, until):
    """Gives what it printed, and its seconds by the clock and of CPU. None if nothing failed."""
    before, start = os.times(), time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        while until and process.poll() is None:
            time.sleep(0.5)
            if (count_lines(reduced) or until + 1) <= until:
                process.send_signal(signal.SIGINT)
                break
        output = process.communicate()[0]
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return (output, time.monotonic() - start, cpu) if process.returncode == 1 else None


def run_standalone(reduced, environment):
    program = reduced.with_suffix("")
    subprocess.run(["cc", reduced.with_suffix(".c"), "-o", program, "-lOpenCL"], check=True)
    return subprocess.run([program], env=environment, capture_output=True, check=False).returncode


def dig(options, subject, style):
    """Prints one row, and gives whether it met the goal."""
    case, driver, flags, variables = subject
    environment = os.environ | variables
    for seed in range(options.seed, options.seed + 2 * PLACINGS):
        buried = bury(case, options.folder, style, seed)
        reduced = options.folder / buried.stem / f"{buried.stem}-reduced.json"
        reduced.unlink(missing_ok=True)
        command = [options.cltwin, "reduce", buried, "-o", reduced.parent, *flags, *options.flag]
        outcome = reduce(command, reduced, environment, options.until)
        if outcome:
            break
    else:
        print(f"| {case.stem} | {driver} | {style} | no burial still fails |", flush=True)
        return True
    output, seconds, cpu = outcome
    tries = next(line for line in output.splitlines() if " tries, " in line).rsplit(",", 1)[0]
    lines, status = count_lines(reduced), run_standalone(reduced, environment)
    print(
        f"| {case.stem} | {driver} | {style} {seed} | {count_lines(buried)} to {lines} | {tries} "
        f"| {seconds:.0f} | {cpu:.0f} | {status} |",
        flush=True,
    )
    return lines <= MOST_LINES and seconds <= MOST_SECONDS and status not in (0, 2, 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cltwin", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--driver", action="append", default=[], metavar="NAME=ICD")
    parser.add_argument("--case", action="append", help="only this one; may be repeated")
    parser.add_argument("--style", action="append", choices=STYLES)
    parser.add_argument("--seed", type=int, default=0, help="the first to try")
    parser.add_argument("--until", type=int, metavar="LINES", help="interrupt at so few lines")
    parser.add_argument("--flag", action="append", default=[], help="for cltwin reduce")
    options = parser.parse_args()
    print("| Case | Driver | Burial | Lines | Tries | Seconds | CPU seconds | Program's status |")
    print("|---" * 8 + "|", flush=True)
    outcomes = [
        dig(options, subject, style)
        for subject in find_subjects(options)
        if not options.case or subject[0].stem in options.case
        for style in options.style or STYLES
    ]
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
