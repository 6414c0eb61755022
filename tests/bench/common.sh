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

# per_call LABEL TARGET THREADS CALLS COMMAND...
per_call() {
    local label=$1 target=$2 threads=$3 calls=$4 plain wrapped floor
    shift 4
    read -r plain floor < <("${baseline:-./plain}" "$threads" "$calls")
    read -r wrapped _ < <("$@" "$threads" "$calls")
    added=$(calculate %.2f "$wrapped - $plain")
    row "  $label" "$added ns" "$(calculate %.2f "$added / $floor") F" "$target"
}

# many_paths FUNCTIONS: leaves in ./one a run that calls each function from 4 lines. With an
# argument, its program ./sites then goes on calling until it is killed.
many_paths() {
    seq "$1" | sed 's/.*/void f&(void) {}/' >many.c
    {
        seq "$1" | sed 's/.*/void f&(void);/'
        echo 'int usleep(int); int main(int waits, char **arguments) {'
        for _ in 1 2 3 4; do seq "$1" | sed 's/.*/f&();/'; done
        echo 'for (; waits > 1; usleep(20000)) f1(); }'
    } >sites.c
    cc -c many.c && ar rcs libmany.a many.o
    wrapcc --wrap=many -g sites.c libmany.a -o sites
    rm -rf one && WRAP_OUT=one ./sites
}
