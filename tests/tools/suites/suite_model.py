"""What an outside suite and its tests are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Outcome = Literal["passed", "skipped", "failed"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    checks: int = 0  # how many of its suite's `unit` passed in this test


Judge = Callable[[int, str], Verdict]
"""Decides from the exit status and the output."""


@dataclass(frozen=True)
class Test:
    name: str
    commands: list[list[str]]  # run in order, until one fails
    judge: Judge
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Places:
    build: Path
    work: Path  # for unpacked packages, logs and results


@dataclass(frozen=True)
class Suite:
    name: str
    unit: str  # what its tests count, in the plural
    tests: Callable[[Places], list[Test]]
    packages: tuple[str, ...]  # Debian's, which are installed
    both_emitters: bool = False  # unless the user names one
