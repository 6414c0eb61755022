#!/usr/bin/env bash
# What checkpoints add, and what the commands for running jobs take.
source "$BENCH/common.sh"

# start_job RANKS
start_job() {
    rm -rf local job
    ranks=()
    for ((rank = 0; rank < $1; rank++)); do
        WRAP_OUT=job ALPS_APP_ID=1 ALPS_APP_PE=$rank ./sites wait &
        ranks+=($!)
    done
    until [ "$(wrapprof --format=json job 2>/dev/null | jq "[.functions[].calls >= 4 * $1] | length == 250 and all")" = true ]; do sleep 0.1; done
}

end_job() {
    [ ${#ranks[@]} = 0 ] || kill "${ranks[@]}"
    ranks=()
    wait
}

ranks=()
trap end_job EXIT
heading "Recording locally, beside recording in the run"
for functions in 2500 250; do
    many_paths $functions
    more_time "  start-up and exit, $((4 * functions)) call paths" "" 51 env ./sites -- env WRAP_TMPDIR=local ./sites
    rm -rf "$WRAP_OUT"
done

for count in 4 64; do
    heading "wrapprof on $count running ranks of 1,000 call paths"
    start_job $count
    takes "  top" "" 5 wrapprof top job
    takes "  control, the first order" "" 1 wrapprof control job --mode=count
    takes "  control, there and back" "" 5 sh -c 'wrapprof control job --mode=profile && exec wrapprof control job --mode=count'
    end_job
    WRAP_TMPDIR=local start_job $count
    takes "  collect" "" 5 wrapprof collect job
    end_job
done
