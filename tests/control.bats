#!/usr/bin/env bats
# WRAP_MODE=standby, and wrapprof control.
load helper

# For each line of its input, the program calls nap and quick so many times, and answers.
obedient_program() {
    member nap.c -fPIC <<<'int usleep(int); int nap(void) { return usleep(10000) + 1; } int quick(int x) { return x + 1; }'
    cat >main.c <<'END'
#include <stdio.h>
int nap(void), quick(int);
int main(void)
{
    for (int times, sum = 0; scanf("%d", &times) == 1; printf("%d\n", sum), fflush(stdout))
        while (times--)
            sum = quick(sum) + nap();
}
END
}

start() {
    mkfifo in out
    echo 'SCOREP_REGION_NAMES_BEGIN INCLUDE *' >all
    WRAP_MODE=standby WRAP_OUT=run "$@" <in >out 3>&- &
    job=$!
    exec 7>in 8<out
}

work() {
    echo "$1" >&7
    read -r -t 60 -u 8 sum
}

finish() {
    exec 7>&- 8<&-
    wait "$job"
}

teardown() {
    kill -9 "${job:-}" 2>/dev/null || true
}

goes_through_the_modes() {
    work 1
    equal "$(wrapprof control run)" "1 in standby"
    equal "$(wrapprof control run --mode=count)" "1 in count"
    work 20
    counted nap=20 quick=20
    wrapprof control run --mode=profile
    work 4
    printf '\xef\xbb\xbfSCOREP_REGION_NAMES_BEGIN\r\n EXCLUDE qu*\r\nSCOREP_REGION_NAMES_END' >filter
    equal "$(wrapprof control run --filter=filter)" "1 in profile"
    work 8
    wrapprof control run --mode=standby --filter=all
    work 16
    wrapprof control run --mode=profile
    work 2
    finish
    equal "$sum" 102
    counted nap=34 quick=26
    holds '.complete and (f("nap") | .untimed_calls == 20 and .exclusive_seconds >= 0.14)
        and .program_seconds + f("nap").exclusive_seconds < .wall_seconds - 0.37'
    [[ $(wrapprof run) =~ nap\ +34\ +[1-9][0-9]\.[0-9]\ ms ]]
}

@test "a static library goes through the modes and filters, with exact counts" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    start ./wrapped
    goes_through_the_modes
}

@test "so does a shared one, under wraprun" {
    obedient_program
    gcc -shared nap.o -o libdemo.so
    gcc -O2 main.c -L. -ldemo -Wl,-rpath,"$PWD" -o plain
    start wraprun --wrap=demo ./plain
    goes_through_the_modes
}

@test "orders reach a process that records locally, and not a later launch" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    WRAP_TMPDIR=$PWD/local WRAP_FLUSH_SECONDS=1 start ./wrapped
    work 1
    until [ "$(wrapprof control run --mode=count)" = "1 in count" ]; do kill -0 "$job"; done
    work 3
    finish
    WRAP_MODE=standby WRAP_OUT=run ./wrapped <<<30
    counted nap=3 quick=3
}

@test "switching all the time changes no result, with threads, OpenMP and arguments" {
    demo_library
    cat >main.c <<'END'
#include "demo.h"
#include <stdio.h>
#include <unistd.h>
static long inner(long x) { return x + two(); }
int main(void)
{
    long wrong = 0;
    while (access("stop", F_OK))
#pragma omp parallel for num_threads(3) reduction(+ : wrong)
        for (long i = 0; i < 3000; i++)
            wrong += apply(inner, i % 5) != i % 5 + 3;
    printf("%ld\n", wrong);
}
END
    both --wrap=demo,openmp gcc -O2 -fopenmp main.c libdemo.a
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE apply' >filter
    OMP_WAIT_POLICY=passive WRAP_ARGS=apply:2l start ./wrapped
    until wrapprof control run 2>/dev/null; do kill -0 "$job"; done
    for _ in 1 2 3; do
        for order in --mode=profile --filter=filter --mode=count --filter=all --mode=profile --mode=standby; do
            wrapprof control run $order
        done
    done
    touch stop
    equal "$(cat <&8)" 0
    finish
    holds '.complete and (f("apply") | .calls > .untimed_calls and .untimed_calls > 0 and (.by_arguments | length) == 5)'
}

@test "MPI ranks stand by, and then have their messages recorded" {
    use_mpi mpich 2
    cat >main.c <<'END'
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
int main(void)
{
    int rank, words[4] = {0};
    MPI_Request request;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    rank ? MPI_Recv_init(words, 4, MPI_INT, 0, 0, MPI_COMM_WORLD, &request) : MPI_Send_init(words, 4, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    fclose(fopen("ready", "w"));
    while (access("go", F_OK))
        usleep(10000);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
END
    WRAP_MPICC=$MPICC both --wrap=mpi "$MPICC" -O2 main.c
    start "${LAUNCH[@]}" ./wrapped
    until [ -e ready ]; do kill -0 "$job" && sleep 0.1; done
    sleep 0.2
    equal "$(wrapprof control run --mode=profile)" "2 in profile"
    touch go
    finish
    counted MPI_Finalize=2 MPI_Start=2 MPI_Wait=2
    holds '.between_ranks == [{from: 0, to: 1, messages: 1, bytes: 16}]'
}

@test "orders that cannot be followed are refused" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    WRAP_OUT=ended ./wrapped <<<1
    refuses 1 "wrapprof: ended: no process takes orders; the job must be running, and started with WRAP_MODE=standby" wrapprof control ended --mode=count
    start ./wrapped
    work 1
    echo 'quick' >filter
    run wrapprof control run --filter=filter --mode=count
    contains "$status $output" "1 wrapprof: filter:1: 'quick'"
    run wrapprof control run --mode=trace
    contains "$status $output" "2 wrapprof: --mode=trace"
    equal "$(wrapprof control run)" "1 in standby"
    finish
    holds '.complete and .functions == []'
    contains "$(wrapprof run)" "Timing was paused"
}
