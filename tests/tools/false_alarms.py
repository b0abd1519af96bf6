#!/usr/bin/env python3
"""Look for false alarms: run the clean cases, with no tolerance, on each of some real drivers.

Exits with 1 if a clean case gets a verdict other than `match`, `inconclusive` or `skipped`, or if a
case of kernels/faults is not as its EXPECTED says.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parent.parent
FAULTS = TESTS.parent / "kernels/faults"
Json = dict[str, Any]


def expectations(folder: Path) -> Json:
    loaded: Json = json.loads((folder / "EXPECTED").read_text(encoding="utf-8"))
    return loaded


def suites() -> dict[str, list[str]]:
    """Give the arguments of cltwin for each suite."""
    cases = expectations(TESTS / "corpus/cases")
    clean = [name for name, e in cases.items() if e["verdict"] == ["match"]]
    return {
        "allowed": ["check", str(TESTS / "corpus/allowed")],
        "reduced": ["check", str(TESTS / "corpus/allowed/reduced")],
        "selftest": ["selftest", "--no-probes"],
        "cases": ["check", *(str(TESTS / "corpus/cases" / f"{name}.json") for name in clean)],
        "driver-bugs": ["check", str(FAULTS)],
        "bench": ["check", str(TESTS / "tools/bench/cases")],
    }


def results(program: Path, arguments: list[str], icd: str) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        run = subprocess.run(
            [program, *arguments, "--json", report],
            env=os.environ | {"OCL_ICD_VENDORS": icd},
            capture_output=True,
            text=True,
        )
        if run.returncode not in (0, 1, 4):
            sys.exit(f"{icd}: cltwin exited with {run.returncode}\n{run.stderr}")
        found: list[Json] = json.loads(report.read_text(encoding="utf-8"))["results"]
    if not all(result.get("driver_version") for result in found):
        sys.exit(f"{icd}: this driver offers no device")
    return found


def is_right(driver: str, suite: str, result: Json) -> bool:
    if suite != "driver-bugs":
        return result["verdict"] in ("match", "skipped", "inconclusive")
    expected = expectations(FAULTS)[result["case"]]
    verdicts = [verdict for verdict, drivers in expected.items() if driver in drivers]
    return result["verdict"] in (verdicts or expected)


def report(driver: str, suite: str, found: list[Json]) -> bool:
    """Print one suite's results, and say whether all are right."""
    counts = collections.Counter(result["verdict"] for result in found)
    identical = sum(result.get("outputs") == "identical" for result in found)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    print(f"{driver} ({found[0]['driver_version']}), {suite}: {tally}; {identical} bit for bit")
    for result in found:
        right = is_right(driver, suite, result)
        if not right or result["verdict"] != "match":
            why = result.get("reason") or next((f["message"] for f in result["findings"]), "")
            print(f"  {'' if right else 'UNEXPECTED '}{result['case']}: {result['verdict']}: {why}")
    sys.stdout.flush()
    return all(is_right(driver, suite, result) for result in found)


def main() -> int:
    known = suites()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build")
    parser.add_argument(
        "--suite", action="append", choices=list(known), help="default: all but the full-size bench"
    )
    parser.add_argument(
        "drivers",
        nargs="+",
        metavar="NAME=ICD",
        help="an .icd file, under the name that kernels/faults/EXPECTED has for its driver",
    )
    options = parser.parse_args()
    passed = True
    for given in options.drivers:
        driver, _, icd = given.partition("=")
        if not Path(icd).is_file():
            parser.error(f"{given}: expected a name, =, and the path of an .icd file")
        for suite in options.suite or [name for name in known if name != "bench"]:
            passed &= report(driver, suite, results(options.build / "cltwin", known[suite], icd))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
