"""Installs the peers, and makes the wider set of cases from other projects' kernels."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE / "wide"), str(HERE.parent / "suites")]

import debian_packages  # noqa: E402
import written  # noqa: E402

CONDA_PEERS = {"pocl7": ["pocl-cpu=7.1", "pocl-core=7.1"], "intel": ["intel-opencl-rt=2026.2"]}
DEBIAN_PACKAGES = ("libclblast1", "python3-pyopencl", "python3-mako", "python3-opencv", "clpeak")

# Without their caches, these libraries build from source, which is what gets captured.
FROM_SOURCE = {
    "OPENCV_OPENCL_DEVICE": ":CPU:",
    "OPENCV_OPENCL_CACHE_ENABLE": "0",
    "PYOPENCL_NO_CACHE": "1",
}


def install_peers(folder: Path) -> None:
    """Leaves an .icd file for each in the folder."""
    if not shutil.which("micromamba"):
        sys.exit("PoCL 7.1 and Intel's runtime come from conda-forge: install micromamba first")
    folder.mkdir(parents=True, exist_ok=True)
    debian_packages.install(["pocl-opencl-icd"])
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", folder / "pocl3.icd")
    for name, packages in CONDA_PEERS.items():
        prefix = folder / name
        if not (folder / f"{name}.icd").exists():
            command = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
            subprocess.run([*command, *packages], check=True)
            shutil.copy(next(prefix.glob("etc/OpenCL/vendors/*.icd")), folder / f"{name}.icd")


def capture(build: Path, folder: Path, name: str, kernel: str) -> Path:
    """Stores an operation's first launch of the kernel in a new folder, and gives its case file."""
    shutil.rmtree(folder, ignore_errors=True)
    first = ["--kernel", kernel, "--sample", "1000000"]
    run = [build / "cltwin", "run", "--quick", "--save-all", "--save", folder, *first, "--"]
    driver = {"OCL_ICD_VENDORS": str(build / "cltwin.icd")}
    done = subprocess.run(
        [*run, sys.executable, "-B", HERE / "wide/operations.py", name],
        env=os.environ | FROM_SOURCE | driver,
        capture_output=True,
        text=True,
        check=False,
    )
    cases = sorted(folder.glob("*.json"))
    if not cases:
        sys.exit(f"{name} did not launch {kernel}:\n{done.stdout}{done.stderr}")
    return cases[0]


def install_wide(build: Path, folder: Path) -> None:
    """A captured case has a folder of its own."""
    debian_packages.install(DEBIAN_PACKAGES)
    import operations  # it needs those packages

    folder.mkdir(parents=True, exist_ok=True)
    debian_packages.unpack("darktable", folder)
    written.write(folder)
    shutil.copy(HERE / "wide/operations.txt", folder)
    for name, (kernel, _) in operations.OPERATIONS.items():
        path = folder / name / f"{name}.json"
        if not path.exists():
            print("capturing", name, flush=True)
            captured = capture(build, folder / name, name, kernel)
            case = json.loads(captured.read_text())
            if name in operations.OUTPUTS:
                case["args"]["dst"] |= operations.OUTPUTS[name]
            captured.unlink()
            shutil.copy(HERE / "wide/operations.txt", path.parent)
            path.write_text(json.dumps(case, indent=2))
