#!/usr/bin/env bats
# WRAP_MODE=trace. The exports are how its events are seen.
# shellcheck disable=SC2016 # jq's and the launched shell's variables
load helper

# Two threads make $1 calls each. With a second argument, the process is then killed inside a call.
busy_program() {
    demo_library
    program <<'END'
#include "demo.h"
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
static void *work(void *count)
{
    for (long i = atol(count); i--;)
        one();
    return NULL;
}
static long die(long unused) { return raise(SIGKILL); }
int main(int count, char **words)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, words[1]);
    work(words[1]);
    pthread_join(thread, NULL);
    return count > 2 ? apply(die, 0) : 0;
}
END
    export WRAP_MODE=trace
}

@test "a trace has every call, in few bytes, to the moment of a kill, and through a merge" {
    busy_program
    STATUS=137 same 100000 kill
    [ "$(cat run/* | wc -c)" -le $((8 * 200000)) ]
    read_back paraver 'agrees and .functions.one.calls == 200000 and .functions.apply.calls == 1'
    wrapprof merge run
    truncate -s 65536 run/*.trace
    run wrapprof export run --format=paraver
    contains "$status $output" "the trace is missing, cut off or damaged"
    counted one=200000 apply=1
    rm -r run
    read_back otf2 '.functions.one.calls == 200000' run.wrap
    WRAP_TMPDIR=local same 100000
    read_back paraver '.functions.one.calls == 200000'
}

@test "its memory does not grow, and nor does the exporter's" {
    need /usr/bin/time otf2-print
    busy_program
    peak() { /usr/bin/time -f %M "$@" 2>&1; }
    small=$(WRAP_OUT=small peak ./wrapped 1000000) large=$(WRAP_OUT=large peak ./wrapped 8000000)
    [ "$large" -lt $((small + 1000)) ]
    small=$(peak wrapprof export small --format=otf2 -o a) large=$(peak wrapprof export large --format=otf2 -o b)
    [ "$large" -lt $((small + 4000)) ]
}

@test "the size limit stops the trace, says so, and the profile goes on" {
    busy_program
    WRAP_OUT=run WRAP_TRACE_MIB=1 run ./wrapped 500000
    equal "$status $output" "0 wrap: The trace stops early, and the profile goes on: a process reached the size in WRAP_TRACE_MIB"
    equal "$(stat -c %s run/*.trace)" 1048576
    holds 'f("one").calls == 1000000 and (.notes[0] | contains("stops early"))'
    read_back paraver '.functions.one.calls | . > 100000 and . < 400000'
    WRAP_OUT=limited run bash -c 'ulimit -f 300; ./wrapped 500000'
    equal "$status $output" "0 wrap: The trace stops early, and the profile goes on: file size limit reached"
}

@test "so does a disk that is nearly full" {
    need strace
    busy_program
    # fstatfs is made to say: 4096-byte blocks, 65,536 in all, 1 free.
    answer=$(printf '%s' 53ef000000000000 0010000000000000 0000010000000000 0100000000000000 0100000000000000)
    WRAP_OUT=run run strace -f -o log -e trace=fstatfs -e inject="fstatfs:poke_exit=@arg2=$answer" ./wrapped 100000
    equal "$status $output" "0 wrap: The trace stops early, and the profile goes on: the disk is nearly full"
    counted one=200000
}

@test "exceptions, longjmp, tail calls, signals and fork leave a well-nested trace" {
    demo_library
    member tail.c <<<'int two(void); int tail(void) { return two(); }'
    cat >main.cc <<'END'
extern "C" {
#include "demo.h"
int tail(void);
}
#include <csetjmp>
#include <csignal>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
static jmp_buf back;
int main(int count, char **)
{
    signal(SIGALRM, [](int) { one(); });
    const itimerval often = {{0, 50}, {0, 50}};
    if (count > 1)
        setitimer(ITIMER_REAL, &often, nullptr);
    for (volatile int i = 0; i < 10000; i = i + 1) {
        try {
            apply([](long) -> long { throw tail(); }, 0);
        } catch (int) {
        }
        if (!setjmp(back))
            apply([](long) -> long { longjmp(back, 1); }, 0);
    }
    return fork() ? wait(nullptr) * 0 : two() - 2;
}
END
    both --wrap-scope=all g++ -O1 main.cc libdemo.a
    export WRAP_MODE=trace
    same
    read_back paraver 'agrees and .functions.apply.calls == 20000'
    same with-signals
    read_back paraver '.functions.apply.calls == 20000 and .functions.two.calls == 10001'
}

# Rank 1's calendar clock is put $2 seconds out, and its counter's rate is off by the factor $3.
skewed_run() {
    cat >main.c <<END
#include <mpi.h>
#include <unistd.h>
int main(void)
{
    int rank, box = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 400; i++)
        $1;
    return MPI_Finalize();
}
END
    use_mpi mpich 2
    both --wrap=mpi "$MPICC" -w main.c
    WRAP_MODE=trace same
    node -e 'for (const path of process.argv.slice(3)) {
        const file = fs.readFileSync(path);
        if (file.readUInt32LE(104) !== 1) continue;
        file.writeBigUInt64LE(file.readBigUInt64LE(56) + BigInt(process.argv[1] * 1e9), 56);
        file.writeBigUInt64LE(BigInt(Math.round(Number(file.readBigUInt64LE(32)) * process.argv[2])), 32);
        fs.writeFileSync(path, file);
    }' -- "$2" "$3" run/*.wrap
}

@test "no message arrives before it was sent, when a rank's clock is out or drifts" {
    need node
    bounce='i % 2 == rank ? MPI_Send(&box, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD) : MPI_Recv(&box, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)'
    for offset in -30 30; do
        skewed_run "$bounce" $offset 1
        read_back otf2 'agrees and .messages == 400 and .slowest < 5'
    done
    skewed_run "$bounce, usleep(100)" 7 1.05
    for format in otf2 chrome paraver; do
        read_back $format '.messages == 400 and .slowest < 5'
    done
    skewed_run 'MPI_Barrier(MPI_COMM_WORLD)' 30 1
    read_back paraver agrees
    [ "$(head -1 export.prv | grep -o '[0-9]*_ns' | tr -d _ns)" -lt 20000000000 ]
}

@test "WRAP_TRACE_RANKS traces some ranks, and profiles all" {
    busy_program
    for rank in {0..4}; do
        WRAP_OUT=run WRAP_TRACE_RANKS="0,2-3" ALPS_APP_PE=$rank ALPS_APP_ID=1 ./wrapped $((10 ** rank))
    done
    counted one=22222
    read_back paraver '.functions.one.calls == 2202'
    equal "$(WRAP_TRACE_RANKS=1- ./wrapped 1 2>&1)" "wrap: WRAP_TRACE_RANKS=1-: not a list such as 0,8-11; every rank is traced"
}

@test "damage anywhere in a trace never crashes the reader" {
    busy_program
    same 20000
    trace=$(echo run/*.trace)
    cp "$trace" good
    RANDOM=1
    for i in {1..40}; do
        cp good "$trace"
        printf '%b' "\\x$(printf %x $((RANDOM % 256)))" | dd of="$trace" bs=1 seek=$((i % 2 ? RANDOM : RANDOM % 24)) conv=notrunc status=none
        run timeout 20 wrapprof html run -o page.html
        [[ $status == 0 || "$status $output" == "1 wrapprof: $trace: "* ]] || fail "$i: $status $output"
    done
}

@test "a build without the OTF2 library says what to install" {
    make -s -j2 -C "$ROOT" BUILD="$PWD/bare" OTF2=no CFLAGS=-O0 "$PWD/bare/bin/wrapprof" >/dev/null
    lacks "$(ldd bare/bin/wrapprof)" trace-format
    busy_program
    same 1
    run bare/bin/wrapprof export run --format=otf2
    contains "$status $output" "1 wrapprof: --format=otf2: this wrapprof was built without the OTF2 library; install"
}
