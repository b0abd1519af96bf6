"""The outside suites: where their tests are, and how to read what they print."""

import re
import sys
import sysconfig
from pathlib import Path

from debian_packages import unpack
from suite_model import Places, Suite, Test, Verdict

HERE = Path(__file__).resolve().parent
PIGLIT = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
PIGLIT_PROGRAMS = PIGLIT / "tests/cl/program"


def judge_status(status: int, _output: str) -> Verdict:
    return Verdict("passed" if status == 0 else "failed")


def judge_lines(status: int, output: str) -> Verdict:
    """For our own scripts, which print "ok NAME" for each check that passes."""
    checks = len(re.findall(r"^ok ", output, re.MULTILINE))
    return Verdict("passed" if status == 0 and checks else "failed", checks)


def judge_piglit(status: int, output: str) -> Verdict:
    results = re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.MULTILINE)
    checks = len(re.findall(r'^PIGLIT: {"subtest": .*: "pass"}}', output, re.MULTILINE))
    if status == 0 and results == ["pass"]:
        return Verdict("passed", checks)
    return Verdict("skipped" if status == 0 and results == ["skip"] else "failed", checks)


def judge_piglit_skip(status: int, output: str) -> Verdict:
    """For the test whose subject is that it gets skipped."""
    return Verdict("passed" if judge_piglit(status, output).outcome == "skipped" else "failed")


def judge_clblast(status: int, output: str) -> Verdict:
    checks = sum(map(int, re.findall(r"(\d+) test\(s\) passed", output)))
    failures = sum(map(int, re.findall(r"(\d+) test\(s\) failed", output)))
    return Verdict("passed" if status == 0 and checks and not failures else "failed", checks)


def judge_clinfo(status: int, output: str) -> Verdict:
    """clinfo shows a failed query in angle brackets, and still exits with 0."""
    is_clean = not re.search(r"<.*(error|mismatch)", output) and "Device Name" in output
    return Verdict("passed" if status == 0 and is_clean else "failed")


def script(name: str, *arguments: str) -> list[list[str]]:
    return [[sys.executable, "-B", str(HERE / name), *arguments]]


def piglit_api(_places: Places) -> list[Test]:
    programs = sorted((PIGLIT / "bin").glob("cl-*"))
    # Unless it has no default platform, ocl-icd puts that in place of the NULL that tests pass.
    no_default = {"OCL_ICD_DEFAULT_PLATFORM": "99"}
    return [
        Test(program.name, [[str(program)]], judge_piglit, no_default)
        for program in programs
        if re.match(r"cl-(api|custom|program)-(?!tester)", program.name)
    ]


def needs_opencl_c_2(path: Path) -> bool:
    return "\nclc_version_min: 20" in path.read_text("latin-1")


def piglit_program(root: Path, path: Path) -> Test:
    # Piglit knows no OpenCL C 3.0, so it runs its tests of 2.0 only on a device that names 2.0.
    return Test(
        str(path.relative_to(root)),
        [[str(PIGLIT / "bin/cl-program-tester"), str(path)]],
        judge_piglit_skip if path.stem.endswith("should-skip") else judge_piglit,
        {"CLTWIN_PROFILE": str(HERE / "opencl_c_2.json")} if needs_opencl_c_2(path) else {},
    )


def piglit_programs(places: Places) -> list[Test]:
    # Debian leaves out the one header that a test includes, from this folder of the work folder.
    header = places.work / "tests/cl/program/build/include_test.h"
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text("#define BUILD_OPT 1\n")
    return [
        piglit_program(root, path)
        for root in (PIGLIT_PROGRAMS, PIGLIT / "generated_tests/cl")
        for path in sorted(root.rglob("*"))
        if path.suffix in (".cl", ".program_test")
    ]


def piglit_translation(places: Places, root: Path, path: Path) -> Test:
    name = str(path.relative_to(root))
    given = re.search(r"^build_options\s*:(.*)", path.read_text("latin-1"), re.MULTILINE)
    options = (given[1] if given else "") + (" -cl-std=CL2.0" if needs_opencl_c_2(path) else "")
    output = str(places.work / "translated" / (name.replace("/", "-") + ".c"))
    commands = [
        [str(places.build / "cltwin"), "translate", str(path), "-o", output, "--options", options],
        ["cc", "-fopenmp", "-c", output, "-o", output + ".o"],
    ]
    return Test(name, commands, judge_status)


