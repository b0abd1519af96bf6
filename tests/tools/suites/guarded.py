"""The environment of a run on the guarded driver, whose real driver may be killed (simulated)."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

GUARDED_SUITES = ["piglit-api", "pyopencl", "opencv", "clblast"]
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


@dataclass(frozen=True)
class Kill:
    launch: int  # from 1, among all that the real driver gets

    @staticmethod
    def choose(seed: int, test: str, launches: int) -> "Kill | None":
        return Kill(random.Random(f"{seed} {test}").randint(1, launches)) if launches else None


@dataclass(frozen=True)
class Guard:
    environment: dict[str, str]
    log: Path  # of tests/unit/api/layer/sabotage/sabotage.c

    def launches(self) -> int:
        return self.log.read_text().count(".")

    def was_killed(self) -> bool:
        return "K" in self.log.read_text()


@contextmanager
def guard(build: Path, driver: Path, kill: Kill | None = None) -> Iterator[Guard]:
    """Each run has trust records of its own, so that none avoids a kernel for an earlier kill."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "launches")
        log.touch()
        environment = {
            "OCL_ICD_VENDORS": f"{build}/guarded/",
            "CLTWIN_VENDORS": str(driver),
            "CLTWIN_TRUST_DIR": f"{folder}/trust",
            "CLTWIN_LOG": "1",
            "OPENCL_LAYERS": str(build / "tests/bin/libsabotaging_layer.so"),
            "SABOTAGE": "kill",
            "SABOTAGE_LOG": str(log),
            "SABOTAGE_AT": str(kill.launch if kill else 0),
        }
        yield Guard(environment, log)
