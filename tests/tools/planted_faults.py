#!/usr/bin/python3
"""Measure false alarms and misses on a corpus of kernels with simulated faults.

tests/corpus/planted/README.md gives the layout of a corpus, and docs/detection.md the method. Exits
with 1 if one of the targets there is missed.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
REPORTED = ("device-bug", "mismatch")
NO_ALARM = ("match", "inconclusive", "skipped")
SPREAD_FACTOR = 10
Json = dict[str, Any]
Values = NDArray[np.float64]


class Case(NamedTuple):
    path: Path
    faults: list[Json]
    wrong_drivers: list[str]  # that really get the unspoilt kernel wrong


class Run(NamedTuple):
    result: Json
    outputs: dict[str, Values]  # the device's; none if it failed

    @property
    def verdict(self) -> str:
        return str(self.result["verdict"])

    @property
    def line(self) -> int | None:
        """Give the line of the first error, unless that is only the kernel's own."""
        errors = [f for f in self.result["findings"] if f["severity"] == "error"]
        line: int | None = errors[0].get("line") if errors else None
        return None if line == self.result.get("line") else line

    def described(self) -> str:
        why = self.result.get("gap") or self.result["evidence"]
        return f"{self.verdict} ({why})" + (f" at line {self.line}" if self.line else "")


def load_values(path: Path) -> Values:
    """Read a saved buffer. A struct comes as bytes, and is taken a word at a time."""
    array = np.load(path)
    if array.dtype == np.uint8 and array.ndim > 1 and array.shape[-1] % 4 == 0:
        array = array.view(np.int32)
    values: Values = np.nan_to_num(array.astype(np.float64), nan=1e300, posinf=1e299, neginf=-1e299)
    return values.reshape(len(values), -1)


@dataclass(frozen=True)
class Bench:
    build: Path
    drivers: dict[str, str]
    kept: Path

    def run(self, driver: str, case: Case, number: int | None = None) -> Run:
        """Check a case, unspoilt or with one of its faults, unless that run has been kept."""
        name = f"{case.path.parent.name}.{case.path.stem}.{driver}"
        folder = self.kept / (name if number is None else f"{name}.{number}")
        report = folder / "report.json"
        environment = os.environ | {"OCL_ICD_VENDORS": self.drivers[driver]}
        if number is not None:
            environment |= {
                "OPENCL_LAYERS": str(self.build / "tests/bin/libaltering_layer.so"),
                "ALTER_FROM": case.faults[number]["from"],
                "ALTER_TO": case.faults[number]["to"],
                "ALTER_KEEP_OPTIMISING": "1",
            }
        if not report.exists():
            folder.mkdir(parents=True, exist_ok=True)
            options = ["--timeout", "5", "--json", str(report), "--save-outputs", str(folder)]
            command = [str(self.build / "cltwin"), "check", *options, str(case.path)]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            if done.returncode not in (0, 1, 3, 4) or not report.exists():
                sys.exit(f"{case.path}: cltwin exited with {done.returncode}\n{done.stderr}")
        result = json.loads(report.read_text(encoding="utf-8"))["results"][0]
        if not result.get("driver_version"):
            sys.exit(f"{self.drivers[driver]}: this driver offers no device")
        return Run(result, {p.name: load_values(p) for p in folder.glob("*.device.*.npy")})


def exceeds_spread(faulty: Values, clean: list[Values]) -> bool:
    """Compare with the first of `clean`. Where drivers happen to agree, use their usual spread."""
    spread = np.ptp(clean, axis=0)
    usual = np.median(spread[spread > 0]) if spread.any() else 0
    return bool((np.abs(faulty - clean[0]) > SPREAD_FACTOR * np.maximum(spread, usual)).any())


def size_of_change(faulty: Run, clean: list[Run]) -> str:
    """Say whether a fault counts: if it moves a buffer far, as it stands or once sorted."""
    if faulty.outputs.keys() != clean[0].outputs.keys():
        return "counted"
    for name, values in faulty.outputs.items():
        others = [run.outputs[name] for run in clean if name in run.outputs]
        if exceeds_spread(values, others) or exceeds_spread(
            np.sort(values, axis=0), [np.sort(other, axis=0) for other in others]
        ):
            return "counted"
    same = all(np.array_equal(faulty.outputs[n], clean[0].outputs[n]) for n in faulty.outputs)
    return "unchanged" if same else "within the spread"


class Tally:
    def __init__(self) -> None:
        self.rows: dict[str, collections.Counter[str]] = collections.defaultdict(
            collections.Counter
        )

    def add(self, rows: Iterable[str], columns: Iterable[str]) -> None:
        counted = ["all", *columns]
        for row in rows:
            self.rows[row].update(counted)

    def share(self, row: str, *columns: str) -> float:
        return sum(self.rows[row][column] for column in columns) / max(self.rows[row]["all"], 1)

    def show(self, title: str, columns: list[str]) -> None:
        print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
        for name, row in sorted(self.rows.items()):
            print(f"| {name} | {' | '.join(str(row[column]) for column in columns)} |")