def piglit_translations(places: Places) -> list[Test]:
    (places.work / "translated").mkdir(exist_ok=True)
    root = PIGLIT_PROGRAMS / "execute"
    return [piglit_translation(places, root, path) for path in sorted(root.rglob("*.cl"))]


def clinfo(_places: Places) -> list[Test]:
    return [
        Test(profile or "own", [["clinfo"]], judge_clinfo, {"CLTWIN_PROFILE": profile})
        for profile in ("", "embedded32", "gpu32", "gpu64")
    ]


def pyopencl(_places: Places) -> list[Test]:
    return [
        Test(group, script("pyopencl_checks.py", group), judge_lines)
        for group in ("arrays", "reductions", "scans", "sorting", "random")
    ]


def opencv(_places: Places) -> list[Test]:
    # OpenCV reads this as it is loaded.
    no_cache = {"OPENCV_OPENCL_CACHE_ENABLE": "0"}
    return [Test("umat", script("opencv_checks.py"), judge_lines, no_cache)]


def darktable(places: Places) -> list[Test]:
    folder = unpack("darktable", places.work) / "usr/share/darktable/kernels"
    names = re.findall(r"^\w+\.cl", (folder / "programs.conf").read_text(), re.MULTILINE)
    # What darktable gives a vendor that it does not know. Tests run in the work folder.
    options = f"-w -DUNKNOWN=1 -I{folder.relative_to(places.work)}"
    return [
        Test(name, script("load_kernels.py", str(folder / name), options), judge_lines)
        for name in names
    ]


def hashcat(places: Places) -> list[Test]:
    folder = unpack("hashcat-data", places.work) / "usr/share/hashcat/OpenCL"
    # What hashcat's host code defines for a CPU device of a vendor that it does not know.
    common = (
        "-DKERNEL_STATIC -DINCLUDE_PATH=. -DXM2S(x)=#x -DM2S(x)=XM2S(x) -DLOCAL_MEM_TYPE=2 "
        "-DVENDOR_ID=2147483648 -DCUDA_ARCH=0 -DVECT_SIZE=1 -DDEVICE_TYPE=2 -DATTACK_MODE=0 "
        f"-DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -w -I{folder.relative_to(places.work)}"
    )
    modes = {
        "m00000": "-DKERN_TYPE=0 -DDGST_ELEM=4 -DATTACK_EXEC=11",
        "m01400": "-DKERN_TYPE=1400 -DDGST_ELEM=8 -DATTACK_EXEC=11",
        "m03200": "-DKERN_TYPE=3200 -DDGST_ELEM=6 -DATTACK_EXEC=10 -DFIXED_LOCAL_SIZE=1",
    }
    return [
        Test(path.name, script("load_kernels.py", str(path), f"{common} {options}"), judge_lines)
        for mode, options in modes.items()
        for path in sorted(folder.glob(f"{mode}[-_]*.cl"))
    ]


def clblast(_places: Places) -> list[Test]:
    return [
        Test(program.name.removeprefix("clblast_test_"), [[str(program)]], judge_clblast)
        for program in sorted(Path("/usr/bin").glob("clblast_test_x*"))
    ]


SUITES = (
    Suite("clinfo", "", clinfo, ("clinfo",)),
    Suite("piglit-api", "subtests", piglit_api, ("piglit",)),
    Suite("piglit-programs", "subtests", piglit_programs, ("piglit",), both_emitters=True),
    Suite("piglit-translate", "", piglit_translations, ("piglit",)),
    Suite("pyopencl", "checks", pyopencl, ("python3-pyopencl", "python3-mako")),
    Suite("opencv", "operations", opencv, ("python3-opencv",)),
    Suite("darktable", "kernels", darktable, ("python3-pyopencl",)),
    Suite("hashcat", "kernels", hashcat, ("python3-pyopencl",)),
    Suite("clblast", "cases", clblast, ("clblast-tests",)),
)
