"""The test suites of PyOpenCL and tinygrad, from their source releases on PyPI."""

import hashlib
import re
import subprocess
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from application import FAIL, PASS, SKIP, Application, Workplace

PYTEST = ("pytest==8.4.2", "mako==1.3.10")
OUTCOMES = {"PASSED": PASS, "XPASS": PASS, "SKIPPED": SKIP, "XFAIL": SKIP, "FAILED": FAIL, "ERROR": FAIL}
OUTCOME_LINE = re.compile(rf"^(\S+::.*?) ({'|'.join(OUTCOMES)})\b", re.MULTILINE)
# Enough to share the cost of starting Python, and few enough that an interrupted run loses little.
CASES_A_PROCESS = 40


@dataclass
class PythonSuite(Application):
    name: str
    version: str
    tests: str  # a path in the source release
    settings: Mapping[str, str]
    short_form: tuple[str, ...]

    def install(self, place: Workplace) -> Path:
        """Returns a folder with a virtual environment and the tests."""
        release = f"{self.name}-{self.version}"
        folder = place.downloads / f"{release}-{hashlib.sha256(bytes(place.python)).hexdigest()[:8]}"
        if (folder / "test").exists():
            return folder
        print(f"installing {release} into {folder}", flush=True)
        # The references are not taken from PyPI, whose PyTorch brings gigabytes of CUDA.
        subprocess.run([place.python, "-m", "venv", "--system-site-packages", folder], check=True)
        pip = [str(folder / "bin/pip"), "--quiet", "--disable-pip-version-check"]
        package = f"{self.name}=={self.version}"
        subprocess.run([*pip, "install", package, *PYTEST], check=True)
        subprocess.run(
            [*pip, "download", "--no-deps", "--no-binary", self.name, package], cwd=folder, check=True
        )
        with tarfile.open(folder / f"{release}.tar.gz") as archive:
            archive.extractall(folder)
        # Away from the sources, so that the tests import the installed package.
        (folder / release / "test").rename(folder / "test")
        return folder

    def pytest(self, place: Workplace, arguments: list[str]) -> subprocess.CompletedProcess[str]:
        folder = self.install(place)
        command = [str(folder / "bin/python"), "-m", "pytest", "-c", "/dev/null", "--rootdir", "."]
        return place.run(
            [*command, "-p", "no:cacheprovider", "--tb=short", *arguments], self.settings, folder
        )

    def cases(self, place: Workplace) -> list[str]:
        listing = self.pytest(place, ["--collect-only", "--quiet", self.tests])
        listing.check_returncode()
        return re.findall(r"^test/(\S+::.*)$", listing.stdout, re.MULTILINE)

    def run(self, place: Workplace, cases: list[str]) -> Iterator[tuple[str, str]]:
        while cases:
            batch = cases[:CASES_A_PROCESS]
            result = self.pytest(place, ["--verbose", *(f"test/{case}" for case in batch)])
            outcomes = {
                case.removeprefix("test/"): OUTCOMES[word]
                for case, word in OUTCOME_LINE.findall(result.stdout)
            }
            silent = [case for case in batch if case not in outcomes]
            if silent or result.returncode not in (0, 1):
                # The process ended in that case, or on its way out; the others get a new process.
                outcomes[silent[0] if silent else batch[-1]] = FAIL
            yield from outcomes.items()
            cases = [case for case in cases if case not in outcomes]


PYOPENCL = PythonSuite(
    name="pyopencl",
    version="2025.2.7",
    tests="test",
    settings={"PYOPENCL_TEST": "alsike"},
    short_form=("test_wrapper.py::*",),
)
TINYGRAD = PythonSuite(
    name="tinygrad",
    version="0.11.0",
    tests="test/test_ops.py",
    settings={
        "GPU": "1",
        "PYTEST_PLUGINS": "older_torch",
        "PYTHONPATH": str(Path(__file__).resolve().parent),
    },
    short_form=("*::test_gemm", "*::test_log_softmax", "*::test_argmax"),
)
