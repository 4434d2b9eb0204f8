#!/usr/bin/env python3
"""clinfo asks every question that it knows, and marks each wrong answer in its output."""

import re
import subprocess


def main():
    result = subprocess.run(["clinfo"], capture_output=True, text=True, check=True)
    assert not result.stderr, result.stderr
    assert re.search(r"Platform Name +Alsike", result.stdout), result.stdout
    assert re.search(r"Device Type +.*CPU", result.stdout), result.stdout
    # This one builds a kernel.
    assert re.search(r"Preferred work group size multiple \(kernel\) +\d+", result.stdout), result.stdout
    complaints = re.findall(r"^.*(?:<\w+:\d+:|: error -?\d+|size mismatch).*$", result.stdout, re.MULTILINE)
    assert not complaints, complaints


if __name__ == "__main__":
    main()
