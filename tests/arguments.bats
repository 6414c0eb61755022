#!/usr/bin/env bats
# WRAP_ARGS.
load helper

# split SYMBOL: its rows, as a sorted array of values and calls.
split() {
    wrapprof --format=json run | jq -c --arg s "$1" '[.functions[] | select(.symbol == $s) | .by_arguments[]? | [.values, .calls]]
        | sort | (.. | numbers) += 0' # or newer releases of jq keep 2.0 apart from 2
}

mixed_program() {
    member mixed.c "$@" <<'END'
double mixed(int a, double x, long b, const char *s, float y, int c, int d, const int *e, int f, const double *g, char h)
{
    return a + x + b + *s + y + c + d + *e + f + *g + h;
}
END
    cat >main.c <<'END'
#include <stdio.h>
double mixed(int, double, long, const char *, float, int, int, const int *, int, const double *, char);
int main(void)
{
    double sum = 0;
    for (volatile int i = 0; i < 6; i++) {
        const int odd = i % 2;
        const double half = odd / 2.0;
        sum += mixed(-odd, 1.5 + odd, 1L << 40, odd ? "odd" : "even", 0.1f, 4, 5, &odd, 7 + odd, &half, 'N');
    }
    return printf("%.17g\n", sum) < 0;
}
END
}

@test "every type, in registers, on the stack and behind pointers, in every mode" {
    mixed_program
    both gcc -O2 main.c libdemo.a
    for mode in profile light count trace; do
        WRAP_MODE=$mode WRAP_ARGS='mixed:1,1d,2l,3s,2f,*6,7,*8d' same
        equal "$(split mixed)" '[[[-1,2.5,1099511627776,"odd",0.1,1,8,0.5],3],[[0,1.5,1099511627776,"even",0.1,0,7,0],3]]'
        counted mixed=6
    done
    wrapprof export run --format=chrome -o trace.json
    equal "$(jq -c '[.traceEvents[] | select(.ph == "X") | .args["3s"]]' trace.json)" '["even","odd","even","odd","even","odd"]'
    WRAP_ARGS='mix*:letter=9c,4,5' same
    [[ $(wrapprof run) =~ mixed\ by\ arguments.*letter=N\ 4=4\ 5=5\ +6\  ]]
    contains "$(wrapprof --format=csv --by=arguments run)" "demo,mixed,mixed,letter=N 4=4 5=5,6,"
    wrapprof merge run -o merged
    equal "$(wrapprof --format=json merged | jq -c '.functions[0].by_arguments[0] | [.labels, .values]')" '[["letter","4","5"],["N",4,5]]'
}

@test "the same for a shared library, under wraprun" {
    mixed_program -fPIC
    gcc -shared mixed.o -o libdemo.so
    gcc -O2 main.c -L. -ldemo -Wl,-rpath,"$PWD" -o plain
    WRAP_ARGS='mixed:3s,7' same_under_wraprun --wrap=demo
    equal "$(split mixed)" '[[["even",7],3],[["odd",8],3]]'
}

@test "with debug information, parameters go by their names and types, by every way in" {
    need clang
    expected='[[[-1,2.5,1099511627776,"odd",0.1,1,0.5,"N"],3],[[0,1.5,1099511627776,"even",0.1,0,0,"N"],3]]'
    export WRAP_ARGS='mixed:a,x,b,text=s,y,*e,*g,h'
    for compiler in gcc clang; do
        rm -f libdemo.a
        MEMBER_CC=$compiler mixed_program -g -fPIC
        both gcc -O2 main.c libdemo.a
        same
        equal "$(split mixed)" "$expected"
    done
    equal "$(report '.functions[0].by_arguments[0].labels | join(" ")')" "a x b text y *e *g h"
    wrapgen rewrite libdemo.a -o libsite.a
    gcc -O2 main.c libsite.a -o wrapped
    same
    equal "$(split mixed)" "$expected"
    gcc -shared mixed.o -o libdemo.so
    objcopy --only-keep-debug libdemo.so libdemo.debug
    objcopy --strip-all --add-gnu-debuglink=libdemo.debug libdemo.so
    both gcc -O2 main.c -L. -ldemo -Wl,-rpath,"$PWD"
    same
    equal "$(split mixed)" "$expected"
    same_under_wraprun "--wrap=${TEST_EMULATED:+./lib}demo${TEST_EMULATED:+.so}" # it cannot ask qemu what is loaded
    equal "$(split mixed)" "$expected"
}

