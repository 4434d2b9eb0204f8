#!/bin/sh
# Usage: write_icd.sh FOLDER LIBRARY. Makes FOLDER a place that OCL_ICD_VENDORS can name.
set -eu
mkdir -p "$1"
printf '%s\n' "$2" >"$1/alsike.icd"
