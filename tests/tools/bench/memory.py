#!/usr/bin/env python3
"""Runs a command, and prints the most memory that it and its descendants held at once.

It adds up their proportional set sizes, so a page that they share counts once, every 50 ms.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def children_by_parent() -> dict[str, list[str]]:
    children: dict[str, list[str]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It may end meanwhile.
            parent = (process / "stat").read_text().rpartition(")")[2].split()[1]
            children.setdefault(parent, []).append(process.name)
    return children


def kilobytes(pid: str, children: dict[str, list[str]]) -> int:
    """Of a process and its descendants."""
    total = sum(kilobytes(child, children) for child in children.get(pid, []))
    with suppress(OSError):
        for line in Path("/proc", pid, "smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                total += int(line.split()[1])
    return total


def main() -> int:
    if len(sys.argv) < 2:
        print("usage: memory.py COMMAND [ARGUMENT]...", file=sys.stderr)
        return 2
    peak = 0
    with subprocess.Popen(sys.argv[1:]) as process:
        while process.poll() is None:
            peak = max(peak, kilobytes(str(process.pid), children_by_parent()))
            time.sleep(0.05)
    print(f"peak memory: {peak * 1024 / 1e6:.0f} MB")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
