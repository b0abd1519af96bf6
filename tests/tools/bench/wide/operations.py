"""Operations of CLBlast, PyOpenCL and OpenCV, each with the one kernel of it that is kept.

usage: operations.py NAME
"""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, bitonic_sort, clmath, clrandom

RANDOM = np.random.default_rng(1)
MILLION = 1 << 20
COLUMN_MAJOR, AS_IT_IS, TRANSPOSED = 102, 111, 112


@cache
def queue() -> Any:
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))


def reals(count: int, dtype: Any = np.float32) -> Any:
    return array.to_device(queue(), RANDOM.uniform(0.5, 2, count).astype(dtype))


def integers(count: int, high: int) -> Any:
    return array.to_device(queue(), RANDOM.integers(0, high, count).astype(np.int32))


def clblast(routine: str, *arguments: Any) -> None:
    """An array stands for its buffer and an offset of 0, and an integer for a size_t or an enum."""
    words: list[Any] = []
    for each in arguments:
        if isinstance(each, array.Array):
            words += [ctypes.c_void_p(each.data.int_ptr), ctypes.c_size_t(0)]
        elif isinstance(each, float):
            words.append(ctypes.c_double(each) if routine[0] == "D" else ctypes.c_float(each))
        else:
            words.append(ctypes.c_size_t(each))
    function = ctypes.CDLL("libclblast.so.1")["CLBlast" + routine]
    status = function(*words, ctypes.byref(ctypes.c_void_p(queue().int_ptr)), None)
    if status != 0:
        sys.exit(f"CLBlast{routine} failed with status {status}")
    queue().finish()


def gemm(routine: str, m: int, k: int) -> None:
    dtype = np.float64 if routine[0] == "D" else np.float32
    a, b, c = reals(m * k, dtype), reals(k * m, dtype), reals(m * m, dtype)
    clblast(routine, COLUMN_MAJOR, AS_IT_IS, AS_IT_IS, m, m, k, 1.0, a, m, b, k, 0.0, c, m)


def gemv(how: int, n: int = 2048) -> None:
    a, x, y = reals(n * n), reals(n), reals(n)
    clblast("Sgemv", COLUMN_MAJOR, how, n, n, 1.0, a, n, x, 1, 0.0, y, 1)


def axpy(n: int = 4 * MILLION) -> None:
    clblast("Saxpy", n, 2.0, reals(n), 1, reals(n), 1)


def dot(n: int = 4 * MILLION) -> None:
    clblast("Sdot", n, reals(1), reals(n), 1, reals(n), 1)


def ger(n: int = 2048) -> None:
    clblast("Sger", COLUMN_MAJOR, n, n, 2.0, reals(n), 1, reals(n), 1, reals(n * n), n)


def omatcopy(n: int = 1536) -> None:
    clblast("Somatcopy", COLUMN_MAJOR, TRANSPOSED, n, n, 2.0, reals(n * n), n, reals(n * n), n)


def complex_product(n: int = MILLION) -> Any:
    z = reals(2 * n).view(np.complex64)
    return z * z.copy()