@test "a name whose place is not certain is left out, with a line that says so" {
    member shapes.c -g <<'END'
typedef struct { long cells[4]; } Big;
Big grow(unsigned n, short step, _Bool twice, Big from, int after) { from.cells[0] += n + step + twice + after; return from; }
END
    member bare.c <<<'int bare(int n) { return n; }'
    program <<'END'
typedef struct { long cells[4]; } Big;
Big grow(unsigned, short, _Bool, Big, int); int bare(int);
int main(void) { return grow(4000000000U, -3, 1, (Big){{0}}, 9).cells[1] + bare(0); }
END
    WRAP_ARGS='grow:n,step,twice,after bare:n' WRAP_OUT=run run "${LAUNCH[@]}" ./wrapped
    equal "$(sort <<<"$output")" "wrap: WRAP_ARGS: 'after' is left out: grow has no such parameter whose place is known; \`wrapgen scan\` lists them
wrap: WRAP_ARGS: 'n' is left out: bare had no debug information at hand; give the parameter's number"
    equal "$(split grow)" '[[[4000000000,-3,1],1]]'
    counted grow=1 bare=1
}

@test "Fortran's parameters go by their names, by reference or by value" {
    need gfortran
    cat >main.f90 <<'END'
interface
  subroutine scale(t, n, by, x, k)
    character t; integer n; double precision by, x(*); integer, value :: k
  end
end interface
double precision x(9); x = 1; call scale('T', 9, 2d0, x, 5); print *, x(9)
end
END
    for level in -O0 -O2; do
        rm -f libdemo.a
        MEMBER_CC=gfortran member scale.f90 -g $level <<'END'
subroutine scale(trans, n, alpha, x, k)
  character trans; integer n; double precision alpha, x(*); integer, value :: k
  if (trans == 'T') x(1:n) = alpha * x(1:n) + k
end
END
        both gfortran main.f90 libdemo.a
        WRAP_ARGS=scale_:trans,n,alpha,k same
        equal "$(split scale_)" '[[["T",9,2,5],1]]'
    done
}

@test "a row's time includes the calls under it, and the tree is as without the split" {
    member outer.c <<<'int outer(int n, void (*f)(int)) { f(n); return n; }'
    member nap.c <<<'int usleep(int); void nap(int n) { usleep(n * 1000); }'
    program <<'END'
int outer(int, void (*)(int)); void nap(int);
static void again(int n) { if (n) outer(n - 1, again); }
int main(void) { for (volatile int i = 0; i < 4; i++) outer(i % 2 * 100, nap); return outer(2, again) - 2; }
END
    shape() { wrapprof tree --format=json --sort=name run | jq -c '[.nodes[] | [.symbol, .depth, .line, .calls]] | sort'; }
    same
    whole=$(shape)
    WRAP_ARGS=outer:1 same
    equal "$(shape)" "$whole"
    equal "$(split outer)" '[[[0],3],[[1],1],[[2],1],[[100],2]]'
    holds 'f("outer") | (.by_arguments[0] | .values == [100] and .inclusive_seconds >= 0.2 and .exclusive_seconds < 0.1)
        and (([.by_arguments[].inclusive_seconds] | add) - .inclusive_seconds | fabs) < 1e-6'
}

@test "a bad pointer is a value like another, and a string may end at a guard page" {
    member look.c <<<'int look(const void *p) { return !p; }'
    program <<'END'
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
int look(const void *);
int main(void)
{
    char *page = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + 4096, 4096, PROT_NONE);
    memset(page, 'x', 4096);
    errno = 0;
    look(0), look((void *)-1), look((void *)1), look(page + 4096), look(page + 4094), look(page);
    look(strcpy(page + 4093, "\033\xff"));
    return errno;
}
END
    WRAP_ARGS='look:1s' same
    equal "$(report '[.functions[0].by_arguments[] | [(.values[0] | length), .calls]] | sort | map(.[1]) | @csv')" 5,1,1
    holds 'any(f("look").by_arguments[]; .values == ["x" * 63])'
    lacks "$(wrapprof run)" $'\033'
    WRAP_ARGS='look:*1l,64' same
    holds '[f("look").by_arguments[] | select(.values[0] == null) | .calls] | add == 6'
    with_reading=$(report .overhead_seconds)
    same
    holds ".overhead_seconds * 2 < $with_reading"
}

