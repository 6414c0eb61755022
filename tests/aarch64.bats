#!/usr/bin/env bats
# What is particular to AArch64, under qemu. run.sh runs the general suites there too.
export TEST_EMULATED=${TEST_EMULATED:-1}
load helper

ASSEMBLY_END='.section .note.GNU-stack, "", %progbits'

# functions NAME...: the lines that declare them.
functions() {
    printf '.globl %s\n' "$@"
    printf '.type %s, %%function\n' "$@"
    printf '%s\n.text\n' "$ASSEMBLY_END"
}

@test "hand-written code may pass and keep values in every register but x16 and x17" {
    registers=$(echo x{0..15}, x{18..28}, x29)
    member registers.S <<END
$(functions add_to_all)
add_to_all:
    .irp r, $registers
    add \r, \r, #1
    .endr
    ret
END
    cat >drive.S <<END
$(functions drive)
drive:
    .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30
    str \r, [sp, #-16]!
    .endr
    .set n, 0
    .irp r, $registers
    ldr \r, =0x1111111111111100 + n
    .set n, n + 2
    .endr
    bl add_to_all
    adrp x16, seen
    add x16, x16, :lo12:seen
    .irp r, $registers
    str \r, [x16], #8
    .endr
    .irp r, x30, x29, x28, x27, x26, x25, x24, x23, x22, x21, x20, x19
    ldr \r, [sp], #16
    .endr
    ret
END
    cat >main.c <<<'long seen[28]; void drive(void); int main(void) { for (int i = 0; i < 3 * 28; i++) { drive(); __builtin_printf("%lx\n", seen[i % 28]); } }'
    both gcc main.c drive.S libdemo.a
    in_every_mode add_to_all=84
    equal "${lines[8]}" 1111111111111111
    WRAP_MODE=trace WRAP_ARGS='*:8,9,*1' same
    equal "$(report '.functions[0].by_arguments[0].values[0]')" $((0x1111110e))
}

@test "SVE's vectors and predicates cross the slow path, which calls libc, at any length" {
    member scale.c "$WIDEST" <<'END'
#include <arm_sve.h>
svint64_t scale(svbool_t some, svint64_t a, svint64_t b) { return svmla_m(some, a, a, b); }
END
    program "$WIDEST" <<'END'
#include <arm_sve.h>
#include <stdio.h>
svint64_t scale(svbool_t, svint64_t, svint64_t);
int main(void)
{
    svint64_t kept = svindex_s64(5, 3);
    for (volatile int i = 0; i < 2; i++)
        kept = svadd_x(svptrue_b64(), kept, scale(svwhilelt_b64(1UL, svcntd()), svindex_s64(1, 1), kept));
    printf("%ld\n", svaddv(svptrue_b64(), kept));
}
END
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE no_such_* SCOREP_REGION_NAMES_END' >filter
    for cpu in a64fx max,sve-default-vector-length={16,256}; do
        QEMU_CPU=$cpu WRAP_FILTER=filter in_every_mode scale=2
    done
    contains "$(readelf -sW wrapped | grep ' scale$')" VARIANT_PCS
}

@test "SME's streaming mode lasts through the runtime's system calls" {
    member sum.S <<END
$(functions streaming_sum)
    .arch armv9-a+sme
streaming_sum:
    mrs x1, svcr
    uaddv d0, p0, z1.d
    fmov x0, d0
    add x0, x1, x0, lsl #4
    ret
END
    cat >drive.S <<END
$(functions drive)
    .arch armv9-a+sme
drive:
    stp x29, x30, [sp, #-16]!
    smstart sm
    ptrue p0.d
    index z1.d, #1, #1
    bl streaming_sum
    smstop sm
    ldp x29, x30, [sp], #16
    ret
END
    cat >main.c <<<'long drive(void); int main(void) { return __builtin_printf("%lx %lx\n", drive(), drive()) < 0; }'
    both gcc main.c drive.S libdemo.a
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE no_such_* SCOREP_REGION_NAMES_END' >filter
    WRAP_FILTER=filter in_every_mode streaming_sum=2
    equal "$output" "a1 a1"
}

@test "a function may return by another register, by a branch, or twice" {
    member odd.S <<END
$(functions by_x15 mark back_to)
by_x15:
    mov x15, x30
    bl 1f
    ret x15
1:  add x0, x0, #1
    ret
mark:
    mov x1, sp
    stp x30, x1, [x0]
    mov x0, #0
    br x30
back_to:
    ldp x2, x1, [x0]
    mov sp, x1
    mov x0, #1
    br x2
END
    program -O0 <<'END'
#include <stdio.h>
__attribute__((returns_twice)) int mark(long *);
void back_to(long *);
long by_x15(long);
static long place[2];
int main(void) { if (!mark(place)) { puts("first"); back_to(place); } printf("%ld\n", by_x15(by_x15(0))); }
END
    in_every_mode mark=1 back_to=1 by_x15=2
    equal "$output" $'first\n2'
}

# Debian's start files have no markings, so it is shared objects that run with BTI enforced.
@test "BTI and signed return addresses hold, through exceptions and in a diverted library" {
    flags=(-O2 -fPIC -mbranch-protection=standard)
    demo_library "${flags[@]}"
    cat >guarded.cc <<'END'
extern "C" long apply(long (*)(long), long), two();
static long fail(long x) { two(); throw x; }
extern "C" long entry() { try { return apply(fail, 7); } catch (long x) { return x + two(); } }
extern "C" long bare() { return 1; }
END
    echo 'long entry(void), bare(void); long (*volatile all[])(void) = {entry, bare}; int main(void) { return all[0]() + all[1](); }' >main.c
    mkdir p w
    g++ "${flags[@]}" -shared -nostartfiles guarded.cc libdemo.a -o p/libguarded.so
    wrapcc --wrap=demo g++ "${flags[@]}" -shared -nostartfiles guarded.cc libdemo.a -o w/libguarded.so
    contains "$(readelf -n w/libguarded.so)" "BTI, PAC"
    contains "$(readelf -lW w/libguarded.so | grep GNU_STACK)" " RW "
    gcc main.c p/libguarded.so -o plain
    wrapcc --wrap=guarded main.c w/libguarded.so -o wrapped
    STATUS=10 in_every_mode entry=1 bare=1 apply=1 two=2
    paths entry=1 entry/apply=1 entry/apply/two=1 entry/two=1 bare=1
    holds '.notes == []'

    echo 'long bare(void); int main(void) { ((void (*)(void))((char *)bare + 4))(); return 0; }' >main.c
    gcc main.c p/libguarded.so -o plain
    wrapcc --wrap=guarded main.c w/libguarded.so -o wrapped
    STATUS=132 same # a branch past the landing pad is still refused
}

@test "calls go through the linker's veneers" {
    need ld.lld
    demo_program -mbranch-protection=standard
    printf '%s\n.text\n.space 140 << 20\n' "$ASSEMBLY_END" >gap.s
    gcc -c main.c gap.s
    for linker in bfd lld; do
        both gcc -fuse-ld="$linker" main.o gap.o libdemo.a
        same
        counted one=1 two=2
        [[ $(nm wrapped) =~ veneer|Thunk ]]
    done
}

@test "any first instruction is moved, or else the report names the function" {
    cat >starts.S <<END
$(functions by_page by_address by_test by_compare by_jump looping by_literal)
by_page: adrp x0, word; ldr w0, [x0, :lo12:word]; ret
by_address: adr x0, word; ldr w0, [x0]; ret
by_test: tbz w0, #0, 1f; mov w0, #10; 1: ret
by_compare: cbnz w0, 1f; mov w0, #20; 1: ret
by_jump: b 2f
looping: 3: subs w0, w0, #1; b.gt 3b; ret
by_literal: ldr w0, word; ret
2:  add w0, w0, #3; ret
word: .long 100
END
    gcc -shared starts.S -o libdemo.so
    cat >main.c <<'END'
int by_page(int), by_address(int), by_test(int), by_compare(int), by_jump(int), looping(int), by_literal(int);
int (*volatile all[])(int) = {by_page, by_address, by_test, by_compare, by_jump, looping, by_literal};
int main(void) { for (int i = 0; i < 21; i++) __builtin_printf("%d\n", all[i / 3](i % 3)); }
END
    both gcc main.c ./libdemo.so
    in_every_mode by_{page,address,test,compare,jump}=3
    holds '.libraries[0].unseen | sort == ["by_literal", "looping"]'
}

@test "pages may be of 64 KiB" {
    demo_program -fPIC
    gcc -shared one.o two.o -o libdemo.so
    both gcc main.c ./libdemo.so
    QEMU_PAGESIZE=65536 in_every_mode one=1 two=2
}

@test "OpenMP's regions are seen" {
    cat >main.c <<'END'
int main(void)
{
    int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp critical
    sum++;
    return sum - 2;
}
END
    both --wrap=openmp gcc -g -fopenmp main.c
    same
    holds 'f("omp critical").calls == 2 and f("omp parallel").calls == 1'
}

@test "past the limit of call sites counts stay exact" {
    demo_library
    printf '%s\n' "$(functions main)" 'main: stp x29, x30, [sp, #-16]!' '.rept 33000' 'bl one' .endr 'ldp x29, x30, [sp], #16; mov w0, #0; ret' >sites.S
    both gcc sites.S libdemo.a
    same
    counted one=33000
    contains "$(wrapprof run)" "Past the limit of timed call sites"
}

@test "an archive built with -fno-plt keeps its addresses, and its own calls are not counted" {
    find_linkers
    for flags in "-O2 -fPIC" "-O2 -fpic -mbranch-protection=standard" "-O0 -fPIC" "-Os -fPIC -ffunction-sections"; do
        echo "$flags"
        rm -f libdemo.a
        # shellcheck disable=SC2086 # several flags
        member leaves.c -fno-plt $flags <<'END'
int leaf(int x) { return x + 1; }
int handler(int x) { return -1000; }
int is_self(void *f) { return f == is_self; }
END
        # shellcheck disable=SC2086 # several flags
        member callers.c -fno-plt $flags <<'END'
int leaf(int), handler(int), is_self(void *);
int loop(int n) { int sum = 0; while (n--) sum += leaf(n) + leaf(sum); return sum; }
int tail(int x) { return leaf(2 * x); }
int pass_self(void) { return is_self(is_self) + 1; }
int either(int (*given)(int), int x) { return (given ? given : leaf)(x) + 1; }
int cases(int x) { switch (x) { case 0: return leaf(1); case 1: return 7; case 2: return handler(2); case 3: return leaf(x) * 3; case 4: return 9; case 5: return loop(2); } return 0; }
END
        cat >main.c <<'END'
#include <stdio.h>
int loop(int), tail(int), pass_self(void), either(int (*)(int), int), cases(int);
int main(void)
{
    printf("%d %d %d %d", loop(5), tail(3), pass_self(), either(tail, 4));
    for (int i = 0; i < 7; i++)
        printf(" %d", cases(i));
}
END
        for linker in bfd "${LINKERS[@]}"; do
            both gcc -fuse-ld="$linker" -Wl,--gc-sections main.c libdemo.a
            same
            # -Os shares one branch among calls of different functions.
            [[ $flags == -Os* ]] || paths loop=1 tail=1 pass_self=1 either=1 either/tail=1 cases=7
        done
    done
    both --wrap-scope=all gcc main.c libdemo.a
    same
    holds 'f("leaf").calls == 18'
}

# A PLT has no unwind rules on this processor.
@test "a signal may arrive between any two instructions, and find main from there" {
    demo_library
    member forward.c <<<'long forward(int (*f)(void)) { return f(); }'
    program -fno-plt <<'END'
#include "demo.h"
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
long forward(int (*)(void));
static volatile long handled, lost;
static void *outermost;
static void handle(int number)
{
    void *frames[32];
    int count = backtrace(frames, 32);
    lost += outermost && frames[count - 1] != outermost;
    outermost = frames[count - 1];
    handled += one();
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 40 + handled % 61}}, NULL);
}
static long inner(long x) { return x + forward(two); }
int main(void)
{
    long rounds = 0, wrong = 0;
    signal(SIGALRM, handle);
    for (handle(0); handled < 1500; rounds++)
        wrong += apply(inner, rounds) != rounds + 3;
    signal(SIGALRM, SIG_IGN);
    printf("%ld %ld\n", wrong, lost);
    fprintf(fopen("counts", "w"), "apply=%1$ld forward=%1$ld two=%1$ld one=%2$ld\n", rounds, handled);
}
END
    for mode in profile light count; do
        QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 WRAP_MODE=$mode same
        equal "$output" "0 0"
        read -ra calls <counts
        counted "${calls[@]}"
    done
}

@test "an archive of mixed processors, or a wrapcc without the runtime, is refused" {
    demo_program
    make -s -C "$ROOT" install BUILD="$BUILD" PREFIX="$PWD/lean" OTHER_TARGETS= CC=cc
    refuses 1 "wrapgen: $PWD/lean/lib/wrapcc/aarch64: this wrapcc has no runtime for aarch64; build it again with a cross compiler, as INSTALL says" \
        lean/bin/wrapgen rewrite libdemo.a -o out.a
    MEMBER_CC=cc member three.c <<<'int three(void) { return 3; }'
    refuses 1 "wrapgen: libdemo.a(three.o): built for x86_64, and earlier members for aarch64; rebuild the archive" wrapgen scan libdemo.a
}
