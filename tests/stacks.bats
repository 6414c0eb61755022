#!/usr/bin/env bats
# longjmp, coroutines, garbage collectors, signals and deep recursion.
load helper

@test "a million longjmps take bounded memory and leave the tree right" {
    local jumps=1000000
    [ -z "${TEST_EMULATED:-}" ] || jumps=100000 # still more than a thread has frames
    demo_library
    program -DJUMPS=$jumps <<'END'
#include "demo.h"
#include <setjmp.h>
#include <stdio.h>
#include <sys/resource.h>
static jmp_buf back;
static long jump(long x) { _longjmp(back, 1); }
static long inner(long x) { return apply(jump, x) + 1; }
static long peak(void) { struct rusage usage; getrusage(RUSAGE_SELF, &usage); return usage.ru_maxrss; }
__attribute__((noinline)) static int deeper(void) { volatile char pad[4000] = {0}; return two() + pad[0]; }
int main(void)
{
    long before = peak();
    for (volatile long i = 0; i < JUMPS; i++)
        if (!_setjmp(back))
            apply(inner, i);
    printf("%d %d\n", deeper(), peak() - before < 2048);
}
END
    in_every_mode apply=$((2 * jumps)) two=1
    equal "$output" "2 1"
    paths apply=$jumps apply/apply=$jumps two=1
    holds '.open_calls == [] and (.notes[0] | contains("longjmp"))'
}

@test "a longjmp within a call leaves the outer call open and timed" {
    demo_library
    member hop.c <<<'long hop(long (*f)(long)) { return f(0) + 1; }'
    program <<'END'
#include "demo.h"
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>
long hop(long (*)(long));
static jmp_buf back;
static long jump(long x) { longjmp(back, 1); }
static long guarded(long x) { if (!setjmp(back)) hop(jump); usleep(50000); return x ? one() + 1 : 0; }
int main(void) { printf("%ld\n", apply(guarded, 0) + apply(guarded, 1)); }
END
    in_every_mode apply=2 hop=2 one=1
    paths apply=2 apply/hop=2 apply/one=1
    holds 'f("apply").exclusive_seconds > 0.1 and f("hop").inclusive_seconds < 0.05'
}

@test "coroutines yield inside a call, resume in other threads, and are freed while suspended" {
    demo_library
    program <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
enum { COUNT = 8, STACK = 65536 };
static ucontext_t coroutines[COUNT], home;
static long sum;
static long yield(long i) { swapcontext(&coroutines[i], &home); return i; }
static void body(int i) { for (;;) { long got = apply(yield, i); sum += got * one(); } }
static void *resume_all(void *backwards)
{
    for (int i = 0; i < COUNT; i++)
        swapcontext(&home, &coroutines[backwards ? COUNT - 1 - i : i]);
    return NULL;
}
int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){mmap(0, STACK, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, STACK};
        makecontext(&coroutines[i], (void (*)(void))body, 1, i);
    }
    for (long round = 0; round < 50; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, resume_all, (void *)(round & 1));
        pthread_join(thread, NULL);
        resume_all((void *)(round & 2));
    }
    for (int i = 0; i < COUNT - 1; i++)
        munmap(coroutines[i].uc_stack.ss_sp, STACK);
    swapcontext(&home, &coroutines[COUNT - 1]);
    munmap(coroutines[COUNT - 1].uc_stack.ss_sp, STACK);
    printf("%ld %d\n", sum, two());
}
END
    in_every_mode apply=801 one=793 two=1
    equal "$(wrapprof tree --format=json run | jq '.nodes[] | select(.symbol == "two") | .depth')" 1
}

@test "coroutines may share one stack by copying it" {
    demo_library
    member other.c <<<'long other(long (*f)(long), long x) { return f(x) + 1000; }'
    program <<'END'
#include "demo.h"
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
long other(long (*)(long), long);
enum { COUNT = 4 };
static char stack[32768], saved[COUNT][sizeof stack];
static ucontext_t coroutines[COUNT], home;
static long yield(long i) { swapcontext(&coroutines[i], &home); return i; }
static void body(int i)
{
    for (long n = 0;; n++)
        if (i % 2)
            printf("odd %d %ld %ld\n", i, n, apply(yield, i));
        else
            printf("even %d %ld %ld\n", i, n, other(yield, i));
}
int main(void)
{
    for (int turn = 0; turn < 10 * COUNT; turn++) {
        int i = turn % COUNT;
        memcpy(stack, saved[i], sizeof stack);
        if (turn < COUNT) {
            getcontext(&coroutines[i]);
            coroutines[i].uc_stack = (stack_t){stack, 0, sizeof stack};
            makecontext(&coroutines[i], (void (*)(void))body, 1, i);
        }
        swapcontext(&home, &coroutines[i]);
        memcpy(saved[i], stack, sizeof stack);
    }
}
END
    in_every_mode apply=20 other=20
    equal "${#lines[@]}" 36
}

