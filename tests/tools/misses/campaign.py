#!/usr/bin/python3
"""Plant small simulated faults in what PoCL compiles, and count those that cltwin misses.

docs/detection.md gives the method. Exits with 1 if less than 95% of the faults that count are
reported, or less than 80% as `device-bug`.
"""

import argparse
import collections
import functools
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faults import Fault, all_faults
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[3]
FOLDERS = ["tests/corpus/allowed/reduced", "kernels", "tests/corpus/allowed"]
VARIANTS = (ROOT / "tests/corpus/allowed/variants.cl").read_text(encoding="utf-8")
WITNESSES = [["LEAN 1", "ORDER 1"], ["LEAN -1", "ORDER 2"], ["LEAN 0", "UNFUSED"]]
NO_ALARM = ("match", "inconclusive")
COLUMNS = ["planted", "unchanged", "device-bug", "mismatch", "inconclusive", "allowed", "missed"]

Outputs = dict[str, NDArray[np.generic]]


class Case(NamedTuple):
    path: Path
    source: str
    kernel: str

    @staticmethod
    def read(path: Path) -> "Case":
        described = json.loads(path.read_text(encoding="utf-8"))
        source = (path.parent / described["source"]).read_text(encoding="utf-8")
        return Case(path, source, described["kernel"])


class Run(NamedTuple):
    verdict: str
    built: bool
    outputs: Outputs  # the device's; none if it failed


@dataclass(frozen=True)
class Bench:
    """Runs cases on one driver, which compiles another text than cltwin gives it."""

    build: Path
    icd: str
    cache: str

    def run(self, case: Case, compiled: str) -> Run:
        environment = os.environ | {
            "OCL_ICD_VENDORS": self.icd,
            "OPENCL_LAYERS": str(self.build / "tests/bin/libaltering_layer.so"),
            "ALTER_FROM": case.source,
            "ALTER_TO": compiled,
            "ALTER_KEEP_OPTIMISING": "1",
            "POCL_CACHE_DIR": self.cache,
            "POCL_MAX_PTHREAD_COUNT": "1",  # so that only a fault changes the order of atomics
        }
        with tempfile.TemporaryDirectory() as folder:
            options = ["--timeout", "3", "--json", "-", "--save-outputs", folder]
            done = subprocess.run(
                [self.build / "cltwin", "check", *options, case.path],
                env=environment,
                capture_output=True,
                text=True,
            )
            if done.returncode not in (0, 1, 4):
                sys.exit(f"{case.path}: cltwin exited with {done.returncode}\n{done.stderr}")
            result = json.loads(done.stdout)["results"][0]
            built = all(finding["kind"] != "build-failure" for finding in result["findings"])
            saved = {path.name: np.load(path) for path in Path(folder).glob("*.device.*.npy")}
        return Run(result["verdict"], built, saved)


@functools.cache
def legal_run(bench: Bench, case: Case, macros: tuple[str, ...] = ()) -> Outputs:
    """Give the outputs with no fault: as the case stands, or as another correct device has them."""
    before = "".join(f"#define {macro}\n" for macro in macros) + VARIANTS if macros else ""
    run = bench.run(case, before + case.source)
    if run.verdict not in NO_ALARM:
        sys.exit(f"{case.path}: {run.verdict} with no fault planted, under {macros}")
    return run.outputs


def change(clean: NDArray[np.generic], other: NDArray[np.generic]) -> NDArray[np.float64]:
    """Measure the largest change of a value, in place and with both sides sorted."""
    a, b = (np.nan_to_num(x.astype(np.float64), nan=1e300).ravel() for x in (clean, other))
    return np.array([np.abs(a - b).max(), np.abs(np.sort(a) - np.sort(b)).max()])


def are_same(a: Outputs, b: Outputs) -> bool:
    return a.keys() == b.keys() and all(a[name].tobytes() == b[name].tobytes() for name in a)


