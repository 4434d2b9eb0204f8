#!/usr/bin/env python3
"""Checks that the feature matrix in docs/conformance.md is what the devices report, or rewrites it."""

import argparse
import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/conformance.md"
COLUMNS = {"CPU": "cpu", "NVIDIA": "nvidia"}  # with the driver of each
# These need Mesa's module, and the GPUs a drm-shim. Without the module their columns stay as they are.
MESA_SHIMS = {"llvmpipe": None, "radeonsi": "amdgpu", "nouveau": "nouveau"}
COLUMNS |= {driver: driver for driver in MESA_SHIMS}
HEADING = "| Extension or feature | Version | Kind | "
KINDS = {"API_EXTENSION": "API", "LANGUAGE_EXTENSION": "API and language", "LANGUAGE_FEATURE": "OpenCL C 3.0"}
# Offered only where a helper program is installed.
CONDITIONAL = {"cl_khr_il_program": "with `llvm-spirv`", "cl_khr_spirv_queries": "with `llvm-spirv`"}


def device_features(driver: str, libcuda: Path, mesa: Path) -> set[str]:
    """The NVIDIA driver's features are the same for any GPU, so a stand-in for libcuda will do."""
    environment = os.environ | {"ALSIKE_DEVICES": driver, "LD_LIBRARY_PATH": str(libcuda.parent)}
    environment.pop("CUDA_VISIBLE_DEVICES", None)
    if shim := MESA_SHIMS.get(driver):
        environment["LD_PRELOAD"] = str(mesa / f"lib{shim}_noop_drm_shim.so")
        environment |= {"AMDGPU_GPU_ID": "navi21", "NOUVEAU_CHIPSET": "134"}
    listing = subprocess.run(
        ["clinfo", "--raw"], env=environment, capture_output=True, text=True, check=True
    ).stdout
    lines = re.findall(r"^\S+ +CL_DEVICE_(?:EXTENSIONS|OPENCL_C_FEATURES) +(.*)$", listing, re.MULTILINE)
    if not lines:
        sys.exit(f"clinfo shows no device of the driver {driver}")
    return {word.split(":")[0] for line in lines for word in line.split()}


def stated_features(page: str, column: int) -> set[str]:
    rows = re.findall(r"^\| `(\w+)` \| [\d.]+ \| [^|]+ \| (.*) \|$", page, re.MULTILINE)
    return {name for name, cells in rows if cells.split(" | ")[column] == "yes"}


def matrix(page: str, libcuda: Path, mesa: Path) -> str:
    header = (ROOT / "include/alsike/features.h").read_text().replace("\\\n", "")
    features = re.findall(r'X\(\w+,\s*"(\w+)",\s*ALS_(\w+),\s*(\d+),\s*(\d+)\)', header)
    columns = []
    for index, driver in enumerate(COLUMNS.values()):
        if driver in MESA_SHIMS and not (mesa / "alsike-mesa.so").exists():
            offered = stated_features(page, index)
        else:
            offered = device_features(driver, libcuda, mesa)
        if strays := offered - {name for name, *_ in features}:
            sys.exit(f"the device lists what features.h does not: {' '.join(sorted(strays))}")
        columns.append(dict.fromkeys(offered, "yes") | CONDITIONAL)
    rows = [
        [f"`{name}`", f"{major}.{minor}", KINDS[kind], *(column.get(name, "no") for column in columns)]
        for name, kind, major, minor in sorted(features, key=lambda row: (row[0].startswith("_"), row[0]))
    ]
    heading = f"{HEADING}{' | '.join(COLUMNS)} |\n{'|---' * len(rows[0])}|\n"
    return heading + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the matrix")
    parser.add_argument(
        "--libcuda",
        type=Path,
        default=ROOT / "build/tests/nvidia/libcuda/libcuda.so.1",
        help="the tests' stand-in for that library",
    )
    parser.add_argument(
        "--mesa",
        type=Path,
        default=ROOT / "build/src/compiler/server",
        help="the folder of Mesa's module and shims",
    )
    arguments = parser.parse_args()

    page = PAGE.read_text()
    table = matrix(page, arguments.libcuda.resolve(), arguments.mesa.resolve())
    updated, found = re.subn(re.escape(HEADING) + r".*\n(\|.*\n)*", table, page)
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
