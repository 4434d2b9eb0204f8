#!/usr/bin/env python3
"""The library lives in other people's processes: it shows them little, and brings nothing with it."""

import re
import subprocess
import sys

ENTRY_POINTS = {"clGetExtensionFunctionAddress", "clIcdGetPlatformIDsKHR"}
# Loaders differ in which of these they look up by name.
OPTIONAL_ENTRY_POINTS = {"clGetExtensionFunctionAddressForPlatform", "clGetPlatformInfo"}
C_LIBRARY = re.compile(r"(libc|libdl|libpthread|librt|ld-linux.*)\.so\.\d+")
RUDE_FUNCTIONS = {
    "abort",
    "exit",
    "__assert_fail",
    "setenv",
    "putenv",
    "signal",
    "setlocale",
    "chdir",
    "umask",
}


def readelf(option, library):
    return subprocess.run(
        ["readelf", "--wide", option, library], capture_output=True, text=True, check=True
    ).stdout


def main(library):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", readelf("--dynamic", library))
    assert "libc.so.6" in needed, needed
    assert all(C_LIBRARY.fullmatch(name) for name in needed), f"links more than the C library: {needed}"

    symbols = re.findall(r"(?:GLOBAL|WEAK) +\w+ +(\w+) +(\w+)", readelf("--dyn-syms", library))
    exported = {name for section, name in symbols if section != "UND"}
    imported = {name for section, name in symbols if section == "UND"}
    assert exported - OPTIONAL_ENTRY_POINTS == ENTRY_POINTS, f"exports {sorted(exported)}"
    assert "malloc" in imported, imported
    assert not imported & RUDE_FUNCTIONS, f"calls {sorted(imported & RUDE_FUNCTIONS)}"


if __name__ == "__main__":
    main(sys.argv[1])
