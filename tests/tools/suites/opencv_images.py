"""Runs the operations of opencv_checks.py through UMat, and prints a digest of each result.

usage: opencv_images.py [LAST_OPERATION]
"""

import hashlib
import os
import sys

import cv2
import numpy as np
from opencv_checks import OPERATIONS

os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:"
for name, operation, inputs, _ in OPERATIONS:
    result = operation(*map(cv2.UMat, inputs))
    values = np.asarray(result.get() if isinstance(result, cv2.UMat) else result)
    print("ok", name, hashlib.sha256(values.tobytes()).hexdigest()[:16], flush=True)
    if [name] == sys.argv[1:]:
        break
