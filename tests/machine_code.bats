#!/usr/bin/env bats
# What the runtime reads from the code of a shared library, and what it changes there.
load helper

# bats test_tags=x86_64
@test "a function that cannot be diverted is left alone, and the report names it" {
    cat >loop.S <<'END'
    .globl count_down, fine
    .type count_down, @function
    .type fine, @function
count_down:
    xor %eax, %eax
1:  add %edi, %eax
    dec %edi
    jnz 1b
    ret
    .size count_down, . - count_down
fine:
    ret
    .section .note.GNU-stack, "", @progbits
END
    gcc -shared loop.S -o libdemo.so
    echo 'int count_down(int); void fine(void); int (*volatile p)(int) = count_down; int main(void) { fine(); return p(4); }' >main.c
    both gcc main.c ./libdemo.so
    STATUS=10 same
    counted fine=1
    holds '.libraries[0].unseen == ["count_down"]'
    contains "$(wrapprof run)" "go unseen, as the code could not be diverted safely: count_down."
}

# bats test_tags=x86_64
@test "a function that jumps by a register is diverted, unless a table leads into its first bytes" {
    cat >jumps.S <<'END'
.macro function name
    .text
    .balign 16
    .globl \name
    .type \name, @function
\name:
.endm
/* Each adds 1 for each step down to 0, and goes round by the table. */
.macro loops name, load, follow, entry, start
    function \name
    xor %eax, %eax
1:  inc %eax
    nop
2:  xor %ecx, %ecx
    dec %edi
    setnz %cl
    \load
    \follow
    jmp *%rdx
3:  ret
    .size \name, . - \name
    .section .data.rel.ro
    .balign 8
    .fill 4096
table_\name:
    \entry 3b \start, 1b \start
.endm
#define BY_DISTANCE "movslq (%rdx, %rcx, 4), %rcx; add %rcx, %rdx"
    loops distances, "lea table_distances(%rip), %rdx", BY_DISTANCE, .long, -table_distances
    loops addresses, "lea table_addresses - 64(%rip), %rdx", "mov 64(%rdx, %rcx, 8), %rdx", .quad
    loops loaded, "mov pointer(%rip), %rdx", BY_DISTANCE, .long, -table_loaded
pointer:
    .quad table_loaded
    function tail
    test %edi, %edi
    jle 1f
    mov %rsi, %rax
    jmp *%rax
1:  ret
    .size tail, . - tail
    function calls
    push %rbx
    mov %rsi, %r8
    call *%r8
    pop %rbx
    add %eax, %eax
    ret
    .size calls, . - calls
    function returns_early
    push %rbx
    call *%rsi
    pop %rbx
    add %eax, %eax
    ret
    .size returns_early, . - returns_early
    function by_stack
    push %rsi
    nop
    call *(%rsp)
    pop %rsi
    ret
    .size by_stack, . - by_stack
    .section .note.GNU-stack, "", @progbits
END
    echo 'int chooses(int x, int (*f)(int)) { switch (x) { case 0: return f(1); case 1: return f(x) + 1; case 2: return f(9) * x;
        case 3: return f(7) - 1; case 4: return f(f(3)); case 5: return 8; } return 0; }' >switch.c
    gcc -O2 -shared -fPIC -fcf-protection=none jumps.S switch.c -o libdemo.so
    cat >main.c <<'END'
#include <stdio.h>
typedef int Function(int, int (*)(int));
Function distances, addresses, loaded, tail, calls, returns_early, by_stack, chooses;
static int next(int x) { return x + 1; }
int main(void)
{
    Function *volatile all[] = {distances, addresses, loaded, tail, calls, returns_early, by_stack, chooses};
    for (int i = 0; i < 8; i++)
        printf("%d ", all[i](4, next));
}
END
    both gcc main.c ./libdemo.so
    in_every_mode tail=1 calls=1 chooses=1
    equal "$output" "4 4 4 5 10 10 5 5 "
    holds '.libraries[0].unseen | sort == ["addresses", "by_stack", "distances", "loaded", "returns_early"]'
}

