#!/usr/bin/env bats
# wrapprof control, and WRAP_MODE=standby.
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
    WRAP_MODE=${WRAP_MODE:-standby} WRAP_OUT=run "$@" <in >out 3>&- &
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
    [[ $(wrapprof --format=csv run) =~ ,untimed_calls$'\n'(.*$'\n')?demo,nap,[^$'\n']*,20($'\n'|$) ]]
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

# Nothing outside can reach into the emulated machine, so there the job leaves the orders itself.
# bats test_tags=kernel
@test "a job follows orders that are left as the manual's file format says" {
    demo_library -fPIC
    gcc -shared one.o two.o -o libdemo.so
    cat >main.c <<'END'
#include "demo.h"
#include "runtime/layout.h"
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
static volatile WrapHeader *header;
static int sum;
static void leave(const char *suffix, const char *order)
{
    char path[99], digits[16] = "", *launch = digits + 15;
    for (uint64_t rest = header->launch; rest || !*launch; rest /= 36)
        *--launch = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % 36];
    sprintf(path, "run/control-%s%s", launch, suffix);
    dprintf(creat("order", 0600), "%s\n", order);
    rename("order", path);
}
static void work(int times) { while (times--) sum += one() + two(); }
static void work_in(WrapControl mode, int times)
{
    if (header)
        leave(".mode", (const char *[]){WRAP_CONTROL_NAMES}[mode - WRAP_CONTROL_STANDBY]);
    while (header && header->control != mode)
        usleep(1000);
    usleep(50000);
    work(times);
}
int main(void)
{
    glob_t found;
    work(1);
    if (!glob("run/*.wrap", 0, NULL, &found))
        header = mmap(NULL, sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED, open(*found.gl_pathv, O_RDWR), 0);
    if (header && header->bell == WRAP_BELL_SILENT)
        header->bell = WRAP_BELL_RUNG;
    work(1);
    work_in(WRAP_CONTROL_STANDBY, 10000);
    work_in(WRAP_CONTROL_COUNT, 10);
    work_in(WRAP_CONTROL_PROFILE, 100);
    if (header)
        leave(".filter", "# 7\nSCOREP_REGION_NAMES_BEGIN EXCLUDE two");
    while (header && header->filter_number != 7)
        usleep(1000);
    work_in(WRAP_CONTROL_PROFILE, 1000);
    printf("%d\n", sum);
}
END
    for library in ./libdemo.{a,so}; do
        both gcc -O2 -I"$ROOT" main.c "$library"
        WRAP_MODE=standby same
        counted one=1110 two=110
        holds 'f("one").untimed_calls == 10'
        for mode in count light profile; do
            WRAP_MODE=$mode again
            counted one=1112 two=112
        done
        holds '.complete and (f("one") | .untimed_calls == 10 and .exclusive_seconds > 0)'
    done
}

threads() {
    find /proc/"$job"/task -mindepth 1 -maxdepth 1 | wc -l
}

# first_order OPTIONS...: for a program that waits for input. It takes one line of work to be heard.
first_order() {
    wrapprof control run "$@" >/dev/null &
    until compgen -G 'run/control-*' >/dev/null && [ "$(od -An -tu4 -j164 -N4 run/*.wrap)" -eq 2 ]; do kill -0 $!; done
    work 1
    wait $!
    answer=$(wrapprof control run "$@")
}

@test "a job that was started in profile has no thread for orders until it gets one" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE quick' >filter
    WRAP_MODE=profile WRAP_FILTER=filter start ./wrapped
    work 2
    equal "$(wrapprof control run --mode=profile)" "1 in profile"
    work 1
    equal "$(threads)" 1
    equal "$(wrapprof control run --mode=count | xargs)" "1 in profile 1 will follow after their next measured call"
    work 1
    equal "$(wrapprof control run --mode=count --filter=all)" "1 in count"
    before=$(report '.functions[] | select(.name == "nap").calls')
    equal "$before $(threads)" "4 2"
    quick=$(report '[.functions[] | select(.name == "quick").calls] | add + 0')
    work 5
    equal "$(wrapprof control run --mode=standby)" "1 in standby"
    work 7
    wrapprof control run --mode=profile
    work 3
    finish
    counted nap=12 quick=$((quick + 8))
    holds '.complete and (f("nap") | .untimed_calls >= 5 and .untimed_calls <= 6 and .exclusive_seconds >= 0.06)'
}

