#!/usr/bin/env python3
"""Ask Oclgrind's race and uninitialised-value checks whether generated kernels are clean.

Exits with 1 if it complains of one, or if one does not match. Options that this script does not
know go to `cltwin fuzz`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# An optimiser could remove what is wrong, and Oclgrind cannot run all that LLVM's makes.
CHECKS = {
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_UNINITIALIZED": "1",
    "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable",
    "OCLGRIND_MAX_ERRORS": "3",
}

# What Oclgrind 21.10 cannot judge; docs/fuzz.md has the reasons.
LEFT_OUT = "plain-reads,strides,two-results"


def objection(program: Path, driver: str, arguments: list[str]) -> str:
    """Run one kernel. Give Oclgrind's complaints, else what else went wrong, else nothing."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        report = Path(folder) / "report.json"
        run = subprocess.run(
            [program, "fuzz", "--count", "1", "--no-reduce", "--json", report, *arguments],
            env=os.environ | CHECKS | {"OCL_ICD_VENDORS": driver, "OCLGRIND_LOG": str(log)},
            capture_output=True,
            text=True,
        )
        if not report.exists() or not log.exists():
            sys.exit(f"Oclgrind did not run:\n{run.stdout}{run.stderr}")
        results = json.loads(report.read_text(encoding="utf-8"))["results"]
        matches = [result["verdict"] for result in results] == ["match"]
        return log.read_text(errors="replace").strip() or ("" if matches else run.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("program", type=Path, help="the cltwin program")
    parser.add_argument("--driver", default="/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--count", type=int, default=300)
    options, rest = parser.parse_known_args()
    clean = 0
    for number in range(options.first, options.first + options.count):
        arguments = ["--first", str(number), "--without", LEFT_OUT, *rest]
        text = objection(options.program, options.driver, arguments)
        clean += not text
        if text:
            print(f"== kernel {number}\n{text}\n", flush=True)
    print(f"{clean} of {options.count} kernels are clean and match")
    return int(clean < options.count)


if __name__ == "__main__":
    sys.exit(main())