# bats test_tags=x86_64
@test "a function is left alone if its neighbour jumps into its first bytes, as in GMP" {
    cat >shares.S <<'END'
.macro function name
    .globl \name
    .type \name, @function
\name:
.endm
.macro body name, length
    function \name
    xor %esi, %esi
.L\name:
    lea 1(%rdi, %rsi), %eax
    .fill \length, 1, 0x90
    ret
    .size \name, . - \name
.endm
.macro side name, way
    function side_\name
    mov $10, %esi
    \way jmp .L\name
    .size side_\name, . - side_\name
.endm
    side a
    body a, 0
    body b, 0
    side b
    side c, {disp32}
    body c, 0
    body d, 500
    side d
    body e, 0
    function side_e
    jmp .Lentry
    .size side_e, . - side_e
    .set .Lentry, .Le - 2
    .section .note.GNU-stack, "", @progbits
END
    gcc -shared shares.S -o libdemo.so
    cat >main.c <<'END'
#include <stdio.h>
typedef int Function(int);
Function a, b, c, d, e, side_a, side_b, side_c, side_d, side_e;
int main(void)
{
    Function *volatile all[] = {a, b, c, d, e};
    for (int i = 0; i < 5; i++)
        printf("%d ", all[i](i));
    printf("%d", side_a(1) + side_b(2) + side_c(3) + side_d(4) + side_e(5));
}
END
    both gcc main.c ./libdemo.so
    same
    equal "$output" "1 2 3 4 5 60"
    counted side_{a,b,c,d,e}=1 e=1
    holds '.libraries[0].unseen | sort == ["a", "b", "c", "d"]'
}

# bats test_tags=x86_64
@test "a call by pointer counts where the bytes before it look like a call by name" {
    cat >library.S <<'END'
    .globl callee, caller
    .type callee, @function
    .type caller, @function
callee:
    mov $7, %eax
    ret
    .size callee, . - callee
caller:
    push %rbp
    mov callee@GOTPCREL(%rip), %rdx
    mov %rbp, %rax /* 48 89 e8 */
    xor %edi, %edi
    call *%rdx
    pop %rbp
    ret
    .size caller, . - caller
    .section .note.GNU-stack, "", @progbits
END
    gcc -shared library.S -o libdemo.so
    echo 'int caller(void); int main(void) { return caller() + caller() - 14; }' >main.c
    both gcc main.c ./libdemo.so
    in_every_mode callee=2 caller=2
}

# bats test_tags=x86_64
@test "a function that is entered with no return address, as a coroutine's may be, is counted" {
    gcc -shared -fPIC -x c - -o libdemo.so <<<'void exit(int); void last(void) { exit(0); }'
    cat >main.c <<'END'
void last(void), (*entry)(void) = last;
int main(void) { __asm__ volatile("and $-16, %%rsp; push $0; jmp *%0" : : "r"(entry)); }
END
    both gcc main.c ./libdemo.so
    in_every_mode last=1
}

# bats test_tags=x86_64
@test "a jump through dlopen's PLT slot, as a binary optimiser makes it, is seen at the link too" {
    mkdir plugins
    gcc -shared -fPIC -x c - -o plugins/libfar.so <<<'int far;'
    cat >opener.c <<'END'
#include <dlfcn.h>
int has(const char *name) { return dlopen(name, RTLD_NOW) != 0; }
__asm__(".text; .globl fetch; .type fetch, @function; fetch: mov $2, %esi;"
        "jmp *_GLOBAL_OFFSET_TABLE_ + 24(%rip); .size fetch, . - fetch");
END
    gcc -shared -fPIC -nostartfiles -Wl,--build-id opener.c -ldl -o libopener.so
    echo 'void *fetch(const char *); int main(void) { return !fetch("libfar.so"); }' >main.c
    both --wrap=opener gcc main.c -L. -lopener -ldl "-Wl,--enable-new-dtags,-rpath,$PWD:$PWD/plugins"
    same
    contains "$(wrapprof run)" "return address: fetch."
}

# bats test_tags=x86_64
@test "the decoder agrees with objdump on the length of every instruction that it knows" {
    need libfftw3.so libgmp.so
    "${TEST_BUILDING_CC:-cc}" -std=c23 -O1 -I"$ROOT" "$ROOT/tests/programs/lengths.c" "$ROOT/runtime/arch/x86_64/shared/decode.c" -o lengths
    for library in libc.so.6 libm.so.6 libstdc++.so libfftw3.so libgmp.so; do
        objdump -d -w -j .text "$(cc -print-file-name=$library)" | awk -F'\t' 'NF == 3 && $3 !~ /bad/ { print $2 }'
    done | ./lengths >result
    [[ $(cat result) =~ ^(9[0-9]|100)$ ]] || fail "$(head result)"
}

