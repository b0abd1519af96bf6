"""Checks OpenCV's operations through UMat against its own CPU code.

OpenCV falls back to that code in silence, so an operation passes only if the driver says that it
ran a kernel for it.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

RANDOM = np.random.default_rng(1)
COLOUR = cv2.GaussianBlur(RANDOM.integers(0, 256, (243, 322, 3), np.uint8), (3, 3), 0)
GREY = np.ascontiguousarray(COLOUR[:, :, 0])
OTHER = np.ascontiguousarray(COLOUR[:, :, 1])
REAL = RANDOM.uniform(0.5, 2, (128, 128)).astype(np.float32)
PATCH = REAL[:7, :9].copy()
BOX = np.ones((3, 3), np.uint8)
TURN = cv2.getRotationMatrix2D((160, 120), 17, 0.9)
TABLE = RANDOM.integers(0, 256, (1, 256), np.uint8)

# The largest difference allowed: 0 where the arithmetic is exact, 1 where OpenCV's two versions
# round differently to 8 bits, and otherwise a few roundings of float.
OPERATIONS: list[tuple[str, Callable[..., Any], list[Any], float]] = [
    ("add", cv2.add, [GREY, OTHER], 0),
    ("absdiff", cv2.absdiff, [GREY, OTHER], 0),
    ("bitwise_xor", cv2.bitwise_xor, [GREY, OTHER], 0),
    ("compare", lambda a, b: cv2.compare(a, b, cv2.CMP_GT), [GREY, OTHER], 0),
    ("addWeighted", lambda a, b: cv2.addWeighted(a, 0.3, b, 0.6, 4), [GREY, OTHER], 1),
    ("exp", cv2.exp, [REAL], 1e-5),
    ("magnitude", cv2.magnitude, [REAL, REAL], 1e-5),
    ("transpose", cv2.transpose, [COLOUR], 0),
    ("flip", lambda a: cv2.flip(a, -1), [COLOUR], 0),
    ("LUT", cv2.LUT, [GREY, TABLE], 0),
    ("copyMakeBorder", lambda a: cv2.copyMakeBorder(a, 3, 4, 5, 6, cv2.BORDER_REFLECT), [GREY], 0),
    ("sumElems", cv2.sumElems, [COLOUR], 0),
    ("countNonZero", cv2.countNonZero, [GREY & 3], 0),
    ("minMaxLoc", lambda a: cv2.minMaxLoc(a)[:2], [REAL], 0),
    ("threshold", lambda a: cv2.threshold(a, 127, 255, cv2.THRESH_BINARY)[1], [GREY], 0),
    ("cvtColor to grey", lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2GRAY), [COLOUR], 0),
    ("cvtColor to HSV", lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2HSV), [COLOUR], 0),
    ("resize", lambda a: cv2.resize(a, (200, 150)), [COLOUR], 1),
    ("warpAffine", lambda a: cv2.warpAffine(a, TURN, (128, 128)), [REAL], 1e-5),
    ("blur", lambda a: cv2.blur(a, (5, 5)), [GREY], 1),
    ("GaussianBlur", lambda a: cv2.GaussianBlur(a, (7, 7), 1.5), [REAL], 1e-5),
    ("medianBlur", lambda a: cv2.medianBlur(a, 3), [GREY], 0),
    ("bilateralFilter", lambda a: cv2.bilateralFilter(a, 5, 30, 3), [GREY], 1),
    ("Sobel", lambda a: cv2.Sobel(a, cv2.CV_32F, 1, 0), [GREY], 0),
    ("erode", lambda a: cv2.erode(a, BOX), [GREY], 0),
    ("dilate", lambda a: cv2.dilate(a, BOX), [COLOUR], 0),
    ("pyrDown", cv2.pyrDown, [GREY], 1),
    ("integral", cv2.integral, [GREY], 0),
    ("equalizeHist", cv2.equalizeHist, [GREY], 1),
    ("dft", lambda a: cv2.dft(a, flags=cv2.DFT_COMPLEX_OUTPUT), [REAL], 1e-2),  # of about 20000
    ("matchTemplate", lambda a, b: cv2.matchTemplate(a, b, cv2.TM_CCORR), [REAL, PATCH], 1e-3),
    ("gemm", lambda a, b: cv2.gemm(a, b, 1, b, 0), [REAL, REAL], 1e-3),
]


def run_on_device(operation: Callable[..., Any], inputs: list[Any]) -> tuple[Any, str]:
    """The result, and what was printed on standard error meanwhile."""
    cv2.ocl.setUseOpenCL(True)
    with tempfile.TemporaryFile("w+") as trace:
        errors = os.dup(2)
        os.dup2(trace.fileno(), 2)
        try:
            result = operation(*map(cv2.UMat, inputs))
            cv2.ocl.finish()
        finally:
            os.dup2(errors, 2)
            os.close(errors)
        trace.seek(0)
        return result.get() if isinstance(result, cv2.UMat) else result, trace.read()


def main() -> int:
    os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:", CLTWIN_VERBOSE="1")
    failures = 0
    for name, operation, inputs, allowed in OPERATIONS:
        got, trace = run_on_device(operation, inputs)
        cv2.ocl.setUseOpenCL(False)
        difference = np.abs(np.asarray(got, float) - np.asarray(operation(*inputs), float)).max()
        kernels = sorted(set(re.findall(r"^cltwin: ran (\w+)", trace, re.MULTILINE)))
        passed = bool(kernels) and difference <= allowed and "cltwin: error" not in trace
        print("ok" if passed else "FAILED", name, "differs by", difference, "with", kernels)
        if not passed:
            print(trace)
            failures += 1
        sys.stdout.flush()
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
