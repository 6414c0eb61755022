#!/usr/bin/env bats
# Arguments, results and registers cross the trampoline untouched.
load helper

@test "random signatures keep every argument and result, with this processor's widest vectors" {
    cc -O1 "$ROOT/tests/programs/signatures.c" -o signatures
    printf 'SCOREP_REGION_NAMES_BEGIN EXCLUDE no_such_* SCOREP_REGION_NAMES_END\n' >filter
    for seed in 1 2; do
        ./signatures $seed 60
        rm -f libdemo.a
        member generated.c -O1 "$WIDEST" -w -Wno-psabi <callee.c
        gcc -O1 -fno-inline "$WIDEST" -w -Wno-psabi -c caller.c
        both gcc caller.o libdemo.a
        # With a filter, the slow path goes into libc's vector code.
        WRAP_FILTER=filter in_every_mode f{0..59}=2
        equal "$output" "all as sent"
        WRAP_ARGS='*:1,1d,8f,*2s,*3l,7,64' in_every_mode f{0..59}=2
    done
}

# bats test_tags=x86_64
@test "hand-written code may pass and keep values in every register" {
    member registers.S <<'END'
    .globl add_to_all
    .type add_to_all, @function
add_to_all:
    .irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    lea 1(%\r), %\r
    .endr
    ret
    .section .note.GNU-stack, "", @progbits
END
    cat >drive.S <<'END'
    .globl drive
drive:
    .irp r, rbx, rbp, r12, r13, r14, r15, rdi
    push %\r
    .endr
    .set n, 0
    .irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    mov $0x1111111111111100 + n, %\r
    .set n, n + 2
    .endr
    call add_to_all
    .set n, 0
    .irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    mov %\r, seen + n(%rip)
    .set n, n + 8
    .endr
    .irp r, rdi, r15, r14, r13, r12, rbp, rbx
    pop %\r
    .endr
    ret
    .section .note.GNU-stack, "", @progbits
END
    cat >main.c <<'END'
#include <stdio.h>
long seen[15];
void drive(void);
int main(void)
{
    for (int round = 0; round < 3; round++) {
        drive();
        for (int i = 0; i < 15; i++)
            printf("%lx\n", seen[i]);
    }
}
END
    both gcc main.c drive.S libdemo.a
    in_every_mode add_to_all=3
    equal "${lines[10]}" 1111111111111115
}

# bats test_tags=x86_64
@test "hand-written code may fall through, keep data in text, and do without types and sizes" {
    member hand.S <<'END'
    .globl first, second, untyped, table
    .type first, @function
    .type second, @function
first:
    add $10, %edi
second:
    lea table(%rip), %rax
    mov (%rax), %eax
    add %edi, %eax
    ret
untyped:
    mov $7, %eax
    ret
table:
    .long 1000
    .section .note.GNU-stack, "", @progbits
END
    program <<'END'
#include <stdio.h>
int first(int), second(int), untyped(void);
extern const int table;
int main(void) { printf("%d %d %d %d\n", first(1), second(1), untyped(), table); }
END
    in_every_mode first=1 second=1
    equal "$output" "1011 1001 7 1000"
}

# bats test_tags=x86_64
@test "the static chain arrives" {
    member chain.S <<'END'
    .globl chain
    .type chain, @function
chain:
    mov (%r10), %rax
    ret
    .section .note.GNU-stack, "", @progbits
END
    program <<'END'
#include <stdio.h>
long chain(void);
long (*volatile pointer)(void) = chain;
int main(void)
{
    for (long i = 40; i < 43; i++)
        printf("%ld\n", __builtin_call_with_static_chain(pointer(), &i));
}
END
    in_every_mode chain=3
    equal "${lines[2]}" 42
}

@test "errno and the floating-point environment pass both ways, even when recording fails" {
    member state.c <<'END'
#include <errno.h>
#include <fenv.h>
int look(void)
{
    int seen = errno * 100000 + fegetround() + fetestexcept(FE_ALL_EXCEPT);
    errno = 77;
    feraiseexcept(FE_OVERFLOW);
    return seen;
}
END
    program -lm <<'END'
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
int look(void);
int main(void)
{
    printf("%d\n", errno);
    for (volatile int i = 0; i < 3; i++) {
        fesetround(FE_UPWARD);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_UNDERFLOW);
        errno = 33;
        int seen = look(), error = errno;
        printf("%d %d %d %d\n", seen, error, fetestexcept(FE_ALL_EXCEPT), fegetexcept());
    }
}
END
    in_every_mode look=3
    equal "$(WRAP_OUT=/proc/none "${LAUNCH[@]}" ./wrapped 2>/dev/null)" "$output"
}

