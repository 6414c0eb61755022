#!/usr/bin/env bats
# A wrapped archive links as the plain one does, with any compiler and linker.
load helper

# A library with everything that renaming could get wrong, and a program that would notice.
hard_case() {
    member address.c "$@" <<'END'
int target(void) { return 1; }
int alias(void) __attribute__((alias("target")));
__attribute__((visibility("hidden"))) int hidden(void) { return 2; }
void *own_idea(void) { return target; }
END
    member table.c "$@" <<'END'
int target(void), hidden(void);
static int (*const volatile table[])(void) = {target, hidden};
int is_known(int (*f)(void)) { return f == table[0] || f == table[1]; }
int through_table(int i) { return 10 * table[i](); }
END
    member handler.c "$@" <<<'int handler(void) { return -1; }'
    member weak.c "$@" <<'END'
__attribute__((weak)) int hook(void) { return -2; }
__attribute__((weak)) int spare(void) { return 3; }
int use_own_hooks(void) { return hook() + spare(); }
END
    member user.c "$@" <<'END'
int handler(void), hook(void), spare(void), target(void);
__attribute__((weak)) int optional(void);
int use_others(void) { return handler() + hook() + spare() + target() + (optional ? optional() : 0); }
END
    member optional.c "$@" <<<'int optional(void) { return 1000; }'
    member unused.c "$@" <<<'int nowhere(void); int unused(void) { return nowhere(); }'
    cat >main.c <<'END'
#include <stdio.h>
int target(void), alias(void), hidden(void), is_known(int (*)(void)), through_table(int);
int use_own_hooks(void), use_others(void);
void *own_idea(void);
int handler(void) { return 100; }
int hook(void) { return 200; }
int main(void)
{
    int (*volatile pointer)(void) = alias;
    printf("%d %d %d %d ", own_idea() == target, pointer == target, is_known(target), is_known(hidden));
    printf("%d %d %d %d\n", pointer(), through_table(1), use_own_hooks(), use_others());
}
END
}

check_hard_case() {
    same
    equal "$output" "1 1 1 1 1 20 203 304"
    paths own_idea=1 is_known=2 alias=1 through_table=1 through_table/hidden=1 use_own_hooks=1 use_others=1
}

# matrix COMPILER
matrix() {
    need "$1"
    find_linkers "$1"
    MEMBER_CC=$1 hard_case -ffunction-sections -g
    "$1" -O2 -c main.c
    wrapgen rewrite libdemo.a -o libsite.a --name=demo
    for linker in bfd "${LINKERS[@]}"; do
        local icf=-Wl,--icf=safe
        [ "$linker" != bfd ] || icf=-Wl,-O1
        for flags in "" "-Wl,--gc-sections $icf" -static; do
            echo "$linker $flags"
            # shellcheck disable=SC2086 # several flags
            both "$1" -fuse-ld="$linker" -Wl,--fatal-warnings $flags main.o libdemo.a
            check_hard_case
        done
        "$1" -fuse-ld="$linker" -Wl,--fatal-warnings,--gc-sections main.o libsite.a -o wrapped
        check_hard_case
    done
}

@test "addresses, aliases, overrides and weak symbols hold under gcc and four linkers" {
    matrix gcc
}

@test "the same under clang" {
    matrix clang
}

# bats test_tags=x86_64
@test "the same for code built -fno-pic, -fPIC, -fno-plt, for the large model, or by an old assembler" {
    for flags in -fno-pic -fPIC "-fPIC -fno-plt" -Wa,-mrelax-relocations=no -O0 -mindirect-branch=thunk; do
        rm -f libdemo.a
        # shellcheck disable=SC2086 # several flags
        hard_case $flags -fcf-protection=none
        both gcc -no-pie -fno-pic main.c libdemo.a
        check_hard_case
    done
    rm libdemo.a
    hard_case -mcmodel=large
    both gcc main.c libdemo.a
    same
}

@test "the same for code in section groups that are not COMDAT, as Red Hat's compilers make them" {
    find_linkers
    cat >gcc-with-notes <<'END'
#!/bin/bash
gcc -S "${@:1:$#-2}" -o - | sed 's/^\t\.text$/.section .text,"axG",%progbits,.text.group/' |
    cat - <(echo '.section .gnu.build.attributes,"G",%note,.text.group') | gcc -c -x assembler - "${@:$#-1}"
END
    chmod +x gcc-with-notes
    MEMBER_CC=./gcc-with-notes hard_case
    contains "$(readelf -g address.o)" $'\ngroup section'
    for linker in bfd "${LINKERS[@]}"; do
        both gcc -fuse-ld="$linker" -Wl,--gc-sections main.c libdemo.a
        check_hard_case
    done
}