# bats test_tags=x86_64
@test "a wrapped function may return twice" {
    member twice.S <<'END'
    .globl mark, back_to
    .type mark, @function
    .type back_to, @function
mark:
    pop %rcx
    mov %rcx, (%rdi)
    mov %rsp, 8(%rdi)
    xor %eax, %eax
    jmp *%rcx
back_to:
    mov 8(%rdi), %rsp
    mov $1, %eax
    jmp *(%rdi)
    .section .note.GNU-stack, "", @progbits
END
    program -O0 -fomit-frame-pointer <<'END'
#include <stdio.h>
__attribute__((returns_twice)) int mark(long *);
void back_to(long *);
static long place[2];
int main(void) { if (!mark(place)) { puts("first"); back_to(place); } puts("second"); }
END
    in_every_mode mark=1 back_to=1
    equal "$output" $'first\nsecond'
}

# bats test_tags=x86_64
@test "a conservative collector sees a pointer that only a saved register holds" {
    need libgc.so
    demo_library
    program -lgc <<'END'
#include "demo.h"
#include <gc.h>
#include <stdio.h>
static int freed;
static void finalize(void *object, void *unused) { freed++; }
static long collect(long x) { for (int i = 0; i < 3; i++) GC_gcollect(); return GC_invoke_finalizers(); }
__attribute__((noinline)) static GC_word make(void)
{
    long *object = GC_MALLOC(64);
    GC_REGISTER_FINALIZER(object, finalize, 0, 0, 0);
    return ~(GC_word)object;
}
__attribute__((noinline)) static void wipe(void) { volatile char junk[32768] = {0}; (void)junk; }
int main(void)
{
    GC_INIT();
    for (volatile int i = 0; i < 5; i++) {
        GC_word hidden = make();
        wipe();
        register GC_word object __asm__("rbx") = ~hidden;
        __asm__ volatile("" : "+r"(object));
        apply(collect, 0);
        __asm__ volatile("" : "+r"(object));
        printf("%d\n", freed <= i);
    }
}
END
    in_every_mode apply=5
    equal "${lines[*]}" "1 1 1 1 1"
}

# bats test_tags=x86_64
@test "a signal handler may call in at every instruction, on its own stack or not" {
    demo_library
    member forward.c <<<'long forward(int (*f)(void)) { return f(); }'
    crowd
    program -fno-omit-frame-pointer crowd.c <<'END'
#include "demo.h"
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
long forward(int (*)(void)), crowd(void);
static long steps, wrong, lost;
static void *outermost;
static void handle(int number)
{
    void *frames[32];
    int count = backtrace(frames, 32);
    lost += outermost && frames[count - 1] != outermost;
    outermost = frames[count - 1];
    steps++;
    wrong += one() != 1;
}
static long inner(long x) { return x + forward(two); }
int main(void)
{
    char own_stack[65536];
    long sum = 0;
    steps = crowd();
    handle(0);
    for (int round = 0; round < 6; round++) {
        sigaltstack(&(stack_t){round % 3 == 1 ? own_stack : malloc(65536), 0, 65536}, NULL);
        sigaction(SIGTRAP, &(struct sigaction){.sa_handler = handle, .sa_flags = round % 3 ? SA_ONSTACK : 0}, NULL);
        __asm__ volatile("pushf; orq $0x100, (%%rsp); popf" ::: "memory");
        sum += apply(inner, round);
        __asm__ volatile("pushf; andq $~0x100, (%%rsp); popf" ::: "memory");
    }
    printf("%ld %ld %ld\n", sum, wrong, lost);
    fprintf(fopen("steps", "w"), "%ld", steps);
}
END
    for mode in profile trace light count; do
        WRAP_MODE=$mode same
        equal "$output" "33 0 0"
        [ "$(cat steps)" -gt 500 ]
        counted apply=6 forward=6 two=6 "one=$(cat steps)"
        CROWDED=1 WRAP_MODE=$mode same
        counted apply=6 forward=6 two=6 "one=$(cat steps)"
    done
}