def measure(bench: Bench, case: Case, plants: bool) -> tuple[dict[str, Run], list[tuple[Run, str]]]:
    """Plant the faults on the first driver that runs the unspoilt kernel with no alarm."""
    unspoilt = {driver: bench.run(driver, case) for driver in bench.drivers}
    sound = {d: run for d, run in unspoilt.items() if run.verdict in NO_ALARM and run.outputs}
    numbers = range(len(case.faults) if plants and sound else 0)
    runs = [bench.run(next(iter(sound)), case, number) for number in numbers]
    return unspoilt, [(run, size_of_change(run, list(sound.values()))) for run in runs]


def tally_unspoilt(tally: Tally, case: Case, runs: dict[str, Run]) -> None:
    for driver, run in runs.items():
        if run.verdict != "skipped":
            kind = run.verdict if run.verdict in NO_ALARM else "alarm"
            kind = "real fault" if kind == "alarm" and driver in case.wrong_drivers else kind
            is_statistical = kind == "match" and run.result["evidence"] in ("spread", "schedules")
            tally.add([driver, "total"], [kind, *(["by statistics"] if is_statistical else [])])
            if kind != "match":
                print(f"{case.path.stem}, unspoilt, on {driver}: {run.described()}", flush=True)


def tally_fault(tally: Tally, case: Case, fault: Json, run: Run, size: str) -> None:
    place = "on the line" if run.line == fault["line"] else "on another" if run.line else "unplaced"
    is_reported = run.verdict in REPORTED
    rows = [size, *([f"{size}: {case.path.parent.name}"] if size == "counted" else [])]
    kind = run.verdict if is_reported or run.verdict in NO_ALARM else "other"
    tally.add(rows, [kind, *([place] if is_reported else [])])
    if not (run.verdict == "match" if size == "unchanged" else place == "on the line"):
        about = f"{fault['what']} at line {fault['line']}, {size}"
        print(f"{case.path.stem}, {about}: {run.described()}", flush=True)


def summarise(unspoilt: Tally, faults: Tally) -> bool:
    unspoilt.show(
        "Unspoilt", ["all", "match", "by statistics", "inconclusive", "real fault", "alarm"]
    )
    figures = [
        ("unspoilt, with an alarm", unspoilt.share("total", "alarm"), 0.0, 0.0),
        ("unspoilt, inconclusive", unspoilt.share("total", "inconclusive"), 0.0, 0.03),
    ]
    if faults.rows:
        verdicts = [*REPORTED, "inconclusive", "match", "other"]
        faults.show("Faults", ["all", *verdicts, "on the line", "on another"])
        figures += [
            ("faults reported", faults.share("counted", *REPORTED), 0.95, 1.0),
            ("faults that match", faults.share("counted", "match"), 0.0, 0.02),
            ("faults on their very line", faults.share("counted", "on the line"), 0.8, 1.0),
        ]
    print()
    for name, share, low, high in figures:
        print(f"{name}: {share:.1%}{'' if low <= share <= high else ', which misses the target'}")
    return all(low <= share <= high for _, share, low, high in figures)


def find_cases(corpus: Path, only: list[str] | None) -> list[Case]:
    known = corpus / "WRONG_DRIVERS"
    wrong = json.loads(known.read_text(encoding="utf-8")) if known.exists() else {}
    return [
        Case(listing.parent / f"{name}.json", faults, wrong.get(name, []))
        for listing in sorted(corpus.rglob("FAULTS*"))
        for name, faults in json.loads(listing.read_text(encoding="utf-8")).items()
        if not only or name in only or listing.parent.name in only
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", default=ROOT / "tests/corpus/planted")
    parser.add_argument(
        "--driver",
        action="append",
        metavar="NAME=ICD",
        help="all give the spread, and the first gets the faults (default: PoCL)",
    )
    parser.add_argument("--only", action="append", help="a case, or a folder of the corpus")
    parser.add_argument("--unspoilt", action="store_true", help="plant no faults")
    parser.add_argument("--keep", type=Path, help="keep each run here, and repeat none that is")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    drivers = {}
    for given in options.driver or ["pocl=/etc/OpenCL/vendors/pocl.icd"]:
        name, _, drivers[name] = given.partition("=")
        if not Path(drivers[name]).is_file():
            parser.error(f"{given}: expected a name, =, and the path of an .icd file")
    cases = find_cases(options.corpus, options.only)
    if not cases:
        parser.error(f"{options.corpus}: no FAULTS file there lists such a case")
    unspoilt, faults = Tally(), Tally()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        bench = Bench(options.build.resolve(), drivers, options.keep or Path(folder))
        measured = pool.map(lambda case: measure(bench, case, not options.unspoilt), cases)
        for case, (clean, planted) in zip(cases, measured, strict=True):
            tally_unspoilt(unspoilt, case, clean)
            for fault, (run, size) in zip(case.faults, planted, strict=False):
                tally_fault(faults, case, fault, run, size)
    return 0 if summarise(unspoilt, faults) else 1


if __name__ == "__main__":
    sys.exit(main())
