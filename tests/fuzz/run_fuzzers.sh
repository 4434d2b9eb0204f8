#!/usr/bin/env bash
# run_fuzzers.sh BUILD [SECONDS [NAME...]]: runs libFuzzer on each parser, for a minute unless told otherwise.
# The corpus grows from run to run in BUILD/corpus, and an input that fails is left beside it.
set -euo pipefail

build=$1
seconds=${2:-60}
names=("${@:3}")
((${#names[@]})) || names=(build_options cache_entry compiler_messages printf_format program_binary)

export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
for name in "${names[@]}"; do
    corpus=$build/corpus/$name
    mkdir -p "$corpus"
    ninja -C "$build" "tests/fuzz/fuzz_$name" "tests/fuzz/replay_$name" >&2
    "$build/tests/fuzz/replay_$name" "$corpus"
    echo "==== $name"
    "$build/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=30 -verbosity=0 -print_final_stats=1 \
        -artifact_prefix="$corpus-" "$corpus"
done
