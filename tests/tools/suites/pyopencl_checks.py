"""Checks the kernels that PyOpenCL generates against NumPy.

usage: pyopencl_checks.py GROUP
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, bitonic_sort, clmath, clrandom, scan

COUNT = 100_003  # a prime, so that every last group is ragged
RANDOM = np.random.default_rng(1)

Checks = Iterator[tuple[str, Any, Any, float]]
"""A name, the device's values, NumPy's, and the relative tolerance."""


def integers(high: int = 1000, count: int = COUNT) -> Any:
    return RANDOM.integers(0, high, count).astype(np.int32)


def arrays(queue: Any) -> Checks:
    for dtype, tolerance in ((np.float32, 1e-6), (np.float64, 1e-14)):
        name = np.dtype(dtype).name
        x, y = RANDOM.uniform(0.5, 2, (2, COUNT)).astype(dtype)
        a, b = array.to_device(queue, x), array.to_device(queue, y)
        yield f"{name} arithmetic", (a * b + a / b).get(), x * y + x / y, tolerance
        yield f"{name} power", (a**b).get(), x**y, tolerance
        for function in ("sin", "exp", "log", "sqrt"):
            got = getattr(clmath, function)(a).get()
            yield f"{name} {function}", got, getattr(np, function)(x), tolerance
    z = (RANDOM.uniform(1, 2, COUNT) + 1j * RANDOM.uniform(3, 4, COUNT)).astype(np.complex64)
    c = array.to_device(queue, z)
    yield "complex product", (c * c).get(), z * z, 1e-6
    i, j = integers(), integers(COUNT)
    k = array.to_device(queue, i)
    yield "integer arithmetic", (k * 7 - (k ^ 5)).get(), i * 7 - (i ^ 5), 0
    yield "comparison", (k > 500).get(), i > 500, 0
    yield "take", array.take(k, array.to_device(queue, j)).get(), i[j], 0
    yield "astype", k.astype(np.float32).get(), i.astype(np.float32), 0
    yield "arange", array.arange(queue, 5, 900, 7, dtype=np.int64).get(), np.arange(5, 900, 7), 0


def reductions(queue: Any) -> Checks:
    i = integers()
    k = array.to_device(queue, i)
    yield "integer sum", array.sum(k).get(), i.sum(), 0
    yield "maximum", array.max(k).get(), i.max(), 0
    x, y = RANDOM.uniform(0.5, 2, (2, COUNT))
    a, b = array.to_device(queue, x), array.to_device(queue, y)
    yield "minimum", array.min(a).get(), x.min(), 0
    yield "dot product", array.dot(a, b).get(), x @ y, 1e-12
    yield "float sum", array.sum(a.astype(np.float32)).get(), x.sum(), 1e-5


def scans(queue: Any) -> Checks:
    i = integers()
    k = array.to_device(queue, i)
    yield "inclusive sum", array.cumsum(k).get(), np.cumsum(i), 0
    exclusive = scan.ExclusiveScanKernel(queue.context, np.int32, "a + b", "0")
    yield "exclusive sum", exclusive(k.copy()).get(), np.cumsum(i) - i, 0
    kept, count, _ = algorithm.copy_if(k, "ary[i] > 700")
    yield "copy_if", kept.get()[: count.get()], i[i > 700], 0
    kept, count, _ = algorithm.unique(array.to_device(queue, np.sort(i)))
    yield "unique", kept.get()[: count.get()], np.unique(i), 0


def sorting(queue: Any) -> Checks:
    i = integers(1 << 16)
    radix = algorithm.RadixSort(queue.context, "int *keys, int *ids", "keys[i]", ["keys", "ids"])
    ids = array.arange(queue, COUNT, dtype=np.int32)
    (keys, order), _ = radix(array.to_device(queue, i), ids, key_bits=16)
    yield "radix sort", keys.get(), np.sort(i), 0
    yield "radix sort is stable", order.get(), np.argsort(i, kind="stable"), 0
    x = RANDOM.uniform(-1, 1, 64).astype(np.float32)
    ordered, _ = bitonic_sort.BitonicSort(queue.context)(array.to_device(queue, x))
    yield "bitonic sort", ordered.get(), np.sort(x), 0


PHILOX = """
#define R123_USE_PHILOX_64BIT 1
#define R123_64BIT(x) x##UL
#include <pyopencl-random123/philox.cl>
kernel void draw(global ulong *out, ulong seed) {
    philox4x64_ctr_t counter = {{get_global_id(0) + 1}};
    philox4x64_key_t key = {{seed}};
    philox4x64_ctr_t bits = philox4x64(counter, key);
    for (int i = 0; i < 4; i++) out[4 * get_global_id(0) + i] = bits.v[i];
}
"""


def random(queue: Any) -> Checks:
    # NumPy has the same generator as PyOpenCL's library, so this stream is known bit for bit.
    bits = array.empty(queue, 4000, np.uint64)
    cl.Program(queue.context, PHILOX).build().draw(queue, (1000,), None, bits.data, np.uint64(71))
    yield "Philox stream", bits.get(), np.random.Philox(key=71).random_raw(4000), 0
    for kind in (clrandom.PhiloxGenerator, clrandom.ThreefryGenerator):
        generator = kind(queue.context, seed=7)
        uniform = generator.uniform(queue, COUNT, np.float32).get()
        tenths = np.histogram(uniform, 10, (0, 1))[0]
        yield f"{kind.__name__} uniform", tenths, np.full(10, COUNT / 10), 0.05
        normal = generator.normal(queue, COUNT, np.float64, mu=5, sigma=2).get()
        yield f"{kind.__name__} normal", [normal.mean(), normal.std()], [5, 2], 0.01


def agree(got: Any, expected: Any, tolerance: float) -> bool:
    if np.shape(got) != np.shape(expected):
        return False
    return bool(np.allclose(got, expected, tolerance, 0) if tolerance else np.all(got == expected))


def main(group: str) -> int:
    groups = {each.__name__: each for each in (arrays, reductions, scans, sorting, random)}
    failures = 0
    context = cl.Context(cl.get_platforms()[0].get_devices())
    for name, got, expected, tolerance in groups[group](cl.CommandQueue(context)):
        if agree(got, expected, tolerance):
            print("ok", name, flush=True)
        else:
            print("FAILED", name, got, "where NumPy has", expected, flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
