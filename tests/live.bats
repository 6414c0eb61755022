#!/usr/bin/env bats
# Reading a job while it runs.
load helper

# Rank 2 hangs in `stuck`, rank 3 keeps calling, and the others hang in `waiting`.
start_job() {
    member hang.c <<<'int pause(void); void waiting(void) { pause(); } int stuck(void) { return pause() + 1; } void busy(void) {}'
    program <<'END'
#include <stdlib.h>
#include <string.h>
void waiting(void), busy(void); int stuck(void);
char ballast[30 << 20];
int main(void)
{
    const int rank = atoi(getenv("ALPS_APP_PE"));
    memset(ballast, 1, rank == 2 ? sizeof ballast : 0);
    while (rank == 3)
        busy();
    rank == 2 ? stuck() : waiting();
}
END
    pids=()
    for rank in "$@"; do
        WRAP_OUT=run ALPS_APP_ID=1 ALPS_APP_PE=$rank ./wrapped 3>&- &
        pids+=($!)
    done
}

teardown() {
    kill -9 "${pids[@]}" 2>/dev/null || true
}

# shows RUN FILTER: the jq filter comes to be true of top's picture.
shows() {
    for _ in {1..100}; do
        [ "$(wrapprof top --interval=0.2 --format=json "$1" 2>/dev/null | jq "$2")" != true ] || return 0
        sleep 0.1
    done
    fail "never held: $2" "$(wrapprof top "$1")"
}

@test "top groups the threads so that a hang stands out, with each process's use" {
    start_job 0 1 2 4
    shows run '(.open_calls | length == 4 and all(.seconds > 0.5)) and (.functions[0] | .name == "waiting" and .share > 0.6 and .calls_per_second == 0)
        and (.process_list[2] | .state == "running" and .resident_bytes > 30e6 and .processor_share < 0.1)'
    run wrapprof top --interval=0.1 run
    contains "$output" "3 in waiting, rank 2 in stuck"
    [[ $output =~ waiting\ +3\ .*\ 0-1,\ 4 ]]
    holds 'f("stuck").exclusive_seconds > 0.5 and (.complete | not)'
    kill -9 "${pids[@]}"
    shows run 'all(.process_list[]; .state == "ended")'
    contains "$(wrapprof top run)" "Last in"
}

@test "any number of readers see counts that only grow, and rates" {
    start_job 3
    shows run '.functions[0].calls_per_second > 1e5 and .process_list[0].processor_share > 0.1'
    readers=()
    for reader in 1 2 3; do
        for _ in {1..20}; do report '.functions[0].calls'; done >"counts$reader" &
        readers+=($!)
    done
    wait "${readers[@]}"
    for reader in 1 2 3; do
        sort -nc "counts$reader"
        equal "$(grep -c '^[1-9][0-9]*$' "counts$reader")" 20
    done
}

@test "on a terminal top redraws until the job ends" {
    need script
    start_job 0
    shows run '.open_calls | length == 1'
    (sleep 2 && kill -9 "${pids[@]}") 3>&- &
    timeout 60 script -qec "wrapprof top --interval=0.1 run" screen >/dev/null </dev/null
    [ "$(grep -c 'Now in' screen)" -ge 2 ]
    contains "$(tail -20 screen)" "ended after"
}

@test "from another node top reads the checkpoints, and shows their age" {
    WRAP_TMPDIR=$PWD/local WRAP_FLUSH_SECONDS=1 start_job 0 2
    mkdir far
    (while sleep 0.2; do cp run/*.wrap far/.draft && mv far/.draft far/copy.wrap; done) 2>/dev/null 3>&- &
    pids+=($!)
    shows far '(.open_calls | length == 2 and all(.seconds > 1))
        and (.process_list[1] | .state == "unknown" and .age_seconds > 0 and .resident_bytes > 30e6)'
    contains "$(wrapprof top --interval=0.1 far)" "data's age"
}
