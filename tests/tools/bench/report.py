"""Runs cltwin-bench in each mode, and prints its tables and the project's targets as Markdown."""

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import install

HERE = Path(__file__).resolve().parent
MEAN = "Mean ratio"
PARTS = ("core", "wide", "everyday", "latency", "avx2", "scaling")
ONE_IN = 6  # of the wider set's cases is timed for latency, since a peer takes seconds for each
CORES_FOR_SCALING = 16


@dataclass
class Table:
    text: str
    rows: dict[str, dict[str, float]]
    """By case, then by column. A cell that holds no number is missing."""

    def column(self, name: str) -> dict[str, float]:
        return {case: row[name] for case, row in self.rows.items() if name in row and case != MEAN}

    def least(self, name: str) -> tuple[float, str]:
        return min((value, case) for case, value in self.column(name).items())

    def peer_means(self) -> dict[str, float]:
        return {name: ratio for name, ratio in self.rows[MEAN].items() if re.search(r"\d", name)}


def parse(text: str) -> Table:
    lines = [line for line in text.splitlines() if line.startswith("| ")]
    names, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return Table(
        text,
        {
            row[0]: {
                name: float(cell.split()[0])
                for name, cell in zip(names[1:], row[1:], strict=True)
                if cell[:1].isdigit()
            }
            for row in rows
        },
    )


@dataclass
class Report:
    build: Path
    wide: list[Path]
    targets: list[str] = field(default_factory=list)
    core_table: Table | None = None
    all_met: bool = True
    said: set[str] = field(default_factory=set)

    def measure(self, title: str, *arguments: str | Path) -> Table:
        command = [self.build / "cltwin-bench", *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(2)
        self.all_met &= done.returncode == 0
        print(f"### {title}\n")
        head, _, rest = done.stdout.partition("\n\n")
        fresh = [line for line in head.splitlines() if line.split(":")[0] not in self.said]
        self.said |= {line.split(":")[0] for line in fresh}
        print(*fresh, *[""] * bool(fresh), re.sub(r" +", " ", rest), sep="\n", flush=True)
        return parse(done.stdout)

    def judge(self, target: str, wanted: float, value: float | None, note: str = "") -> None:
        if value is None:
            self.targets.append(f"| {target} | {wanted:g} | not measured{note} | |")
            return
        self.all_met &= value >= wanted
        met = "yes" if value >= wanted else "**no**"
        self.targets.append(f"| {target} | {wanted:g} | {value:.2f}{note} | {met} |")

    def judge_least(self, target: str, wanted: float, table: Table, column: str = "Lead") -> None:
        value, case = table.least(column) if table.column(column) else (None, "")
        self.judge(target, wanted, value, f" (`{case}`)" if case else "")

    def core(self) -> None:
        table = self.core_table = self.measure("The core set")
        self.judge("Core set: lead over the fastest peer, mean", 2, table.rows[MEAN].get("Lead"))
        self.judge_least("Core set: the least lead", 0.8, table)
        bandwidth = 1e9 * float(re.findall(r"([\d.]+) GB/s", table.text)[0])
        for name in ("saxpy", "stencil"):
            args = json.loads((HERE / f"cases/{name}.json").read_text())["args"].values()
            size = sum(4 * arg["count"] for arg in args if isinstance(arg, dict))
            time = table.rows[name].get("Twin")
            share = size / (1e-3 * time) / bandwidth if time else None
            self.judge(f"`{name}`: share of the memory's bandwidth", 0.8, share)

    def wide_set(self) -> None:
        lead = self.measure("The wider set", *self.wide).rows[MEAN] if self.wide else {}
        self.judge("Wider set: lead over the fastest peer, mean", 1.5, lead.get("Lead"))

    def everyday(self) -> None:
        """It has no target, and PoCL 7.1 crashes on one case."""
        all_met = self.all_met
        self.measure("The everyday set", HERE / "everyday")
        self.all_met = all_met

    def latency(self) -> None:
        cases = [HERE / "small", *self.wide[::ONE_IN]]
        cold = self.measure("With no cache", "--mode=cold", *cases)
        self.judge("No cache: lead over PoCL 3.1, mean", 1, cold.rows[MEAN].get("PoCL 3.1"))
        warm = self.measure("With a warm cache", "--mode=warm", *cases)
        self.judge_least("Warm cache: the least lead", 1, warm)
        empty = self.measure("An empty kernel", "--mode=empty")
        self.judge_least("Empty kernel: the least lead", 1, empty)

    def avx2(self) -> None:
        table = self.core_table
        if not table or "vectors of 16" in table.text:
            table = self.measure("The core set, limited to AVX2", "--avx2")
        means = table.peer_means()
        nearest = min(means, key=lambda name: means[name], default=None)
        note = f" ({nearest})" if nearest else ""
        self.judge("AVX2: lead over the nearest peer, mean", 1, means.get(nearest or ""), note)

    def scaling(self) -> None:
        table = self.measure("Scaling", "--mode=scaling")
        threads = int(re.findall(r"(\d+) threads", table.text)[0])
        aside = "" if threads >= CORES_FOR_SCALING else f" (the target is for {CORES_FOR_SCALING})"
        target = f"Scaling to {threads} threads{aside}: the least share of a loop's speed-up"
        self.judge_least(target, 0.8, table, "Share")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--peers", type=Path, help="a folder of .icd files (BUILD/speed/peers)")
    parser.add_argument("--wide", type=Path, help="the wider set's folder (BUILD/speed/wide)")
    parser.add_argument("--install", action="store_true", help="fill those folders, and stop")
    options = parser.parse_args()
    build = options.build.resolve()
    peers = (options.peers or build / "speed/peers").resolve()
    wide = (options.wide or build / "speed/wide").resolve()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    if not (build / "cltwin-bench").exists():
        parser.error(f"{build} has no cltwin-bench: build the project first")
    if options.install:
        install.install_peers(peers)
        install.install_wide(build, wide)
        return 0
    for given in (options.peers, options.wide):
        if given and not given.is_dir():
            parser.error(f"{given} is not a folder")
    if peers.is_dir():
        os.environ["OCL_ICD_VENDORS"] = str(peers)

    cases = sorted([*wide.glob("*.json"), *wide.glob("*/*.json")], key=lambda path: path.name)
    report = Report(build, cases)
    steps = (
        report.core,
        report.wide_set,
        report.everyday,
        report.latency,
        report.avx2,
        report.scaling,
    )
    for part, step in zip(PARTS, steps, strict=True):
        if part in (options.parts or PARTS):
            step()
    print("### Targets\n\n| Ratio | At least | Measured | Met |\n|---|--:|--:|---|")
    print(*report.targets, sep="\n")
    return 0 if report.all_met else 1


if __name__ == "__main__":
    sys.exit(main())
