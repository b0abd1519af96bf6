"""Runs outside test suites on the twin's OpenCL driver or the guarded one, and prints counts."""

import argparse
import os
import re
import subprocess
import sys
import time
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from catalogue import HERE, SUITES
from debian_packages import install, is_installed
from guarded import GUARDED_SUITES, POCL, Kill, guard
from suite_model import Places, Suite, Test, Verdict

NOT_INSTALLED = 77  # CTest's status for a skipped test


@dataclass(frozen=True)
class Round:
    """One suite with one emitter."""

    suite: Suite
    emitter: str
    places: Places
    options: argparse.Namespace

    @property
    def variant(self) -> str:
        if self.options.kill is not None:
            return f"killed-{self.options.kill}"
        return "guarded" if self.options.guarded else self.emitter

    def log_of(self, test: Test, outcome: str) -> Path:
        folder = self.places.work / "logs" / f"{self.suite.name}-{self.variant}"
        return folder / f"{test.name.replace('/', '-')}.{outcome}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/suites", description=__doc__)
    names = [suite.name for suite in SUITES]
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(names)}; all by default")
    add("--build", type=Path, required=True, help="the build folder")
    add("--icd", type=Path, help="another driver's .icd file, to compare with or to guard")
    add("--guarded", action="store_true", help="use the guarded driver, by default over PoCL")
    add("--kill", type=int, metavar="SEED", help="the same, then again with the driver killed")
    add(
        "--emitter", choices=("lanes", "plain"), help="default: lanes, and both for piglit-programs"
    )
    add("--sample", type=int, metavar="N", help="only N tests of each suite, evenly spread")
    add("--only", default="", metavar="REGEX", help="only the tests with a matching name")
    add("--resume", action="store_true", help="keep the passes of the last run, and run the rest")
    add("--jobs", type=int, default=1, metavar="N", help="tests to run at once")
    add("--timeout", type=float, default=1800, metavar="SECONDS", help="for each test")
    add("--no-install", action="store_true", help="exit with 77 if a package is missing")
    add("--verbose", action="store_true", help="print every test, with its time")
    options = parser.parse_args()
    for name in options.suites:
        if name not in names:
            parser.error(f"no suite is called {name}: there are {', '.join(names)}")
    if options.jobs < 1 or (options.sample is not None and options.sample < 1):
        parser.error("--jobs and --sample take a number from 1")
    options.guarded |= options.kill is not None
    if options.guarded:
        options.suites = options.suites or GUARDED_SUITES
    usual = POCL if options.guarded else options.build / "cltwin.icd"
    options.icd = (options.icd or usual).resolve()
    if not options.icd.is_file():
        parser.error(f"{options.icd} is missing: build cltwin first")
    return options


def read_excuses(suite: Suite) -> set[str]:
    excuses = tomllib.loads((HERE / "excuses.toml").read_text()).get(suite.name, [])
    return {name for excuse in excuses if excuse["reason"] for name in excuse["tests"]}