# bats test_tags=x86_64
@test "a signal handler that calls in at any one instruction takes no time from the next call" {
    member doze.c <<'END'
int usleep(int);
int one(void) { return 1; }
int nap(int step) { return usleep(500) + step; }
void doze(void) { long call = 35; __asm__ volatile("syscall" : "+a"(call) : "D"((long[]){0, 1000000}), "S"(0) : "rcx", "r11", "memory"); }
END
    crowd
    program crowd.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int one(void), nap(int);
long crowd(void);
void doze(void);
static volatile int left;
static void handle(int number) { if (!left--) one(); }
int main(void)
{
    crowd();
    signal(SIGTRAP, handle);
    for (int step = -1; step < 600; nap(step++)) {
        usleep(1000);
        left = step;
        __asm__ volatile("pushf; orq $0x100, (%%rsp); popf" ::: "memory");
        doze();
        __asm__ volatile("pushf; andq $~0x100, (%%rsp); popf" ::: "memory");
    }
    printf("%d\n", left >= 0);
}
END
    WRAP_MODE=trace same
    equal "$output" 1
    holds '.program_seconds + .libraries[0].exclusive_seconds <= .wall_seconds * 1.0001'
    wrapprof export run --format=chrome -o trace.json
    jq -e '[.traceEvents[] | select(.name == "nap").dur] | length == 601 and min >= 495' trace.json
    CROWDED=1 same
    lacks "$(wrapprof run)" longjmp
}

@test "timer signals that call in, or jump out, leave the times adding up" {
    demo_library
    program <<'END'
#include "demo.h"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
static sigjmp_buf back;
static volatile int ticks;
static void handle(int number) { one(); if (++ticks % 2 == 0) siglongjmp(back, 1); }
static long inner(long x) { return two() + x; }
int main(void)
{
    signal(SIGALRM, handle);
    if (!sigsetjmp(back, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (ticks < 2000)
        apply(inner, 0);
    signal(SIGALRM, SIG_IGN);
    fprintf(fopen("ticks", "w"), "%d", ticks);
}
END
    same
    holds "f(\"one\").calls == $(cat ticks) and .open_calls == []"
    holds '(.program_seconds + .libraries[0].exclusive_seconds) / .wall_seconds | . > 0.9 and . < 1.001'
    [ "$(wrapprof tree --format=json run | jq '[.nodes[].depth] | max')" -le 3 ]
}

recursing_program() {
    demo_library
    program <<'END'
#include "demo.h"
#include <stdio.h>
#include <stdlib.h>
static long descend(long depth) { return depth ? apply(descend, depth - 1) : one(); }
int main(int count, char **words) { printf("%ld\n", descend(atol(words[1]))); printf("%d\n", two()); }
END
}

@test "recursion 50,000 deep is timed in full, in a small tree" {
    recursing_program
    same 50000
    paths apply=1 apply/apply=49999 apply/one=1 two=1
    holds '.notes == [] and f("apply").inclusive_seconds <= .wall_seconds'
}

@test "past the depth limit counts stay exact, and the report says what it folded" {
    recursing_program
    same 100000
    paths apply=1 apply/apply=99999 apply/one=1 two=1
    contains "$(wrapprof run)" "deeper than 65536"
}

@test "past the limit of call paths counts stay exact, and the report says what it folded" {
    for i in {0..9}; do
        echo "long f$i(long (*next)(long), long used) { return next(used | 1 << $i) + 1; }"
    done | member many.c
    program <<'END'
#include <stdio.h>
typedef long Function(long (*)(long), long);
Function f0, f1, f2, f3, f4, f5, f6, f7, f8, f9;
static Function *volatile all[] = {f0, f1, f2, f3, f4, f5, f6, f7, f8, f9};
static long explore(long used)
{
    long calls = 0;
    for (int i = 0; i < 10 && __builtin_popcountl(used) < 7; i++)
        if (!(used >> i & 1))
            calls += all[i](explore, used);
    return calls;
}
int main(void) { printf("%ld\n", explore(0)); }
END
    same
    equal "$output" 792100
    counted f{0..9}=79210
    contains "$(wrapprof run)" "Past 262144 call paths"
}

# bats test_tags=x86_64
@test "past the limit of call sites counts stay exact, and the report says what it folded" {
    demo_library
    cat >sites.S <<'END'
    .globl main
main:
    push %rax
    .rept 33000
    call one
    .endr
    pop %rax
    xor %eax, %eax
    ret
    .section .note.GNU-stack, "", @progbits
END
    both gcc sites.S libdemo.a
    in_every_mode one=33000
    contains "$(wrapprof run)" "Past the limit of timed call sites"
}
