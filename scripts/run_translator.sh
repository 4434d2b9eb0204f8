#!/bin/sh
# Installed as llvm-spirv: runs the translator in llvm-spirv.d on the C library that came with it.
folder=$(readlink -f "$0").d
exec "$folder/ld.so" --library-path "$folder" "$folder/llvm-spirv-19" "$@"