@test "a function that ends in a jump to dlopen still searches by its caller's run path" {
    mkdir plugins
    gcc -shared -fPIC -x c - -o plugins/libfar.so <<<'int far;'
    cat >opener.c <<'END'
#include <dlfcn.h>
void *direct(const char *name) { return name ? dlopen(name, RTLD_NOW) : 0; }
static __attribute__((noinline)) void *hidden(const char *name, int flags) { return flags ? dlopen(name, flags) : 0; }
void *by_static(const char *name, int flags) { return hidden(name, flags + 1); }
void *by_exported(const char *name) { return direct(name + 1); }
int by_itself(const char *name) { return dlopen(name, RTLD_NOW) != 0; }
#define TWENTY(each) each(1) each(2) each(3) each(4) each(5) each(6) each(7) each(8) each(9) each(10) \
    each(11) each(12) each(13) each(14) each(15) each(16) each(17) each(18) each(19) each(20)
#define REFUSAL(n) void *refuse##n(void) { return (void *)n; }
#define CHECK(n) if (__builtin_expect(name[0] == n, 1)) return refuse##n(); __asm__("");
TWENTY(REFUSAL)
void *after_checks(const char *name) { TWENTY(CHECK) __asm__(".rept 2000; nop; .endr"); return dlopen(name, RTLD_NOW); }
END
    cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
void *direct(const char *), *by_static(const char *, int), *by_exported(const char *), *after_checks(const char *);
int by_itself(const char *);
static int found(void *plugin) { return plugin && !dlclose(plugin); }
int main(void)
{
    printf("%d", by_itself("libfar.so"));
    printf("%d", found(direct("libfar.so")));
#ifndef DIRECT
    printf("%d", found(by_static("libfar.so", 0)));
    printf("%d", found(by_exported("-libfar.so")));
    printf("%d", found(after_checks("libfar.so")));
#endif
}
END
    local paths=(-ldl "-Wl,--enable-new-dtags,-rpath,$PWD:$PWD/plugins")
    for flags in -fplt -fno-plt "$PROTECTED"; do
        gcc -O2 -shared -fPIC "$flags" opener.c -ldl -o libopener.so
        gcc main.c -L. -lopener "${paths[@]}" -o plain
        equal "$("${LAUNCH[@]}" ./plain)" 01111
        same_under_wraprun --wrap=opener
        holds 'f("by_itself").exclusive_seconds > 0 and f("by_static").calls == 1'
        contains "$(wrapprof run)" "return address: direct, by_static, by_exported, after_checks."
    done
    member archived.c -fPIC <opener.c
    gcc -DDIRECT main.c -L. -lopener "${paths[@]}" -o plain
    wrapcc --wrap=demo gcc -shared -Wl,--whole-archive libdemo.a -Wl,--no-whole-archive -ldl -o libopener.so
    equal "$(WRAP_OUT=archived "${LAUNCH[@]}" ./plain)" 01
    contains "$(wrapprof archived)" "return address: direct."
}

@test "a link's finding that a library only calls dlopen holds for that build alone" {
    mkdir plugins
    gcc -shared -fPIC -x c - -o plugins/libfar.so <<<'int far;'
    cat >opener.c <<'END'
#include <dlfcn.h>
int has(const char *name) { return dlopen(name, RTLD_NOW) != 0; }
#ifdef BRANCH
#ifdef __x86_64__
#define BODY "mov $2, %esi; test %rdi, %rdi; jnz dlopen@PLT"
#else
#define BODY "mov w1, 2; cbnz x0, 1f; ret; 1: b dlopen"
#endif
__asm__(".text; .globl fetch; .type fetch, @function; fetch: " BODY "; ret; .size fetch, . - fetch");
#else
void *fetch(const char *name) { return dlopen(name, RTLD_NOW); }
#endif
END
    cat >main.c <<'END'
#include <stdio.h>
void *fetch(const char *);
int main(void) { printf("%d", fetch("libfar.so") != 0); }
END
    build() { gcc -shared -fPIC -Wl,--build-id "$@" opener.c -ldl -o libopener.so; }
    link() { both --wrap=opener gcc main.c -L. -lopener -ldl "-Wl,--enable-new-dtags,-rpath,$PWD:$PWD/plugins"; }
    findings() { grep -ao 'no_openers=[0-9a-f]\+' wrapped || true; }
    for flags in -O2 "-O2 -fno-plt" "-O2 $PROTECTED" -DBRANCH; do
        build -O0
        link
        equal "$(findings)" "no_openers=$(readelf -n libopener.so | sed -n 's/.*Build ID: //p')"
        same
        equal "$output" 0
        holds 'f("fetch").exclusive_seconds > 0'
        # shellcheck disable=SC2086 # several words
        build $flags
        same
        equal "$output" 1
        link
        equal "$(findings)" ""
        same
    done
}
