"""One launch through the package that the argument names, for `scripts/run-programs wheels`."""

import os
import sys


def overrun():
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    source = "kernel void shift(global int *out) { out[get_global_id(0) + 1] = 1; }"
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 60 * 4)
    cl.Program(context, source).build().shift(queue, (60,), None, buffer)
    queue.finish()


def tinygrad():
    os.environ["DEV"] = "CL"
    from tinygrad import Tensor

    assert (Tensor([1.0, 2.0, 3.0]) * 2 + 1).sum().item() == 15


def pyclesperanto():
    import numpy as np
    import pyclesperanto as cle

    assert cle.pull(cle.add_image_and_scalar(np.ones((4, 4), np.float32), scalar=2)).sum() == 48


{"overrun": overrun, "tinygrad": tinygrad, "pyclesperanto": pyclesperanto}[sys.argv[1]]()
