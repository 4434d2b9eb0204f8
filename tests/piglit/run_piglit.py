#!/usr/bin/env python3
"""Runs piglit's `cl` profile and holds it to wrong_tests.txt.

wrong_on_DEVICE.txt adds to that list for the first device of ALSIKE_DEVICES.
The run fails on a crash, a timeout, a failure that is not listed there, or a listed one that is gone.
A test with subtests counts as its subtests, and a listed failure as skipped.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

MESON_SKIP = 77


def read_wrong_tests() -> list[str]:
    device = os.environ.get("ALSIKE_DEVICES", "").split(",")[0]
    lists = [Path(__file__).parent / name for name in ("wrong_tests.txt", f"wrong_on_{device}.txt")]
    lines = [line for path in lists if path.exists() for line in path.read_text().splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def run_profile(folder: Path, filters: list[str]) -> dict[str, Any]:
    command = ["piglit", "run", "--overwrite", "--all-concurrent", "--log-level", "dummy", "--timeout", "600"]
    command += [f"--include-tests={pattern}" for pattern in filters]
    environment = os.environ | {"PIGLIT_COMPRESSION": "none"}
    subprocess.run([*command, "cl", folder], env=environment, check=True)
    tests: dict[str, Any] = json.loads((folder / "results.json").read_text())["tests"]
    return tests


def cases(name: str, test: dict[str, Any]) -> Iterator[tuple[str, str]]:
    subtests = {key: result for key, result in test["subtests"].items() if key != "__type__"}
    for subtest, result in subtests.items():
        yield f"{name}@{subtest}", result
    # piglit reports the worst subtest as the test's result, which can hide how the program itself ended.
    status = test["returncode"] or 0
    if status < 0:
        yield name, "crash"
    elif not subtests or test["result"] not in subtests.values():
        yield name, test["result"]
    elif status and "fail" not in subtests.values():
        yield name, "fail"


def judge(tests: dict[str, Any], wrong_tests: list[str], whole_profile: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    unused = set(wrong_tests)
    for name, test in sorted(tests.items()):
        problems = []
        for case, result in cases(name, test):
            listed = {pattern for pattern in wrong_tests if fnmatchcase(case, pattern)}
            unused -= listed
            if result == ("fail" if listed else "skip"):
                counts["skipped"] += 1
                counts["wrong"] += bool(listed)
            elif result == "pass" and not listed:
                counts["passed"] += 1
            else:
                problems.append(f"{result}{', but listed as a wrong test' if listed else ''}: {case}")
        counts["failed"] += len(problems)
        if problems:
            print(*problems, f"    {test['command']}", sep="\n")
    if whole_profile:
        for pattern in sorted(unused):
            print(f"listed as a wrong test, but did not run: {pattern}")
            counts["failed"] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="folder for piglit's results.json; it is replaced")
    parser.add_argument("filters", nargs="*", help="run only the tests that match these regular expressions")
    arguments = parser.parse_args()
    if not shutil.which("piglit"):
        print("piglit is not installed")
        return MESON_SKIP

    tests = run_profile(arguments.results, arguments.filters)
    counts = judge(tests, read_wrong_tests(), whole_profile=not arguments.filters)
    print(
        f"{len(tests)} tests; the skips include {counts['wrong']} failures of tests that are wrong themselves"
    )
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