@test "the same members are pulled" {
    hard_case
    pulled() { grep -o 'libdemo.a([a-z]*\.o)' "$1" | sort -u; }
    gcc main.c libdemo.a -Wl,-Map=plain.map
    wrapcc --wrap=demo main.c libdemo.a -Wl,-Map=wrapped.map
    equal "$(pulled wrapped.map)" "$(pulled plain.map)"
    equal "$(pulled plain.map | wc -l)" 4
}

@test "--gc-sections drops a dead function, its trampoline and its undefined references" {
    find_linkers
    member mixed.c -ffunction-sections <<<'int nowhere(void); int dead(void) { return nowhere(); } int live(void) { return 0; }'
    echo 'int live(void); int main(void) { return live(); }' >main.c
    for linker in bfd "${LINKERS[@]}"; do
        both gcc -fuse-ld="$linker" -Wl,--gc-sections main.c libdemo.a
        same
        counted live=1
        lacks "$(nm wrapped)" dead
    done
}

@test "--icf=all may fold two bodies, and the counts stay apart" {
    need_linker lld
    member twins.c -ffunction-sections -fno-ipa-icf <<<'int left(int x) { return x * 3; } int right(int x) { return x * 3; }'
    echo 'int left(int), right(int); int main(void) { return left(0) + right(0) + right(0); }' >main.c
    for linker in "${LINKERS[@]}"; do
        both gcc -fuse-ld="$linker" -Wl,--icf=all main.c libdemo.a
        same
        counted left=1 right=2
    done
}

@test "groups and --whole-archive work with several wrapped archives" {
    find_linkers
    LIBRARY=a member a1.c <<<'int b(int); int a(int n) { return b(n) + 1; }'
    LIBRARY=a member a2.c <<<'int last(int n) { return n; }'
    LIBRARY=b member b1.c <<<'int last(int); int b(int n) { return last(n) + 1; }'
    echo 'int a(int); int main(void) { return a(-2); }' >main.c
    for linker in bfd "${LINKERS[@]}"; do
        for line in "-Wl,--start-group -la -lb -Wl,--end-group" "-la -lb -la" \
            "-Wl,--whole-archive -la -lb -Wl,--no-whole-archive"; do
            # shellcheck disable=SC2086 # several words
            both --wrap=a,b gcc -fuse-ld="$linker" main.c -L. $line
            same
            paths a=1 a/b=1 a/b/last=1
        done
    done
}

@test "a program built with -flto links, and so do fat LTO members" {
    hard_case -flto -ffat-lto-objects -g
    mkdir old
    printf '#!/bin/sh\n[ "$1" = --version ] && echo "GNU ld version 2.30-123.el8" || exec %s "$@"\n' "$(command -v "$(gcc -print-prog-name=ld)")" >old/real-ld
    chmod +x old/real-ld
    run wrapcc --wrap=demo gcc -Bold -O2 -flto main.c libdemo.a
    contains "$status $output" "1 wrapcc: libdemo.a: it has LTO code, which wrapping drops, and this GNU ld"
    [ "${TEST_TOOLCHAIN:-}" != oldest ] || return 0 # which has such a linker
    both gcc -O2 -flto main.c libdemo.a
    check_hard_case
    need clang ld.lld
    rm libdemo.a
    hard_case
    both clang -O2 -flto -fuse-ld=lld main.c libdemo.a
    check_hard_case
}

@test "slim LTO members pass through and are named once, with the remedy" {
    demo_program
    echo 'int one(void); int slim(void) { return one(); }' >slim.c
    echo 'int slim(void), two(void); int main(void) { return slim() + two() - 3; }' >main.c
    need clang llvm-ar ld.lld
    cp libdemo.a base.a
    for tools in "gcc gcc-ar bfd" "clang llvm-ar lld"; do
        read -r compiler archiver linker <<<"$tools"
        cp base.a libdemo.a
        $compiler -O2 -flto -c slim.c
        $archiver rs libdemo.a slim.o
        $compiler -flto -fuse-ld="$linker" main.c libdemo.a -o plain
        run wrapcc --wrap=demo "$compiler" -flto -fuse-ld="$linker" main.c libdemo.a libdemo.a -o wrapped
        equal "$status $output" "0 wrapcc: libdemo.a: these members are not measured (slim.o): they hold LTO code only; rebuild them with -ffat-lto-objects or without -flto"
        same
        counted one=1 two=1
    done
}

