#!/usr/bin/env python3
"""Counts the test cases in meson's logs, where meson itself counts only programs.

A program's cases are the ones that cmocka names, or those of a last line `N passed, N failed, N skipped`.
Any other program is one case. The exit status is 0 only if some case passed and none failed.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

CMOCKA_CASE = re.compile(r"^\[ +(RUN|OK|SKIPPED) +\] (.*)$", re.MULTILINE)
OWN_COUNT = re.compile(
    r"^(?P<passed>\d+) passed, (?P<failed>\d+) failed(, (?P<skipped>\d+) skipped)?\s*\Z", re.M
)


def count_cmocka_cases(output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    running = False
    for match in CMOCKA_CASE.finditer(output):
        # A case has failed until it says otherwise, which covers one that ends the program.
        if match[1] == "RUN":
            counts["failed"] += 1
        elif running:
            counts["failed"] -= 1
            counts["passed" if match[1] == "OK" else "skipped"] += 1
        running = match[1] == "RUN"
    return counts


def count_program(result: str, output: str) -> Counter[str]:
    if own := OWN_COUNT.search(output):
        counts = Counter({outcome: int(number) for outcome, number in own.groupdict("0").items()})
    else:
        counts = count_cmocka_cases(output)
    if result not in ("OK", "SKIP"):
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["passed" if result == "OK" else "skipped"] = 1
    return counts


def count_log(log: Path) -> Counter[str]:
    if not log.exists():
        print(f"{log} is missing: those tests did not run")
        return Counter(failed=1)
    programs = [json.loads(line) for line in log.read_text().splitlines()]
    return sum((count_program(program["result"], program["stdout"]) for program in programs), Counter())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path, help="testlog.json files")
    parser.add_argument("--failed-stages", type=int, default=0, help="report at least this many failures")
    arguments = parser.parse_args()

    counts: Counter[str] = sum(map(count_log, arguments.logs), Counter())
    failed = max(counts["failed"], arguments.failed_stages)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")
    return 0 if counts["passed"] and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
