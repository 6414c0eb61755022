#!/usr/bin/env bats
# --wrap-source: the program's own functions.
load helper

callback_program() {
    demo_library
    cat >main.c <<'END'
#include "demo.h"
#include <stdio.h>
#include <unistd.h>
static long nap(long x) { usleep(20000); return x + one(); }
static inline __attribute__((always_inline)) long twice(long x) { return apply(nap, x) + apply(nap, x); }
__attribute__((noinline)) long step(long x)
{
    return twice(x) + 1;
}
int main(void) { return printf("%ld\n", step(1) + step(2)) < 0; }
END
}

@test "a callback's time is the program's, and no longer the library's" {
    callback_program
    both --wrap-source gcc -O2 -g main.c libdemo.a
    in_every_mode main=1 step=2 twice=2 apply=4 nap=4 one=4
    paths main=1 main/step=2 main/step/twice=2 main/step/twice/apply=4 main/step/twice/apply/nap=4 main/step/twice/apply/nap/one=4
    holds 'f("nap").exclusive_seconds > 0.08 and f("apply").exclusive_seconds < 0.01 and .program_seconds > 0.08 and .notes == []'
    equal "$(wrapprof tree --format=json run | jq -c '[.nodes[] | select(.symbol == "twice") | .caller, .line]')" '["step",8]'
    WRAP_MODE=trace same
    read_back chrome agrees
}

@test "clang measures what is left after inlining, and steps that only compile or assemble work" {
    need clang
    callback_program
    clang -O2 main.c libdemo.a -o plain
    echo '.section .note.GNU-stack, "", %progbits' >empty.s
    export WRAP=demo WRAP_SOURCE=1
    wrapcc clang -Werror -O2 -c main.c
    wrapcc clang -Werror -c empty.s
    wrapcc clang -Werror main.o empty.o libdemo.a -o wrapped
    same
    paths main=1 main/step=2 main/step/apply=4 main/step/apply/nap=4 main/step/apply/nap/one=4
}

@test "it needs no library, and works static, in shared objects and stripped" {
    echo 'int part(int x) { return x + 1; }' >part.c
    echo 'int part(int); int main(void) { return part(part(0)) - 2; }' >main.c
    gcc main.c part.c -o plain
    wrapcc --wrap-source gcc -static main.c part.c -o wrapped
    same
    paths main=1 main/part=2
    wrapcc --wrap-source gcc -shared -fPIC part.c -o libpart.so
    wrapcc --wrap-source gcc main.c ./libpart.so -o wrapped
    same
    paths main=1 main/part=2
    strip wrapped
    same
    [[ $(report '[.functions[].symbol] | sort | join(" ")') =~ ^part\ program\+0x[0-9a-f]+$ ]]
    gcc -finstrument-functions -shared -fPIC part.c -o libpart.so
    wrapcc --wrap-source gcc main.c ./libpart.so -o wrapped
    same
    counted main=1
}

@test "filters apply when it is linked and when it runs" {
    callback_program
    both --wrap-source --wrap-exclude=twice gcc -O2 main.c libdemo.a
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE nap SCOREP_REGION_NAMES_END' >filter
    WRAP_FILTER=filter same
    paths main=1 main/step=2 main/step/apply=4 main/step/apply/one=4
}

@test "after longjmp, from inlined functions too, the tree is right and stays small" {
    demo_library
    cat >main.c <<'END'
#include "demo.h"
#include <setjmp.h>
static jmp_buf back;
__attribute__((noinline)) long leap(long x) { longjmp(back, 1); }
static inline __attribute__((always_inline)) void inner(void) { apply(leap, 0); }
__attribute__((noinline)) void outer(void) { inner(); }
int main(void)
{
    for (volatile int i = 0; i < 100000; i++)
        if (!setjmp(back))
            outer();
    for (volatile int i = 0; i < 100000; i++)
        if (!setjmp(back))
            inner();
    return 0;
}
END
    both --wrap-source gcc -O2 main.c libdemo.a
    same
    paths main=1 main/outer{,/inner{,/apply{,/leap}}}=100000 main/inner{,/apply{,/leap}}=100000
    holds '.open_calls == [] and all(.notes[]; contains("deeper") | not)'
}

@test "C++: names, exceptions, regions that outlive a function, and no standard headers" {
    need g++ clang++
    demo_library -fexceptions
    cat >main.cc <<'END'
extern "C" {
#include "demo.h"
}
#include <vector>
#include <wrap.h>
#define KEPT __attribute__((noinline))
namespace grid {
KEPT long fail(long x) { std::vector<long> cells(9, x); throw cells.at(3); }
KEPT void open() { wrap_begin("phase"); }
KEPT int after() { WrapRegion block("block"); return one(); }
}
int main()
{
    try { apply(grid::fail, 2); } catch (long) {}
    grid::open();
    grid::after();
    wrap_end("phase");
    return two() - 2;
}
END
    for compiler in g++ clang++; do
        both --wrap-source $compiler -O2 -I"$BUILD/include" main.cc libdemo.a
        same
        phase=main/_ZN4grid4openEv/phase
        paths main{,/apply{,/_ZN4grid4failEl},/two,/_ZN4grid4openEv}=1 $phase{,/_ZN4grid5afterEv{,/block{,/one}}}=1
        holds 'f("_ZN4grid4failEl").name == "grid::fail(long)"'
    done
    both --wrap-source --wrap-exclude='grid::*' g++ -O2 -I"$BUILD/include" main.cc libdemo.a
    same
    counted main=1 apply=1 phase=1 block=1 one=1 two=1
}

# bats test_tags=native,kernel
@test "recursion, threads, signals and fork keep exact counts" {
    cat >main.c <<'END'
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
void handle(int number) { fib(1); }
void *work(void *unused) { raise(SIGUSR1); return (void *)fib(20); }
int main(void)
{
    pthread_t threads[4];
    signal(SIGUSR1, handle);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return fork() ? wait(NULL) < 0 : fib(0);
}
END
    gcc -O3 -pthread main.c -o plain
    wrapcc --wrap-source gcc -O3 -pthread main.c -o wrapped
    in_every_mode main=1 work=4 handle=4 fib=$((4 * 21891 + 5))
    holds '.notes == [] and .open_calls == []'
}

@test "Fortran, with OpenMP" {
    need gfortran
    cat >main.f90 <<'END'
module physics
contains
  integer function force(i)
    force = 2 * i
  end function
end module
program sums
  use physics
  n = 0
  !$omp parallel do reduction(+:n) num_threads(2)
  do i = 1, 100
    n = n + force(i)
  end do
  print *, n
end program
END
    both --wrap=openmp --wrap-source gfortran -fopenmp main.f90
    same
    holds 'f("__physics_MOD_force") | .calls == 100 and .name == "physics::force"'
}

@test "a copy of a function counts as the function, and an OpenMP body, as clang 19 names it, does not" {
    cat >main.c <<'END'
static void copy(void) __asm__("work.llvm.7"), body(void) __asm__("work.omp_outlined");
static void copy(void) {}
static void body(void) {}
void work(void) { body(), body(); }
int main(void) { work(), copy(); }
END
    gcc main.c -o plain
    wrapcc --wrap-source gcc main.c -o wrapped
    same
    counted main=1 work=2 work.omp_outlined=2
}

@test "wraprun refuses it" {
    refuses 2 "wraprun: --wrap-source: it changes how the program is compiled; give it to wrapcc" wraprun --wrap=m --wrap-source true
}
