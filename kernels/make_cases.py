#!/usr/bin/env python3
"""Write the case files of the bundled kernels, with expected values that no kernel computed.

With --check, write nothing, and fail if a file is not current. The inputs are written out and not
seeded, so `--seed` cannot part them from the expected values. Floats hold small whole numbers, so
every order of summation gives the same bits; `maths` alone has a tolerance on what it expects.
"""

import argparse
import itertools
import json
import math
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
Cases = Iterator[tuple[str, Json]]

FOLDER = Path(__file__).resolve().parent
COLUMNS = 100
UNWRITTEN = -9999  # what an output holds beforehand


def numbers(count: int, low: int, high: int, seed: int) -> list[int]:
    """Give whole numbers from low to high, the same with every version of Python."""
    values = []
    for _ in range(count):
        seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
        values.append(low + (seed >> 33) % (high - low + 1))
    return values


def case(
    description: str,
    entry: str,
    sizes: tuple[list[int], list[int]],
    args: Json,
    expect: dict[str, list[Any]],
) -> Json:
    """Make a case for `entry`, "file:kernel". A list in `args` is a buffer and a tuple a vector.

    An expected buffer that `args` leaves out starts with a value that no result has.
    """
    source, kernel = entry.split(":")
    outputs = {
        name: {"count": len(values), "fill": UNWRITTEN}
        for name, values in expect.items()
        if name not in args
    }
    given = {name: {"values": v} if isinstance(v, list) else v for name, v in args.items()}
    return {
        "description": description,
        "source": source,
        "kernel": kernel,
        "global": sizes[0],
        "local": sizes[1],
        "args": outputs | given,
        "expect": {name: {"values": values} for name, values in expect.items()},
    }