def choose_tests(run: Round) -> list[Test]:
    tests = [test for test in run.suite.tests(run.places) if re.search(run.options.only, test.name)]
    count = min(run.options.sample or len(tests), len(tests))
    return [tests[i * len(tests) // count] for i in range(count)]


def execute(run: Round, test: Test, more: dict[str, str]) -> tuple[int, str]:
    environment = {
        **os.environ,
        "OCL_ICD_VENDORS": str(run.options.icd),
        "CLTWIN_EMITTER": run.emitter,
        **test.environment,
        **more,
    }
    output = ""
    for command in test.commands:
        try:
            done = subprocess.run(
                command,
                env=environment,
                cwd=run.places.work,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=run.options.timeout,
                check=False,
            )
        except (subprocess.TimeoutExpired, OSError) as error:
            return 1, f"{output}{error}\n"
        output += done.stdout.decode(errors="replace")
        if done.returncode != 0:
            return done.returncode, f"{output}exit status {done.returncode}\n"
    return 0, output


def execute_guarded(run: Round, test: Test) -> tuple[int, str]:
    """With --kill, a test that passes and launches is run again, and must pass again."""
    with guard(run.places.build, run.options.icd) as whole:
        status, output = execute(run, test, whole.environment)
        note = f"{whole.launches()} launches on the device\n"
        if run.options.kill is None or test.judge(status, output).outcome != "passed":
            return status, output + note
        kill = Kill.choose(run.options.kill, test.name, whole.launches())
    if not kill:
        return status, output + note
    with guard(run.places.build, run.options.icd, kill) as cut:
        status, output = execute(run, test, cut.environment)
        if not cut.was_killed():
            return 1, f"{output}{note}the driver never came to launch {kill.launch}\n"
    return status, f"{output}{note}the driver was killed at launch {kill.launch} (simulated)\n"


def run_test(run: Round, excused: set[str], test: Test) -> Verdict:
    passed_log = run.log_of(test, "passed")
    if run.options.resume and passed_log.exists():
        return test.judge(0, passed_log.read_text())
    started = time.monotonic()
    status, output = execute_guarded(run, test) if run.options.guarded else execute(run, test, {})
    verdict = test.judge(status, output)
    for outcome in ("passed", "skipped", "failed"):
        run.log_of(test, outcome).unlink(missing_ok=True)
    log = run.log_of(test, verdict.outcome)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(output)
    if verdict.outcome != "passed" and test.name not in excused:
        print(f"  {verdict.outcome}: {test.name} (see {log})", flush=True)
    elif run.options.verbose:
        print(f"  {verdict.outcome}: {test.name} in {time.monotonic() - started:.1f} s", flush=True)
    return verdict


def summarise_guard(run: Round, tests: list[Test]) -> str:
    logs = (run.log_of(test, "passed") for test in tests)
    text = "".join(log.read_text() for log in logs if log.exists())
    launches = sum(map(int, re.findall(r"^(\d+) launches on the device$", text, re.MULTILINE)))
    kills = text.count("the driver was killed at launch")
    return f", {launches} launches on the device, {kills} kills"


def run_round(run: Round) -> bool:
    """A test that skips itself has not passed: it needs an excuse, as one that fails does."""
    started = time.monotonic()
    excused = read_excuses(run.suite)
    tests = choose_tests(run)
    with ThreadPoolExecutor(run.options.jobs) as pool:
        verdicts = list(pool.map(partial(run_test, run, excused), tests))
    counts = Counter(
        "excused" if verdict.outcome != "passed" and test.name in excused else verdict.outcome
        for test, verdict in zip(tests, verdicts, strict=True)
    )
    failures = counts["failed"] + counts["skipped"]
    checks = sum(verdict.checks for verdict in verdicts)
    print(
        f"{run.suite.name} ({run.variant}): {counts['passed']} of {len(tests)} passed"
        + (f" ({checks} {run.suite.unit})" if checks else "")
        + (summarise_guard(run, tests) if run.options.guarded else "")
        + f", {counts['excused']} excused, {failures} failed, {time.monotonic() - started:.0f} s",
        flush=True,
    )
    return bool(tests) and failures == 0


def main() -> int:
    options = parse_arguments()
    suites = [suite for suite in SUITES if suite.name in options.suites or not options.suites]
    packages = [package for suite in suites for package in suite.packages]
    if options.no_install and not all(map(is_installed, packages)):
        print("skipped: this needs the Debian packages", *sorted(set(packages)))
        return NOT_INSTALLED
    install(packages)
    build = options.build.resolve()
    places = Places(build, build / "suites")
    places.work.mkdir(exist_ok=True)
    results = []
    for suite in suites:
        usual = ["lanes", "plain"] if suite.both_emitters and not options.guarded else ["lanes"]
        for emitter in [options.emitter] if options.emitter else usual:
            results.append(run_round(Round(suite, emitter, places, options)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