@test "an override in the program reaches the library's calls inside a shared object" {
    member both.c -fPIC <<<'int handler(void) { return 1; } int near(void) { return handler(); }'
    member far.c -fPIC <<<'int handler(void), near(void); int far(void) { return 10 * handler() + near(); }'
    echo 'int far(void); int entry(void) { return far() + 1; }' >shared.c
    echo 'int entry(void); int handler(void) { return 2; } int main(void) { return entry(); }' >main.c
    mkdir p w
    gcc -shared -fPIC shared.c libdemo.a -o p/libshared.so
    wrapcc --wrap=demo -shared -fPIC shared.c libdemo.a -o w/libshared.so
    gcc main.c p/libshared.so -o plain
    gcc main.c w/libshared.so -o wrapped
    STATUS=23 same
    counted far=1
}

@test "-z muldefs, --defsym and the linker's own --wrap redirect the library's calls as before" {
    demo_program
    cat >extra.c <<'END'
int __real_one(void);
int __wrap_one(void) { return 10 * __real_one(); }
END
    both gcc main.c extra.c libdemo.a -Wl,--wrap=one
    same
    equal "$output" 50
    both gcc main.c extra.c libdemo.a -Xlinker --wrap=one
    same
    echo 'int one(void) { return 7; } int seven(void) { return 7; }' >override.c
    both gcc main.c override.c -Wl,-z,muldefs,--whole-archive libdemo.a -Wl,--no-whole-archive
    same
    equal "$output" 35
    echo 'int seven(void) { return 7; }' >seven.c
    both gcc main.c seven.c libdemo.a -Wl,--defsym=one=seven
    same
}

@test "two archives that define one name each reach their own code" {
    LIBRARY=tool member tool.c <<<'int PMPI_Send(void); int MPI_Send(void) { return PMPI_Send() + 10; }'
    LIBRARY=net member comm.c <<<'int PMPI_Send(void) { return 1; } int MPI_Send(void) __attribute__((weak, alias("PMPI_Send")));'
    echo 'int MPI_Send(void); int main(void) { return MPI_Send(); }' >main.c
    both --wrap=tool,net gcc main.c libtool.a libnet.a
    STATUS=11 same
    paths MPI_Send=1 MPI_Send/MPI_Send=1
    holds '[.libraries[].calls] == [1, 1]'
}

@test "callers that count on registers surviving a call in their own member still can" {
    member near.c -fipa-ra <<'END'
__attribute__((noinline)) long leaf(long x) { return x + 1; }
long busy(volatile long *v)
{
    long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7], i = v[8];
    return (((((((leaf(a) * a + b) * b + c) * c + d) * d + e) * e + f) * f + g) * g + h) * h + i;
}
END
    cat >main.c <<<'long busy(long *); int main(void) { __builtin_printf("%ld\n", busy((long[]){2,3,5,7,11,13,17,19,23})); }'
    both --wrap-scope=all gcc main.c libdemo.a -Wl,-z,muldefs
    same
    counted busy=1
}

@test "a function whose address is made some other way is left alone, and scan says why" {
    need clang
    MEMBER_CC=clang member local.c -fPIC -fno-semantic-interposition <<<'int self(void) { return 1; } void *address(void) { return self; }'
    member static.c <<'END'
static int inner(void) { return 2; }
int outer(void) __attribute__((alias("inner")));
int (*stored)(void) = inner;
END
    member offset.c <<<'int base(void) { return 3; }'
    member past.c <<<'int base(void); char *past = (char *)base + 5;'
    program <<'END'
#include <stdio.h>
int self(void), outer(void), base(void);
extern int (*stored)(void);
extern char *past;
void *address(void);
int main(void) { printf("%d %d %d\n", address() == self, stored == outer, *past == ((char *)base)[5]); }
END
    same
    equal "$output" "1 1 1"
    counted address=1
    equal "$(wrapgen scan --format=json libdemo.a | jq -r '.functions[] | select(.status == "skipped") | .symbol' | xargs)" "self outer base"
}

@test "a static function or a variable that shares a wrapped function's name is not touched" {
    member public.c <<<'int name(void) { return 1; }'
    member private.c -O0 <<<'static int name(void) { return 2; } int other(void) { return name(); }'
    program <<<'int name(void), other(void); int main(void) { return name() + other() - 3; }'
    same
    counted name=1 other=1
    contains "$(nm wrapped)" "t name"$'\n'
}

@test "C++ virtual calls are counted, and inline code stays shared" {
    cat >shape.h <<'END'
struct Shape { virtual ~Shape(); virtual int sides() const; };
Shape *make_shape();
inline int &counter() { static int value; return value; }
template <class T> __attribute__((noinline)) T doubled(T x) { return x + x; }
END
    member shape.cc <<'END'
#include "shape.h"
Shape::~Shape() { counter() += doubled(1); }
int Shape::sides() const { return 4; }
Shape *make_shape() { return new Shape; }
END
    cat >main.cc <<'END'
#include "shape.h"
int main() { Shape *shape = make_shape(); int n = shape->sides() + shape->sides(); delete shape; return doubled(n) + counter(); }
END
    g++ main.cc libdemo.a -o plain
    wrapcxx --wrap=demo main.cc libdemo.a -o wrapped
    STATUS=18 same
    counted _Z10make_shapev=1 _ZNK5Shape5sidesEv=2 _ZN5ShapeD0Ev=1
    holds 'f("_ZNK5Shape5sidesEv").name == "Shape::sides() const"'
}