def moments() -> Cases:
    width, height = 45, 12
    image = numbers(width * height, 0, 9, seed=1)
    sums = [
        sum(value * (i % width) ** p * (i // width) ** q for i, value in enumerate(image))
        for p, q in [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
    ]
    assert max(sums) < 2**24
    yield (
        "moments_atomic",
        case(
            "Image moments by float compare-and-swap loops in local and global memory",
            "moments.cl:moments_atomic",
            ([32 * height], [32]),
            {"moments": {"count": len(sums), "fill": 0}, "image": image, "width": width},
            {"moments": sums},
        ),
    )
    yield (
        "moments_tree",
        case(
            "Image moments by a tree reduction in local memory",
            "moments.cl:moments_tree",
            ([64], [64]),
            {"image": image, "width": width, "height": height},
            {"moments": sums},
        ),
    )


class View(NamedTuple):
    offset: int
    sizes: list[int]
    strides: list[int]

    def fields(self) -> Json:
        unused = [0] * (4 - len(self.sizes))
        return {
            "rank": len(self.sizes),
            "offset": self.offset,
            "sizes": self.sizes + unused,
            "strides": self.strides + unused,
        }

    def elements(self) -> list[int]:
        reached = [self.offset]
        for size, stride in zip(self.sizes, self.strides, strict=True):
            reached = [at + i * stride for i in range(size) for at in reached]
        return reached

    def extent(self) -> Json:
        reached = self.elements()
        dense = list(range(self.offset, self.offset + len(reached)))
        return {
            "first": min(reached),
            "last": max(reached),
            "elements": len(reached),
            "contiguous": int(reached == dense),
        }


def shapes() -> Cases:
    view = View(203, [4, 3, 2, 2], [30, -2, 7, -100])
    yield (
        "shape_gather",
        case(
            "A struct of fixed-width fields, passed by value",
            "shapes.cl:shape_gather",
            ([48], [16]),
            {"array": {"count": 320, "range": [1000, 3]}, "view": {"fields": view.fields()}},
            {"dense": [1000 + 3 * at for at in view.elements()]},
        ),
    )
    views = [
        view,
        View(0, [], []),
        View(2**40, [5, 6], [1, 5]),
        View(-(2**33), [3, 2, 4], [2**30, 1, -(2**31)]),
    ]
    yield (
        "shape_extents",
        case(
            "Buffers of structs with padding and 64-bit fields",
            "shapes.cl:shape_extents",
            ([len(views)], [len(views)]),
            {"extents": {"count": len(views)}, "views": [v.fields() for v in views]},
            {"extents": [v.extent() for v in views]},
        ),
    )


def lay_out(fields: list[tuple[int, int]]) -> list[int]:
    """Give the offsets after the first and the size of a struct of (size, alignment) fields."""
    offsets, end = [], 0
    for size, alignment in fields:
        offsets.append(math.ceil(end / alignment) * alignment)
        end = offsets[-1] + size
    alignment = max(alignment for _, alignment in fields)
    return [*offsets[1:], math.ceil(end / alignment) * alignment]


def probes() -> Cases:
    yield (
        "probe_size_t",
        case(
            "size_t agrees with pointers and with its own size, at either address width",
            "probes.cl:probe_size_t",
            ([1], [1]),
            {"one": 1},
            {"holds": [1] * 10},
        ),
    )
    scalars = lay_out([(1, 1), (2, 2), (1, 1), (8, 8), (4, 4)])
    vectors = lay_out([(1, 1), (16, 16), (2, 2), (16, 16), (4, 4)])
    nested = lay_out([(1, 1), (scalars[-1], 8), (6, 2), (8, 4), (1, 1)])
    packed = lay_out([(1, 1), (4, 1), (2, 1), (8, 1), (1, 1)])
    aligned = lay_out([(1, 1), (4, 32), (1, 1), (2, 8), (1, 1)])
    yield (
        "probe_layout",
        case(
            "Offsets and sizes of structs: scalars, vectors, nested, packed and aligned",
            "probes.cl:probe_layout",
            ([1], [1]),
            {"layouts": {"count": 25}},
            {"layouts": scalars + vectors + nested + packed + aligned},
        ),
    )


def spmv() -> Cases:
    rows, width = 50, 40
    starts = [0, *itertools.accumulate(numbers(rows, 0, 7, seed=2))]
    columns = numbers(starts[-1], 0, width - 1, seed=3)
    entries = numbers(starts[-1], -9, 9, seed=4)
    x = numbers(width, -9, 9, seed=5)
    y = [
        sum(entries[k] * x[columns[k]] for k in range(first, end))
        for first, end in itertools.pairwise(starts)
    ]
    for bits, index in [(32, "int"), (64, "long")]:
        made = case(
            f"A sparse matrix-vector product with {bits}-bit indices",
            "spmv.cl:spmv",
            ([64], [32]),
            {"row_starts": starts, "columns": columns, "entries": entries, "x": x, "rows": rows},
            {"y": y},
        )
        yield f"spmv_{bits}", {"options": f"-DINDEX={index}"} | made


def laplacian(grid: list[int], size: list[int]) -> list[int]:
    points = [point[::-1] for point in itertools.product(*map(range, size[::-1]))]
    value = dict(zip(points, grid, strict=True))
    return [
        sum(
            value[(*point[:axis], (point[axis] + step) % size[axis], *point[axis + 1 :])]
            - value[point]
            for axis in range(len(size))
            for step in (-1, 1)
        )
        for point in points
    ]


def grids() -> Cases:
    for size, native in [([19, 10], ([24, 12], [8, 4])), ([7, 6, 5], ([8, 6, 8], [4, 2, 4]))]:
        grid = numbers(math.prod(size), 0, 9, seed=6)
        for style, sizes in [("native", native), ("linear", ([256], [64]))]:
            yield (
                f"grid{len(size)}d_{style}",
                case(
                    f"The Laplacian of a periodic {len(size)}-D grid, over a {style} range",
                    f"grids.cl:grid_{style}",
                    sizes,
                    {"grid": grid, "size": (*size, 1, 1)[:4]},
                    {"out": laplacian(grid, size)},
                ),
            )


def reduce() -> Cases:
    values, group = numbers(300, -99, 99, seed=7), 64
    yield (
        "reduce",
        case(
            "A tree reduction for each group, the last of them partly empty",
            "reduce.cl:reduce",
            ([320], [group]),
            {"in": values, "count": len(values), "partial": {"count": group}},
            {
                "sums": [
                    sum(values[first : first + group]) for first in range(0, len(values), group)
                ]
            },
        ),
    )


def scan() -> Cases:
    values = numbers(150, 0, 99, seed=8)
    yield (
        "scan",
        case(
            "Exclusive prefix sums, with barriers in a helper inside a loop",
            "scan.cl:scan",
            ([64], [64]),
            {
                "out": {"count": len(values), "fill": "0xffffffff"},
                "in": values,
                "count": len(values),
                "sums": {"count": 64},
            },
            {"out": [sum(values[:i]) for i in range(len(values))]},
        ),
    )


def histogram() -> Cases:
    data = [value * value // 255 for value in numbers(500, 0, 255, seed=9)]
    yield (
        "histogram",
        case(
            "A histogram by integer atomics in local and global memory",
            "histogram.cl:histogram",
            ([192], [64]),
            {"bins": {"count": 32, "fill": 0}, "data": data, "count": len(data)},
            {"bins": [sum(value // 8 == b for value in data) for b in range(32)]},
        ),
    )


def matmul() -> Cases:
    rows, inner, columns = 10, 19, 13
    a, b = numbers(rows * inner, -9, 9, seed=10), numbers(inner * columns, -9, 9, seed=11)
    c = [
        sum(a[row * inner + k] * b[k * columns + column] for k in range(inner))
        for row in range(rows)
        for column in range(columns)
    ]
    yield (
        "matmul",
        case(
            "A matrix product through local tiles, which overhang the matrices",
            "matmul.cl:matmul",
            ([16, 16], [8, 8]),
            {"a": a, "b": b, "rows": rows, "inner": inner, "columns": columns},
            {"c": c},
        ),
    )


def maths() -> Cases:
    angles = [n / 8 for n in numbers(32, 1, 80, seed=11)]
    functions: list[Callable[[float], float]] = [math.sin, math.cos, math.exp, math.log]
    functions.append(lambda x: math.pow(x, 2.5))
    made = case(
        "sin, cos, exp, log and pow, each within its limit",
        "maths.cl:maths",
        ([32], [16]),
        {"angles": angles},
        {"results": [float(f"{function(x):.9g}") for x in angles for function in functions]},
    )
    # pow's limit, and the rounding of the expected value. The check holds each to its own limit.
    made["expect"]["results"]["tolerance"] = {"ulps": 17}
    yield "maths", made


def render(value: Any, indent: str = "", taken: int = 0) -> str:
    """Give JSON that is broken into lines only where it is too long for one."""
    line, deeper = json.dumps(value), indent + "  "
    if len(indent) + taken + len(line) < COLUMNS or not isinstance(value, dict | list):
        return line
    if isinstance(value, dict):
        items = [f'{deeper}"{k}": {render(v, deeper, len(k) + 4)}' for k, v in value.items()]
        body = ",\n".join(items)
    elif isinstance(value[0], dict):
        body = ",\n".join(deeper + render(item, deeper) for item in value)
    else:
        body = textwrap.indent(textwrap.fill(line[1:-1], COLUMNS - len(deeper)), deeper)
    return f"{line[0]}\n{body}\n{indent}{line[-1]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only say what is not current")
    check = parser.parse_args().check
    families = [moments, shapes, probes, spmv, grids, reduce, scan, histogram, matmul, maths]
    wanted = {
        FOLDER / f"{name}.json": render(made) + "\n"
        for family in families
        for name, made in family()
    }
    if not check:
        for path, text in wanted.items():
            path.write_text(text, encoding="utf-8")
    found = {path: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.json")}
    stale = sorted(path for path in wanted | found if wanted.get(path) != found.get(path))
    for path in stale:
        print(f"{path}: not what {Path(__file__).name} writes", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
