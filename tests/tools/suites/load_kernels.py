"""Builds a program and takes each of its kernels all the way to loaded machine code.

usage: load_kernels.py FILE OPTIONS
"""

import os
import sys
import time
from pathlib import Path

import pyopencl as cl


def main(path: str, options: str) -> int:
    os.environ.update(CLTWIN_EAGER="1", CLTWIN_VERBOSE="1", PYOPENCL_NO_CACHE="1")
    context = cl.Context(cl.get_platforms()[0].get_devices())
    program = cl.Program(context, Path(path).read_text("latin-1")).build([options], cache_dir=False)
    log = program.get_build_info(context.devices[0], cl.program_build_info.LOG)
    print(log)
    for name in filter(None, program.kernel_names.split(";")):
        started = time.monotonic()
        cl.Kernel(program, name)
        print(f"ok {name} in {time.monotonic() - started:.2f} s", flush=True)
    # The driver does not list a kernel that it cannot run, but names it in the log.
    return 1 if "cannot be created" in log else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
