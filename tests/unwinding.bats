#!/usr/bin/env bats
# Exceptions, backtraces, debuggers and cancellation pass through a wrapped call.
load helper

# exceptions COMPILER [FLAGS...]
exceptions() {
    demo_library
    member thrower.cc -x c++ <<'END'
extern "C" void note(const char *);
struct Guard { ~Guard() { note("library's destructor"); } };
extern "C" long thrower(long x) { Guard guard; if (x) throw x; return 0; }
END
    member forward.c <<<'long forward(long (*f)(long), long x) { return f(x); }'
    cat >main.cc <<'END'
#include <stdio.h>
#include <unistd.h>
extern "C" {
#include "demo.h"
long thrower(long), forward(long (*)(long), long);
void note(const char *text) { puts(text); }
}
struct Guard { ~Guard() { printf("program's destructor %d\n", one()); } };
static long callback(long x) { Guard guard; return thrower(x); }
static long rethrow(long x) { try { return apply(callback, x); } catch (...) { throw; } }
int main()
{
    for (volatile long i = 1; i <= 2; i = i + 1) {
        long kept = 100 * i;
        try { thrower(i); } catch (long x) { printf("direct %ld %ld\n", x, kept); }
        try { apply(rethrow, i); } catch (long x) { printf("nested %ld %ld\n", x, kept); }
        try { forward(thrower, i); } catch (long x) { printf("tail %ld %ld\n", x, kept); }
        usleep(100000);
        two();
    }
}
END
    both "$@" -O2 main.cc libdemo.a
    in_every_mode apply=4 forward=2 one=2 thrower=6 two=2
    equal "${#lines[@]}" 14
    paths thrower=2 apply=2 apply/apply=2 apply/thrower=2 apply/one=2 forward=2 forward/thrower=2 two=2
    holds '.notes == [] and .program_seconds > 0.2 and f("thrower").shortest_seconds > 0'
}

@test "exceptions with shared libgcc" {
    exceptions g++
}

@test "exceptions with static libgcc and shared libstdc++" {
    exceptions g++ -static-libgcc
}

@test "exceptions in a static program" {
    exceptions g++ -static
}

# bats test_tags=native
@test "exceptions with LLVM's libunwind" {
    need clang++ ld.lld
    exceptions clang++ -stdlib=libc++ -rtlib=compiler-rt -unwindlib=libunwind -fuse-ld=lld
    contains "$(readelf -d wrapped)" libunwind.so
    lacks "$(readelf -d wrapped)" libgcc_s
}

@test "an exception that nobody catches aborts as before" {
    member thrower.cc <<<'void thrower() { throw 1; }'
    cat >main.cc <<<'void thrower(); int main() { thrower(); }'
    both g++ main.cc libdemo.a
    STATUS=134 same
    equal "$(report '.open_calls[0].path[0]')" "thrower()"
}

tracing_program() {
    demo_library -g
    member forward.c <<<'long forward(long (*f)(long (*)(long), long), long (*g)(long)) { return f(g, 1); }'
    program -rdynamic <<'END'
#include "demo.h"
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
long forward(long (*)(long (*)(long), long), long (*)(long));
long innermost(long x)
{
    void *frames[32];
    Dl_info info;
    for (int i = 0, count = backtrace(frames, 32); i < count; i++)
        if (dladdr(frames[i], &info) && info.dli_sname && strstr("middle main", info.dli_sname))
            puts(info.dli_sname);
    return x;
}
long middle(long x) { return forward(apply, innermost) + 1; }
int main(void) { return apply(middle, 1) != 4; }
END
}

@test "backtrace reaches main, through a tail call too" {
    tracing_program
    in_every_mode apply=2 forward=1
    equal "$output" $'middle\nmain'
}