@test "values are bounded and the rest summed, with threads, signals and a fork" {
    member take.c <<<'int take(int n) { return n; }'
    program <<'END'
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
int take(int);
static void on_tick(int number) { take(-number); }
static void *work(void *unused) { for (volatile int i = 0; i < 1000000; i++) take(i % 1000); return unused; }
int main(void)
{
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    work(0);
    pthread_join(thread, 0);
    signal(SIGALRM, SIG_IGN);
    return fork() ? wait(0) < 0 : work(0) != 0;
}
END
    for mode in profile count; do
        WRAP_MODE=$mode WRAP_ARGS=take:1 same
        holds 'f("take").by_arguments | map(select(.values != [-14])) | length == 257
            and all(.calls == (if .values then 3000 else 3000 * 744 end))'
    done
    contains "$(wrapprof run)" "(other values)"
}

@test "WRAP_ARGS as people type it, and mistakes" {
    demo_program
    both gcc -O2 main.c libdemo.a
    for text in 'one:1 two:2' 'one:1,two:2' $' one:1;\ttwo:2;\r\n' 'two:1, one:1, two:2' 'auto,t?o:2'; do
        WRAP_ARGS=$text same
        holds 'f("two").by_arguments[0].labels == ["2"]'
    done
    while read -r text why; do
        WRAP_ARGS=$text WRAP_OUT=bad "${LAUNCH[@]}" ./wrapped >out 2>error
        equal "$(cat out)" 5
        contains "$(cat error)" "wrap: WRAP_ARGS: $why"
    done <<'END'
two 'two' is not FUNCTION:ARGUMENTS
two: 'two:' names no argument
two:0 'two:0' names no argument
two:1,2n '2n' names no argument
two:9d 'two:9d' is past the 64th
two:99999999999 'two:99999999999' is past the 64th
two:1,2,3,4,5,6,7,8,9 '9' is past the 8 arguments
END
    mkdir recipes && echo 'arguments two:1x' >recipes/demo.recipe
    WRAP_RECIPES=recipes refuses 1 "wrapgen: recipes/demo.recipe:1: 'two:1x' names no argument; write its name, or its number from 1 as in f:2, f:*3 or f:1p" wrapgen list
}

# bats test_tags=native
@test "auto takes the recipes' choices: Fortran's dgemm by its sizes" {
    need gfortran libblas.so
    cat >main.f90 <<'END'
program products
  double precision, allocatable :: a(:, :), c(:, :)
  allocate(a(64, 64), c(64, 64))
  a = 1
  do i = 1, 6
    call dgemm('N', 'T', 8 * (1 + mod(i, 2)), 4, 2, 1d0, a, 64, a, 64, 0d0, c, 64)
  end do
  print *, c(1, 1)
end program
END
    both --wrap=blas gfortran -O2 main.f90 -lblas
    WRAP_ARGS=auto same
    equal "$(split dgemm_)" '[[["N","T",8,4,2],3],[["N","T",16,4,2],3]]'
    WRAP_ARGS='dgemm_:*5 auto' same
    equal "$(split dgemm_)" '[[[2],6]]'
}

@test "C++ functions go by their names, and other threads' work stands under the right values" {
    need g++
    MEMBER_CC=g++ member grid.cc -fopenmp <<'END'
#include <unistd.h>
namespace grid { int sweep(int n) {
#pragma omp parallel num_threads(2)
    usleep(1000 * n);
    return n; } }
END
    echo 'namespace grid { int sweep(int); } int main() { for (volatile int i = 0; i < 2; i++) grid::sweep(i * 100); }' >main.cc
    both --wrap=demo,openmp g++ -O2 -fopenmp main.cc libdemo.a
    WRAP_ARGS=grid::sweep:1 same
    holds 'f("_ZN4grid5sweepEi").by_arguments[0] | .values == [100] and .calls == 1 and .inclusive_seconds >= 0.2'
}
