"""What the runner needs to know of an application."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

PASS, FAIL, SKIP = "pass", "fail", "skip"
# Debian's Python packages serve only Debian's Python, which need not be the first in PATH.
SYSTEM_PYTHON = "/usr/bin/python3"


@dataclass
class Workplace:
    downloads: Path  # outlasts the run
    scratch: Path  # the working directory, and the home of the applications' own caches
    peer: Path  # the .icd file of another driver
    python: Path  # has NumPy and PyTorch, the references of the Python suites
    timeout: float
    log: TextIO

    def run(
        self, command: Sequence[str | Path], settings: Mapping[str, str] = {}, folder: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Logs the command and its output. One that passes the time limit counts as killed."""
        homes = {"XDG_CACHE_HOME": str(self.scratch), "XDG_DATA_HOME": str(self.scratch)}
        print("$", *(f"{name}={value}" for name, value in settings.items()), *command, file=self.log)
        self.log.flush()
        start = self.log.tell()
        try:
            status = subprocess.run(
                command,
                cwd=folder or self.scratch,
                env={**os.environ, **homes, **settings},
                stdin=subprocess.DEVNULL,
                stdout=self.log,
                stderr=subprocess.STDOUT,
                timeout=self.timeout,
            ).returncode
        except subprocess.TimeoutExpired:
            status = -9
        output = Path(self.log.name).read_bytes()[start:].decode(errors="replace")
        print(f"exit status {status}", file=self.log, flush=True)
        return subprocess.CompletedProcess(command, status, output)


class Application(ABC):
    name: str
    short_form: tuple[str, ...]  # patterns of the cases that `--short` runs

    @abstractmethod
    def cases(self, place: Workplace) -> list[str]: ...

    @abstractmethod
    def run(self, place: Workplace, cases: list[str]) -> Iterator[tuple[str, str]]:
        """Yields each case with its outcome, as soon as that is known."""
