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

# best_in_turn PLAIN WRAPPED: each is the name of an array with a command that prints numbers. Prints
# the least of each number. They take turns, as a busy neighbour on the host can outlast one launch.
LAUNCHES=7
best_in_turn() {
    local -n first=$1 second=$2
    local one other lines=()
    for _ in $(seq $LAUNCHES); do
        one=$("${first[@]}" </dev/null)
        other=$("${second[@]}" </dev/null)
        lines+=("$one $other")
    done
    printf '%s\n' "${lines[@]}" | awk '{ for (i = 1; i <= NF; i++) if (NR == 1 || $i < least[i]) least[i] = $i }
        END { for (i = 1; i <= NF; i++) printf "%s%s", least[i], i < NF ? " " : "\n" }'
}

# per_call LABEL TARGET THREADS CALLS COMMAND...
per_call() {
    local label=$1 target=$2 plain wrapped floor
    # shellcheck disable=SC2034 # used by name
    local without=("${baseline:-./plain}" "$3" "$4") with=("${@:5}" "$3" "$4")
    read -r plain floor wrapped _ < <(best_in_turn without with)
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