def has_witness(bench: Bench, case: Case, outputs: Outputs) -> bool:
    """Say whether correct devices change each buffer by as much. No bound of cltwin's is used."""
    orders = "atomic_" in case.source
    if orders and are_same(outputs, legal_run(bench, case, ("ORDER 3",))):
        return True
    witnesses = [
        legal_run(bench, case, tuple(m for m in macros if orders or not m.startswith("ORDER")))
        for macros in WITNESSES
    ]
    return all(
        (
            change(clean, outputs[name])
            <= np.max([change(clean, witness[name]) for witness in witnesses], axis=0)
        ).all()
        for name, clean in legal_run(bench, case).items()
    )


def outcome_of(bench: Bench, case: Case, fault: Fault) -> str:
    before = VARIANTS if fault.kind == "built-in" else ""
    run = bench.run(case, before + fault.planted_in(case.source))
    if not run.built:
        return "invalid"
    if are_same(run.outputs, legal_run(bench, case)):
        return "unchanged" if run.verdict in NO_ALARM else "false alarm"
    if run.verdict != "match":
        return run.verdict
    is_allowed = not fault.kind.endswith("item") and has_witness(bench, case, run.outputs)
    return "allowed" if is_allowed else "missed"


def choose(cases: list[Case], count: int, seed: int) -> list[tuple[Case, Fault]]:
    """Draw faults: from each kind in turn, and within a kind from each case in turn."""
    generator = random.Random(seed)
    by_kind = collections.defaultdict(list)
    for case in cases:
        faults = all_faults(case.source, case.kernel)
        generator.shuffle(faults)
        turns: collections.Counter[str] = collections.Counter()
        for fault in faults:
            turns[fault.kind] += 1
            by_kind[fault.kind].append((turns[fault.kind] + generator.random(), case, fault))
    drawn = [
        (turn, case, fault)
        for faults in by_kind.values()
        for turn, (_, case, fault) in enumerate(sorted(faults))
        if turn < count // 25 or not fault.kind.endswith("item")
    ]
    return [(case, fault) for _, case, fault in sorted(drawn)[:count]]


def summarise(counts: dict[str, collections.Counter[str]]) -> bool:
    """Print the table and the rates, and say whether they are good enough."""
    total = sum(counts.values(), collections.Counter[str]())
    print(f"\n| Fault | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    for kind, row in [*sorted(counts.items()), ("all", total)]:
        print(f"| {kind} | {' | '.join(str(row[column]) for column in COLUMNS)} |")
    reported = total["device-bug"] + total["mismatch"]
    beyond = reported + total["inconclusive"] + total["missed"]
    for name, whole in [("with no witness", beyond), ("in all", beyond + total["allowed"])]:
        print(
            f"of {whole} changes {name}: {reported / max(whole, 1):.1%} reported, "
            f"{total['device-bug'] / max(whole, 1):.1%} as device-bug"
        )
    sound = set(total) <= set(COLUMNS)
    return sound and reported >= 0.95 * beyond and total["device-bug"] >= 0.8 * beyond


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--icd", default="/etc/OpenCL/vendors/pocl.icd")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=320, help="how many faults to plant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cache", help="keep PoCL's builds here, for the next run")
    parser.add_argument("--case", action="append", help="run only the draw's faults in this case")
    options = parser.parse_args()
    cases = [Case.read(p) for folder in FOLDERS for p in sorted((ROOT / folder).glob("*.json"))]
    chosen = sorted(choose(cases, options.count, options.seed))
    chosen = [pair for pair in chosen if not options.case or pair[0].path.stem in options.case]
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(options.jobs) as pool:
        bench = Bench(options.build.resolve(), options.icd, options.cache or cache)
        outcomes = pool.map(lambda planted: outcome_of(bench, *planted), chosen)
        for (case, fault), outcome in zip(chosen, outcomes, strict=True):
            if outcome != "invalid":
                counts[fault.kind].update(["planted", outcome])
            if outcome not in ("device-bug", "unchanged"):
                print(f"{outcome}: {case.path.stem}, {fault.described_in(case.source)}", flush=True)
    return 0 if summarise(counts) else 1


if __name__ == "__main__":
    sys.exit(main())
