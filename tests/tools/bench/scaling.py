#!/usr/bin/env python3
"""Measures how the time to translate grows with the source, for several shapes of source.

usage: tests/tools/bench/scaling.py [CLTWIN]
Prints the least CPU time of three runs of `cltwin translate`, less that for an empty kernel.
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

SMALL = 2000


def each(count: int, line: str) -> str:
    return "".join(line.replace("@", str(i)) + "\n" for i in range(count))


def kernel(body: str) -> str:
    return f"kernel void k(global int *p) {{ int x = p[get_global_id(0)];\n{body}*p = x; }}\n"


SHAPES: dict[str, Callable[[int], str]] = {
    "many functions": lambda n: (
        each(n, "int f@(int a) { return a * @ + 1; }") + kernel(each(n, "x = f@(x);"))
    ),
    "one long function": lambda n: kernel(each(n, "if (x & 1) x = x * @ + p[@];")),
    "many macros": lambda n: each(n, "#define M@(a) ((a) * 3 + @)") + kernel(each(n, "x = M@(x);")),
    "many variables": lambda n: kernel(each(n, "int v@ = p[@];") + each(n, "x += v@;")),
    "long initialiser": lambda n: (
        "constant int t[] = {"
        + each(n, "@, 1, 2, 3, 4, 5, 6, 7, 8, 9,")
        + "};"
        + kernel("x = t[x];")
    ),
    "chain of else if": lambda n: kernel(each(n, "if (x == @) x = p[@]; else") + "x = 0;"),
    "long sum": lambda n: kernel("x =" + each(n, "p[@] +") + "x;"),
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def milliseconds(tool: str, source: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "k.cl")
        path.write_text(source)
        times = []
        for _ in range(3):
            start = cpu_seconds()
            subprocess.run([tool, "translate", path, "-o", path.with_suffix(".c")], check=True)
            times.append(cpu_seconds() - start)
    return 1000 * min(times)


def main() -> None:
    tool = sys.argv[1] if len(sys.argv) > 1 else "build/cltwin"
    empty = milliseconds(tool, kernel(""))
    print(f"empty kernel: {empty:.1f} ms; then ms for {SMALL} and for {10 * SMALL} items")
    for name, shape in SHAPES.items():
        small, large = (milliseconds(tool, shape(n)) - empty for n in (SMALL, 10 * SMALL))
        print(f"{name:20}{small:8.1f}{large:8.1f}{large / small:6.1f}x", flush=True)


if __name__ == "__main__":
    main()
