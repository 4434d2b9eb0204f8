#!/usr/bin/env python3
"""Installs Alsike, moves the installed tree, and runs a kernel from it with an empty cache."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def run_example(example, scratch, icd, library_folder):
    environment = {
        "OCL_ICD_VENDORS": icd.parent,
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(library_folder), os.getenv("LD_LIBRARY_PATH")])),
        "XDG_CACHE_HOME": tempfile.mkdtemp(dir=scratch),
    }
    return subprocess.run([example], env=environment, cwd=scratch, capture_output=True, text=True)


def main(build, example):
    with tempfile.TemporaryDirectory() as scratch:
        staged, moved = Path(scratch, "staged"), Path(scratch, "moved here")
        subprocess.run(["meson", "install", "-C", build, "--no-rebuild", "--destdir", staged], check=True)
        staged.rename(moved)

        (icd,) = moved.rglob("alsike.icd")
        # Under a private prefix the file holds a full path, which whoever moves the tree must change.
        icd.write_text(Path(icd.read_text()).name)
        (library,) = moved.rglob(icd.read_text().strip())
        result = run_example(example, scratch, icd, library.parent)
        assert result.returncode == 0 and "Platform: Alsike" in result.stdout, result
        assert not result.stderr, result.stderr

        for translator in moved.rglob("llvm-spirv"):
            subprocess.run([translator, "--version"], check=True, capture_output=True)

        (offline,) = moved.rglob("alsike-cc")
        subprocess.run(
            [offline, "--report", "-"], input=b"kernel void k() {}", check=True, capture_output=True
        )

        # It was the installed compiler that did the work, and not the one in the build folder.
        (compiler,) = moved.rglob("alsike-compiler")
        compiler.unlink()
        result = run_example(example, scratch, icd, library.parent)
        assert result.returncode == 1 and "Could not build the program" in result.stderr, result


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
