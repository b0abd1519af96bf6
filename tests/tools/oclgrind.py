#!/usr/bin/env python3
"""Ask Oclgrind's race and uninitialised-value checks whether generated kernels are clean.

Exits with 1 if it complains of one. Where it runs one silently and wrongly, that is only listed.
Options that this script does not know go to `cltwin fuzz`.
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
LEFT_OUT = "plain-reads,strides,two-results,struct-stores"


def run_kernel(program: Path, driver: str, arguments: list[str]) -> tuple[str, str]:
    """Give Oclgrind's complaints, and cltwin's verdict."""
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
        result = json.loads(report.read_text(encoding="utf-8"))["results"][0]
        causes = [finding["message"] for finding in result["findings"]][:1]
        verdict = result["verdict"]
        if verdict != "match":
            verdict = ": ".join([verdict, *causes])
        return log.read_text(errors="replace").strip(), verdict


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
        complaints, verdict = run_kernel(options.program, options.driver, arguments)
        clean += not complaints
        if complaints or verdict != "match":
            print(f"== kernel {number}: {verdict}\n{complaints}".strip(), flush=True)
    print(f"Oclgrind has no complaint of {clean} of {options.count} kernels")
    return int(clean < options.count)


if __name__ == "__main__":
    sys.exit(main())