# debug <COMMANDS: gives them to gdb, with ./wrapped stopped at its start.
debug() {
    local gdb=(gdb -ex starti)
    if [ -n "${TEST_EMULATED:-}" ]; then
        gdb=(gdb-multiarch -ex "set sysroot $QEMU_LD_PREFIX" -ex "target remote socket")
        need gdb-multiarch
        rm -f socket
        timeout 120 qemu-aarch64 -g socket ./wrapped >/dev/null 2>&1 3>&- &
        until [ -S socket ]; do kill -0 $! && sleep 0.05 || return; done
    fi
    need "${gdb[0]}"
    cat >script
    run "${gdb[@]}" -nx -batch -x script ./wrapped
}

@test "gdb reaches main from every instruction of a wrapped call" {
    tracing_program
    debug <<<$'break innermost\ncontinue\nbacktrace'
    contains "$output" "in middle"
    contains "$output" "in main"

    crowd
    program crowd.c <<<'int two(void); long crowd(void); int main(void) { crowd(); for (volatile int i = 0; i < 2; i++) two(); }'
    for crowded in 0 1; do
        CROWDED=$crowded debug < <(
            printf '%s\n' 'break *two' continue continue
            for _ in {1..190}; do printf '%s\n' stepi backtrace; done
        )
        equal "$(awk '/^#0/ { if (started && !reached) lost++; started = 1; reached = 0 }
            /^#.*[ ]main \(/ { reached = 1 } /^#0.* main \(/ { exit } END { print lost + 0 }' <<<"$output")" 0
        contains "$output" leave_stub
    done
}

# bats test_tags=native
@test "valgrind finds nothing to say" {
    need valgrind
    demo_program -g
    both gcc -g main.c libdemo.a
    WRAP_OUT=run run valgrind -q --error-exitcode=9 ./wrapped
    equal "$status $output" "0 5"
    counted one=1 two=2
}

# leaving [FLAGS...]
leaving() {
    demo_library
    program "$@" <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static pthread_barrier_t inside;
static void clean(void *text) { printf("%s %d\n", (char *)text, one()); }
static long leave(long how)
{
    usleep(20000);
    pthread_barrier_wait(&inside);
    if (how == 0)
        pthread_exit((void *)5);
    for (;;)
        pause();
}
static void *work(void *how)
{
    pthread_cleanup_push(clean, "cleaned");
    apply(leave, (long)how);
    pthread_cleanup_pop(0);
    return NULL;
}
int main(void)
{
    pthread_barrier_init(&inside, NULL, 2);
    for (long how = 0; how < 2; how++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, work, (void *)how);
        pthread_barrier_wait(&inside);
        if (how)
            pthread_cancel(thread);
        pthread_join(thread, &result);
        printf("%ld\n", (long)result);
    }
}
END
    in_every_mode apply=2 one=2
    equal "$output" $'cleaned 1\n5\ncleaned 1\n-1'
    paths apply=2 one=2
    holds '.open_calls == []'
}

@test "pthread_exit and cancellation run cleanups and end the call" {
    leaving
}

@test "the same with -fexceptions, where no longjmp hides when the call ended" {
    leaving -fexceptions
    holds 'f("apply").inclusive_seconds > 0.04'
}

@test "the same in a static program" {
    leaving -fexceptions -static
}

@test "a pending cancellation does not act inside the runtime, and an asynchronous one may" {
    demo_library
    program -static-libgcc <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static int reached;
static void *pending(void *unused)
{
    pthread_cancel(pthread_self());
    reached = one();
    pthread_testcancel();
    return NULL;
}
static void *spin(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        two();
}
int main(void)
{
    int cancelled = 0;
    for (int i = 0; i < 200; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, i ? spin : pending, NULL);
        usleep(300);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        cancelled += result == PTHREAD_CANCELED;
    }
    printf("%d %d\n", reached, cancelled);
}
END
    same
    equal "$output" "1 200"
}

@test "exit inside a call keeps its status and its time" {
    demo_library
    program <<'END'
#include "demo.h"
#include <stdlib.h>
#include <unistd.h>
static long leave(long status) { usleep(50000); exit(status); }
int main(void) { apply(leave, 3); }
END
    STATUS=3 in_every_mode apply=1
    holds '.complete and f("apply").inclusive_seconds > 0.05 and .open_calls[0].path == ["apply"]'
}
