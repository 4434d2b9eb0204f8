#!/usr/bin/env bash
# The script `run` of the archive that `./dev archive` makes.
set -euo pipefail

root=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
results=$root/results
export OCL_ICD_VENDORS=$root/vendors
export LD_LIBRARY_PATH=$root/src/api:$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

usage() {
    cat <<'END'
usage: ./run COMMAND

  test [PATTERN]      run the GPU tests, or those whose names match; logs go to results/
  bench [ARGS]        race NVIDIA's OpenCL on the GPU
  cts DIR [ARGS]      run a built copy of the Khronos conformance suite
  PROGRAM [ARGS]      run any program on Alsike
END
}

# run_test NAME COMMAND
run_test() {
    local status=0 outcome=failed start=$SECONDS
    eval "timeout 600 env $2" >"$results/$1.log" 2>&1 </dev/null || status=$?
    case $status in
    0) outcome=passed ;;
    77) outcome=skipped ;;
    esac
    echo "$outcome: $1 ($((SECONDS - start)) s)" | tee -a "$results/outcomes"
}

# run_tests MANNER JOBS PATTERN
run_tests() {
    local manner name command
    while IFS=$'\t' read -r manner name command; do
        [[ $manner == "$1" && $name =~ $3 ]] || continue
        while (($(jobs -rp | wc -l) >= $2)); do wait -n; done
        run_test "$name" "$command" &
    done <tests/list
    wait
}

count() {
    grep -c "^$1:" "$results/outcomes" || true
}

command_test() {
    cd "$root"
    mkdir -p "$results"
    : >"$results/outcomes"
    run_tests together "$(nproc)" "${1-.}"
    run_tests alone 1 "${1-.}"
    echo "$(count passed) programs passed, $(count failed) failed, $(count skipped) skipped"
    (($(count passed) > 0 && $(count failed) == 0))
}

case ${1-} in
test) command_test "${@:2}" ;;
bench) exec "$root/bench/alsike-bench" --device gpu --peer "$root/peers" "${@:2}" ;;
cts) exec python3 "$root/tests/run_cts.py" --results "$results/cts" "${@:2}" ;;
help | -h | --help) usage ;;
'')
    usage >&2
    exit 2
    ;;
*) exec "$@" ;;
esac
