#!/usr/bin/env python3
"""Checks that the feature matrix in docs/conformance.md is what the CPU device reports, or rewrites it."""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/conformance.md"
HEADING = "| Extension or feature | Version | Kind | CPU |\n|---|---|---|---|\n"
KINDS = {"API_EXTENSION": "API", "LANGUAGE_EXTENSION": "API and language", "LANGUAGE_FEATURE": "OpenCL C 3.0"}
# Offered only where a helper program is installed.
CONDITIONAL = {"cl_khr_il_program": "with `llvm-spirv`", "cl_khr_spirv_queries": "with `llvm-spirv`"}


def cpu_device_features() -> set[str]:
    listing = subprocess.run(["clinfo", "--raw"], capture_output=True, text=True, check=True).stdout
    cpu = re.search(r"^(\S+) +CL_DEVICE_TYPE +.*CL_DEVICE_TYPE_CPU", listing, re.MULTILINE)
    if not cpu:
        sys.exit("clinfo shows no CPU device")
    lists = rf"^{re.escape(cpu[1])} +CL_DEVICE_(?:EXTENSIONS|OPENCL_C_FEATURES) +(.*)$"
    return {word.split(":")[0] for line in re.findall(lists, listing, re.MULTILINE) for word in line.split()}


def matrix() -> str:
    header = (ROOT / "include/alsike/features.h").read_text().replace("\\\n", "")
    features = re.findall(r'X\(\w+,\s*"(\w+)",\s*ALS_(\w+),\s*(\d+),\s*(\d+)\)', header)
    offered = cpu_device_features()
    if strays := offered - {name for name, *_ in features}:
        sys.exit(f"the device lists what features.h does not: {' '.join(sorted(strays))}")
    support = dict.fromkeys(offered, "yes") | CONDITIONAL
    return HEADING + "".join(
        f"| `{name}` | {major}.{minor} | {KINDS[kind]} | {support.get(name, 'no')} |\n"
        for name, kind, major, minor in sorted(features, key=lambda row: (row[0].startswith("_"), row[0]))
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the matrix")
    arguments = parser.parse_args()

    page = PAGE.read_text()
    updated, found = re.subn(re.escape(HEADING) + r"(\|.*\n)*", matrix(), page)
    if not found:
        sys.exit(f"{PAGE} has no feature matrix")
    if arguments.write:
        PAGE.write_text(updated)
    elif updated != page:
        sys.stdout.writelines(difflib.unified_diff(page.splitlines(True), updated.splitlines(True)))
        print("To update the page: ./dev run tests/conformance/feature_matrix.py --write")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
