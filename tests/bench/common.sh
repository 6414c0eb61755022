# What the parts of the benchmark share. They start in run.sh's folder.
# shellcheck shell=bash
set -euo pipefail

here=$BENCH
# shellcheck disable=SC2034 # for the parts
examples=$here/../../examples

calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
row() { printf '%-50s %12s %12s   %s\n' "$@"; }
heading() { echo && row "$1" "" "" target; }
has() { command -v "$1" >/dev/null || [ -f "$(cc -print-file-name="$1")" ]; }

# more_time LABEL TARGET RUNS PLAIN... -- WRAPPED...
more_time() {
    read -r plain_ms plain_kib wrapped_ms wrapped_kib _ < <(./stopwatch "${@:3}")
    row "$1" "$(calculate %+.2f "$wrapped_ms - $plain_ms") ms" \
        "$(calculate %.2f "$wrapped_ms / $plain_ms") x" "$2"
    # shellcheck disable=SC2034 # for the parts
    more_kib=$((wrapped_kib - plain_kib))
}

# takes LABEL TARGET RUNS COMMAND...
takes() {
    read -r milliseconds kib < <(./stopwatch "${@:3}")
    row "$1" "$(calculate %.1f "$milliseconds") ms" "$((kib / 1024)) MiB" "$2"
}
