"""Gets the outside suites from Debian."""

import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True, check=False).stdout == "installed"


def apt_get_as_root(*arguments: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    subprocess.run([*sudo, "apt-get", "-qq", *arguments], check=True)


def install(packages: Iterable[str]) -> None:
    missing = sorted({package for package in packages if not is_installed(package)})
    if missing:
        print("installing", *missing, flush=True)
        apt_get_as_root("update")
        apt_get_as_root("install", "--yes", "--no-install-recommends", *missing)


def unpack(package: str, work: Path) -> Path:
    """The root of a package's files. It is not installed, so it brings in no other package."""
    root = work / package
    if not root.is_dir():
        with tempfile.TemporaryDirectory(dir=work) as folder:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
            archive = next(Path(folder).glob("*.deb"))
            subprocess.run(["dpkg", "-x", archive, Path(folder, "root")], check=True)
            Path(folder, "root").rename(root)
    return root