@test "Fortran's hidden lengths and character results arrive, and module names are demangled" {
    need gfortran
    MEMBER_CC=gfortran member text.f90 <<'END'
module text_tools
contains
  function joined(a, n, b, c, d, e, f, g) result(r)
    character(*) :: a, b, c, d, e, f, g
    character(len(a) + len(g)) :: r
    print *, n, len(a), len(b), len(c), len(d), len(e), len(f), len(g)
    r = a // g
  end function
end module
END
    cat >main.f90 <<'END'
use text_tools
character(20) :: r
r = joined('a', 5, 'bb', 'ccc', 'dddd', 'eeeee', 'ffffff', 'ggggggg')
print *, r
end
END
    gfortran main.f90 libdemo.a -o plain
    wrapfc --wrap=demo main.f90 libdemo.a -o wrapped
    in_every_mode __text_tools_MOD_joined=1
    equal "$(report '.functions[0].name')" text_tools::joined
}

@test "a chain of tail calls nests, and a million of them need no stack" {
    member ping.c <<<'long pong(long); long ping(long n) { return n ? pong(n - 1) : 42; }'
    member pong.c <<<'long ping(long); long pong(long n) { return n ? ping(n - 1) : 43; }'
    cat >main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
long ping(long), pong(long);
int main(int count, char **words) { printf("%ld\n", ping(atol(words[1]))); printf("%ld\n", pong(0)); }
END
    both --wrap-scope=all gcc -O2 main.c libdemo.a
    same 1
    paths ping=1 ping/pong=1 pong=1
    holds '.open_calls == [] and .notes == []'
    ulimit -s 256
    same 1000000
    counted ping=500001 pong=500001
}

@test "vector arguments survive new threads, growing tables and a storm of signals" {
    cat >vector.h <<<'typedef double Vector __attribute__((vector_size(64))); Vector twice(Vector, Vector);'
    member twice.c "$WIDEST" -Wno-psabi <<'END'
#include "vector.h"
Vector twice(Vector a, Vector b) { return a + a + b; }
END
    cat >sites.c <<'END'
#include "vector.h"
#define TEN(x) x x x x x x x x x x
Vector many_sites(Vector v) { TEN(TEN(TEN(v = twice(v, -v) + 1;))) return v; }
END
    cat >main.c <<'END'
#include "vector.h"
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
Vector many_sites(Vector);
static _Atomic long handled;
static void handle(int number) { handled += (long)twice((Vector){1}, (Vector){-1})[0]; }
static void *work(void *wrong)
{
    Vector v = many_sites((Vector){0, 1, 2, 3, 4, 5, 6, 7});
    for (int i = 0; i < 8; i++)
        *(_Atomic int *)wrong += v[i] != 1000 + i;
    return NULL;
}
int main(void)
{
    _Atomic int wrong = 0;
    signal(SIGALRM, handle);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, &wrong);
        pthread_join(thread, NULL);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%d wrong\n", wrong);
    fprintf(fopen("handled", "w"), "%ld", handled);
}
END
    # Call sites in a shared object make the slow path ask the loader.
    gcc -O1 "$WIDEST" -Wno-psabi -shared -fPIC sites.c -o libsites.so
    both gcc -O2 "$WIDEST" -Wno-psabi -pthread main.c ./libsites.so libdemo.a
    same
    equal "$output" "0 wrong"
    counted "twice=$((20000 + $(cat handled)))"
}

# bats test_tags=x86_64
@test "functions that preserve no register, and call each other by musttail, keep their arguments" {
    cat >demo.h <<<'[[gnu::preserve_none]] long even(long, long, long, long, long, long), odd(long, long, long, long, long, long);'
    gcc -Werror -fsyntax-only demo.h || plain_fails
    for pair in even:odd odd:even; do
        member "${pair%:*}.c" -include demo.h <<END
[[gnu::preserve_none]] long ${pair%:*}(long n, long a, long b, long c, long d, long e)
{
    if (!n)
        return a + 2 * b + 3 * c + 4 * d + 5 * e;
    [[gnu::musttail]] return ${pair#*:}(n - 1, b, c, d, e, a + n);
}
END
    done
    cat >main.c <<<'int printf(const char *, ...); int main() { printf("%ld\n", even(200000, 1, 2, 3, 4, 5)); }'
    both --wrap-scope=all gcc -O2 -include demo.h main.c libdemo.a
    in_every_mode even=100001 odd=100000
}