def radix_sort(n: int = MILLION // 4) -> Any:
    sort = algorithm.RadixSort(queue().context, "int *keys", "keys[i]", ["keys"])
    return sort(integers(n, 1 << 16), key_bits=16)


def picture(channels: int = 1, dtype: Any = np.uint8, size: tuple[int, int] = (1080, 1920)) -> Any:
    noise = RANDOM.integers(0, 256, (*size, channels), np.uint8)
    return cv2.UMat(cv2.GaussianBlur(noise, (5, 5), 0).astype(dtype))


def warp() -> Any:
    turn = cv2.getRotationMatrix2D((480, 270), 17, 0.9)
    return cv2.warpAffine(picture(size=(540, 960)), turn, (960, 540))


def match_template() -> Any:
    whole, part = picture(1, np.float32, (360, 640)), picture(1, np.float32, (8, 8))
    return cv2.matchTemplate(whole, part, cv2.TM_SQDIFF)


def dft() -> Any:
    return cv2.dft(picture(2, np.float32, (512, 1024)), flags=cv2.DFT_SCALE)


OPERATIONS: dict[str, tuple[str, Callable[[], Any]]] = {
    "clblast_sgemm": ("Xgemm", lambda: gemm("Sgemm", 1024, 1024)),
    "clblast_sgemm_direct": ("XgemmDirectNT", lambda: gemm("Sgemm", 256, 256)),
    "clblast_dgemm_direct": ("XgemmDirectNT", lambda: gemm("Dgemm", 200, 200)),
    "clblast_sgemv": ("XgemvFast", lambda: gemv(AS_IT_IS)),
    "clblast_sgemv_t": ("XgemvFastRot", lambda: gemv(TRANSPOSED)),
    "clblast_saxpy": ("XaxpyFastest", axpy),
    "clblast_sdot": ("Xdot", dot),
    "clblast_sger": ("Xger", ger),
    "clblast_somatcopy": ("TransposeMatrixFast", omatcopy),
    "pyopencl_add": ("axpbyz", lambda: reals(2 * MILLION) + reals(2 * MILLION)),
    "pyopencl_sin": ("sin_kernel", lambda: clmath.sin(reals(MILLION))),
    "pyopencl_power": ("pow_method", lambda: reals(MILLION // 2) ** reals(MILLION // 2)),
    "pyopencl_complex": ("multiply", complex_product),
    "pyopencl_sum": ("reduce_kernel_stage1", lambda: array.sum(reals(4 * MILLION))),
    "pyopencl_scan": ("scan_lev1", lambda: array.cumsum(integers(MILLION, 1000))),
    "pyopencl_radix": ("scan_lev1", radix_sort),
    "pyopencl_bitonic": ("run", lambda: bitonic_sort.BitonicSort(queue().context)(reals(1 << 15))),
    "pyopencl_philox": (
        "rng_gen_philox4x32_uniform",
        lambda: clrandom.PhiloxGenerator(queue().context, seed=7).uniform(
            queue(), 2 * MILLION, np.float32
        ),
    ),
    "pyopencl_normal": (
        "rng_gen_threefry4x32_normal",
        lambda: clrandom.ThreefryGenerator(queue().context, seed=7).normal(
            queue(), MILLION // 2, np.float32
        ),
    ),
    "opencv_blend": ("KF", lambda: cv2.addWeighted(picture(3), 0.3, picture(3), 0.6, 4)),
    "opencv_grey": ("RGB2Gray", lambda: cv2.cvtColor(picture(3), cv2.COLOR_BGR2GRAY)),
    "opencv_hsv": ("RGB2HSV", lambda: cv2.cvtColor(picture(3), cv2.COLOR_BGR2HSV)),
    "opencv_resize": ("resizeLN", lambda: cv2.resize(picture(3), (1280, 720))),
    "opencv_warp": ("warpAffine", warp),
    "opencv_gaussian": ("row_filter", lambda: cv2.GaussianBlur(picture(1, np.float32), (7, 7), 2)),
    "opencv_box": ("boxFilter", lambda: cv2.blur(picture(), (5, 5))),
    "opencv_median": ("medianFilter3", lambda: cv2.medianBlur(picture(), 3)),
    "opencv_bilateral": (
        "bilateral",
        lambda: cv2.bilateralFilter(picture(size=(540, 960)), 5, 30, 3),
    ),
    "opencv_erode": ("morph", lambda: cv2.erode(picture(), np.ones((3, 3), np.uint8))),
    "opencv_pyrdown": ("pyrDown", lambda: cv2.pyrDown(picture())),
    "opencv_integral": ("integral_sum_cols", lambda: cv2.integral(picture())),
    "opencv_histogram": ("calculate_histogram", lambda: cv2.equalizeHist(picture())),
    "opencv_dft": ("fft_multi_radix_rows", dft),
    "opencv_match": ("matchTemplate_Naive_SQDIFF", match_template),
}

# Added to the `dst` of a case, where correct drivers round differently.
OUTPUTS = {"opencv_gaussian": {"type": "float"}, "opencv_bilateral": {"tolerance": {"absolute": 1}}}

if __name__ == "__main__":
    OPERATIONS[sys.argv[1]][1]()
    cv2.ocl.finish()
    queue().finish()