@test "static libm works, with its linker script and its IFUNCs" {
    find_linkers
    cat >main.c <<'END'
#include <math.h>
#include <stdio.h>
int main(void)
{
    double (*volatile pointer)(double) = sin, sum = 0;
    for (volatile double x = 1; x < 4; x++)
        sum += pointer(x) + exp(x) + pow(x, 0.3) + lgamma(x) + (double)logl(x);
    printf("%a %d\n", sum, pointer == sin);
}
END
    for linker in bfd "${LINKERS[@]}"; do
        both --wrap=m gcc -static -fuse-ld="$linker" main.c -lm
        same
        counted sin=3 exp=3 pow=3 gamma=3 logl=3 # the shortest alias names the row
    done
}

@test "versioned symbols keep their versions" {
    member versions.c -fPIC <<'END'
int old(void) { return 1; }
int newer_code(void) { return 2; }
__asm__(".symver old, f@V1\n.symver newer_code, f@@V2");
END
    member user.c -fPIC <<<'int f(void); int g(void) { return 10 * f(); }'
    echo 'int f(void), g(void); int main(void) { return f() + g(); }' >main.c
    both gcc main.c libdemo.a
    STATUS=22 same
    counted f=1 g=1

    echo 'V1 { global: f; g; local: *; }; V2 { global: f; } V1;' >map
    both gcc -shared -Wl,--version-script=map,--whole-archive libdemo.a -Wl,--no-whole-archive
    exported() { readelf -W --dyn-syms "$1" | awk '$7 ~ /^[0-9]/ { print $4, $5, $6, $8 }' | sort; }
    equal "$(exported wrapped)" "$(exported plain)"
    contains "$(exported wrapped)" f@V1
}

@test "thin archives, repeated member names and archives without an index work" {
    demo_program
    mkdir a b lib
    cp one.o a/same.o
    cp two.o b/same.o
    ar qcsT lib/libthin.a a/same.o b/same.o
    ar qcs librepeats.a a/same.o b/same.o
    ar qcsT libnested.a librepeats.a
    for library in lib/libthin.a librepeats.a libnested.a; do
        both --wrap=$library gcc main.c $library
        same
        counted one=1 two=2
    done
    gcc -c -x c - -o a/same.o <<<'int one(void) { return 5; }'
    both --wrap=thin gcc main.c lib/libthin.a
    same
    equal "$output" 25

    need_linker lld
    ar qcS libbare.a one.o two.o
    both --wrap=bare gcc -fuse-ld=lld main.c libbare.a
    same
    counted one=1 two=2
}

@test "members with more than 65,280 sections work, before or only after wrapping" {
    need_linker lld
    # shellcheck disable=SC2016 # an immediate
    [[ $(gcc -dumpmachine) == x86_64* ]] && code='mov $%d, %%eax' || code='mov w0, %d'
    for count in 14000 66000; do
        rm -f libdemo.a
        awk -v count=$count -v code="$code" 'BEGIN {
            for (i = 0; i < count; i++) {
                printf ".section .text.f%d,\"ax\"\nf%d: " code "; ret\n", i, i, i % 65536
                if (i >= count - 14000) printf ".globl f%d\n.type f%d, @function\n", i, i
            }
            print ".section .note.GNU-stack,\"\",@progbits" }' | member huge.s
        echo "int f$((count - 1))(void); int main(void) { return f$((count - 1))() != ($count - 1) % 65536; }" >main.c
        both gcc -fuse-ld=lld main.c libdemo.a
        same
        counted "f$((count - 1))=1"
    done
}

# bats test_tags=x86_64
@test "the stack stays non-executable, and CET markings stay" {
    demo_program -fcf-protection=full
    both gcc main.c libdemo.a
    contains "$(readelf -lW wrapped | grep GNU_STACK)" " RW "
    echo 'int two(void); int entry(void) { return two(); }' >shared.c
    both gcc -fcf-protection=full -shared -fPIC -nostartfiles shared.c libdemo.a -Wl,-z,cet-report=error,-z,text
    contains "$(readelf -n wrapped)" "IBT, SHSTK"
}

@test "a partial link keeps the wrapping" {
    demo_program
    gcc -c main.c
    wrapcc --wrap=demo -r -nostdlib main.o libdemo.a -o part.o
    gcc part.o -o wrapped
    gcc main.o libdemo.a -o plain
    same
    counted one=1 two=2
}
