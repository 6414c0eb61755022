#!/usr/bin/env bash
# run.sh BUILD [SUITE...]: runs these suites, or else every one in each of its ways. Two run at a
# time, and it ends with the totals.
set -uo pipefail
cd "$(dirname "$0")" || exit 1
build=$1
shift
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# The suites that are about the commands, and not the runtime.
sanitized=(bad_input cache compare driver exports filter install report scan)
# Those that run for AArch64 too, but for the tests tagged x86_64 or native.
emulated=(stacks linking calls unwinding shared machine_code source arguments)

# run_suite SUITE BUILD LABEL [TAGS]
run_suite() {
    local suite=$1 build=$2 label=$3 tags=${4:-}
    [ "$(uname -m)" = x86_64 ] || tags='!x86_64'
    local log=$logs/$suite$label
    TEST_BUILD=$build bats --tap ${tags:+--filter-tags "$tags"} "$suite.bats" >"$log" 2>&1 </dev/null ||
        grep -q '^not ok' "$log" || echo "not ok $suite.bats did not run to its end" >>"$log"
    sed "1i # $suite$label" "$log"
}

start() {
    [ "$(jobs -pr | wc -l)" -lt 2 ] || wait -n
    run_suite "$@" &
}

start_all() {
    local suite file
    if [ "$(uname -m)" != aarch64 ]; then
        for suite in control processes source; do
            TEST_EMULATED=machine start "$suite" "$build" " on an AArch64 kernel" kernel
        done
        for suite in "${emulated[@]}"; do
            TEST_EMULATED=1 start "$suite" "$build" " for AArch64" '!x86_64,!native'
        done
    fi
    for file in *.bats; do
        start "${file%.bats}" "$build" ""
    done
    for suite in "${sanitized[@]}"; do
        start "$suite" "$build/sanitized" " under ASan and UBSan"
    done
}

[ $# -gt 0 ] || start_all
for suite in "$@"; do
    start "$suite" "$build" ""
done
wait

count() { cat "$logs"/* | grep -c "$1"; }
failed=$(count '^not ok')
skipped=$(count '^ok .* # skip')
passed=$(($(count '^ok') - skipped))
grep -h '^not ok' "$logs"/*
[ "$skipped" = 0 ] || echo "$skipped skipped"
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