@test "a job that was started in count begins to time, and one in light or trace goes back to that" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    WRAP_MODE=count WRAP_ARGS=nap:1c start ./wrapped
    work 30
    holds '.mode == "count" and (f("nap") | has("untimed_calls") | not)'
    first_order --mode=profile
    equal "$answer" "1 in profile"
    work 5
    finish
    counted nap=36 quick=36
    holds '.mode == "profile" and .program_seconds + f("nap").exclusive_seconds < .wall_seconds - 0.29
        and (f("nap") | .untimed_calls >= 30 and .untimed_calls <= 31 and .exclusive_seconds >= 0.05)'
    for mode in light trace; do
        rm -r run in out
        WRAP_MODE=$mode start ./wrapped
        work 1
        first_order --mode=standby
        calls=$(report '.functions[] | select(.name == "nap").calls')
        work 20
        equal "$(wrapprof control run --mode=profile)" "1 in $mode"
        work 3
        finish
        holds '.complete and (f("nap") | .calls == '"$calls"' + 3 and .exclusive_seconds > 0.03)'
    done
    read_back chrome '.functions.nap.calls == $report.functions[0].calls'
}

@test "a later filter goes by C++ names that the process never demangled" {
    need g++
    cat >shapes.cc <<<'namespace shapes { int area(int x) { return x + 1; } int area(long) { return 1; } }'
    g++ -shared -fPIC shapes.cc -o libdemo.so
    cat >main.cc <<'END'
#include <iostream>
namespace shapes { int area(int), area(long); }
namespace own { static int twice(int x) { return 2 * x; } }
int main()
{
    for (int times; std::cin >> times; std::cout << times << std::endl)
        while (times--)
            own::twice(shapes::area(times) + shapes::area(1L));
}
END
    both --wrap-source g++ main.cc -L. -ldemo -Wl,-rpath,"$PWD"
    printf 'SCOREP_REGION_NAMES_BEGIN EXCLUDE shapes::* own::*\nINCLUDE shapes::area(long)' >filter
    WRAP_MODE=profile start ./wrapped
    work 1
    first_order --filter=filter
    work 10
    finish
    holds 'f("_ZN6shapes4areaEl").calls == 12 and f("_ZN6shapes4areaEi").calls <= 2 and f("_ZN3ownL5twiceEi").calls <= 2'
}

@test "an order from another node is heard through the checkpoints" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    WRAP_MODE=profile WRAP_TMPDIR=$PWD/local WRAP_FLUSH_SECONDS=1 start ./wrapped
    work 1
    mv local away
    equal "$(wrapprof control run --mode=standby)" $'1 in profile when last seen: on other machines, or killed\n1 of those will follow in about a checkpoint\'s time'
    mv away local
    for _ in $(seq 600); do
        [ "$(wrapprof control run)" != "1 in standby" ] || break
        work 1
    done
    equal "$(wrapprof control run)" "1 in standby"
    finish
    holds .complete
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
    for mode in standby count profile; do
        WRAP_MODE=$mode OMP_WAIT_POLICY=passive WRAP_ARGS=apply:2l start ./wrapped
        until wrapprof control run 2>/dev/null; do kill -0 "$job"; done
        for order in --mode=profile --filter=filter --mode=count --filter=all --mode=profile --mode=standby --mode=count --mode=profile; do
            wrapprof control run $order
        done
        touch stop
        equal "$(cat <&8)" 0
        finish
        holds '.complete and (f("apply") | .calls > .untimed_calls and .untimed_calls > 0 and (.by_arguments | length) == 5)'
        rm -r run in out stop
    done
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
    wait "$job" # with its input open: mpirun may die passing on the end of that to ranks that are gone
    counted MPI_Finalize=2 MPI_Start=2 MPI_Wait=2
    holds '.between_ranks == [{from: 0, to: 1, messages: 1, bytes: 16}]'
}

@test "orders that cannot be followed are refused" {
    obedient_program
    both gcc -O2 main.c libdemo.a
    WRAP_OUT=ended ./wrapped <<<1
    refuses 1 "wrapprof: ended: no process takes orders; the job must be running, and if wrapcc 0.2 or earlier linked it, started with WRAP_MODE=standby" wrapprof control ended --mode=count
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
