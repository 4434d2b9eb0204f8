#!/bin/sh
# Installed as llvm-spirv: runs the translator in llvm-spirv.d on the library that came with it.
folder=$(readlink -f "$0").d
LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$folder/llvm-spirv-19" "$@"
