#!/usr/bin/env bats
# wrapgen scan says what will happen to each function, and why.
load helper

@test "each function is wrapped, counted only or skipped, with the reason" {
    member kinds.cc -fno-builtin <<'END'
extern "C" {
int __work() { return 1; }
int work_long() __attribute__((alias("__work"))), work() __attribute__((weak, alias("__work")));
int vfork() { return 2; }
void mcount() {}
int variable = 1;
}
template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }
int use(int x) { return twice(x); }
END
    equal "$(wrapgen scan --format=json libdemo.a | jq -r '.functions[] | [.name, .status, .reason, .aliases[]] | join("|")')" \
        "work|wrapped||work_long|__work
vfork|counted|it depends on its return address
mcount|skipped|the compiler calls it by a convention of its own
use(int)|wrapped|
int twice<int>(int)|skipped|inline or template code, which any object may define"
    equal "$(wrapgen scan libdemo.a --exclude=use | tail -1)" "1 wrapped, 1 counted only, 3 skipped"
    equal "$(wrapgen scan --format=csv libdemo.a | sed -n 2p)" "work,work,kinds.o,wrapped,,,,"
}

@test "a function that is only counted sees its real caller" {
    member caller.c -fno-builtin <<<'void *backtrace(void) { return __builtin_return_address(0); }'
    program -O0 <<<'void *backtrace(void); int main(void) { __builtin_printf("%ld\n", (char *)backtrace() - (char *)main); }'
    in_every_mode backtrace=1
    contains "$(wrapprof run)" "Counted but not timed"
}

@test "the recipe leaves FFTW the functions that its header declares" {
    need libfftw3.a
    declared=$(gcc -E -include fftw3.h - </dev/null | grep -oE '\bfftw_[a-z0-9_]+ *\(' | tr -d ' (' | sort -u)
    wrapgen scan --format=csv "$(cc -print-file-name=libfftw3.a)" >scan.csv
    equal "$(awk -F, '$1 ~ /^fftw_/ && $4 == "wrapped" { print $1 }' scan.csv | sort)" \
        "$(cut -d, -f1 scan.csv | sort | comm -12 - <(echo "$declared"))"
    [ "$(grep -c ,wrapped, scan.csv)" -gt 60 ]
}

typed_source() {
    cat <<'END'
#include <stddef.h>
struct grid; typedef unsigned char Byte; enum side { LEFT };
int puts(const char *), helper(void);
double (*pick(struct grid *const g, const char **names, int (*order)(const void *, const void *), double cells[][3]))(double) { return 0; }
size_t report(const Byte *bytes, enum side side, ...) { return puts("") + helper() + helper() + (size_t)pick; }
int helper(void) { return 1; }
END
}

has_signatures() {
    equal "$(wrapgen scan --format=json "$1" | jq -r '.functions | sort_by(.line)[] | "\(.file | sub(".*/"; "")):\(.line) \(.signature)"')" \
        "typed.c:4 double (*pick(struct grid *const g, const char **names, int (*order)(const void *, const void *), double (*cells)[3]))(double)
typed.c:5 size_t report(const Byte *bytes, enum side side, ...)
typed.c:6 int helper(void)"
}

@test "signatures, source positions and callees, from gcc and clang" {
    need clang
    for compiler in gcc clang; do
        rm -f libdemo.a
        typed_source | MEMBER_CC=$compiler member typed.c -g -fPIC -O1 -fno-inline -fsemantic-interposition
        wrapgen scan --format=json libdemo.a >scan.json
        equal "$(jq -c '.functions[] | select(.symbol == "report") | [.calls, .line, .signature]' scan.json)" \
            '[["puts","helper"],5,"size_t report(const Byte *bytes, enum side side, ...)"]'
    done
    [[ $(COLUMNS=300 wrapgen scan libdemo.a) =~ helper\ +typed.o\ +wrapped\ +typed.c:6\ +int\ helper\(void\) ]]
}

@test "a shared library, with its debug information in a separate file" {
    typed_source | member typed.c -g -fPIC
    gcc -shared typed.o -o libdemo.so
    objcopy --only-keep-debug libdemo.so libdemo.debug
    objcopy --strip-all --add-gnu-debuglink=libdemo.debug libdemo.so
    has_signatures libdemo.so
    has_signatures libdemo.a
    rm libdemo.debug
    equal "$(wrapgen scan --format=json --exclude=pick libdemo.so | jq -c '[.functions[] | [.symbol, .status, .signature]]')" \
        '[["helper","wrapped",null],["pick","skipped",null],["report","wrapped",null]]'
}

@test "callees show through static functions, in an archive and in a stripped shared library" {
    member chain.c -fPIC -fno-inline <<'END'
int puts(const char *), getpid(void), near(void);
static int deep(int n) { return n ? deep(n - 1) * getpid() + near() : 0; }
static int first(int n) { return deep(n) + 1; }
int near(void) { return puts("near") + 1; }
int entry(int n) { return first(n) + 2; }
int leaf(int n) { return n; }
END
    gcc -O2 -fPIC -fno-inline -ffunction-sections -fno-plt -c chain.c -o apart.o && ar qcs libapart.a apart.o
    gcc -s -shared chain.o -o libplt.so
    gcc -s -shared -Wl,-Bsymbolic apart.o -o libgot.so
    for library in libdemo.a libapart.a libplt.so libgot.so; do
        [[ $(uname -m) == x86_64 || $library == lib@(demo.a|plt.so) ]] || continue # see docs/investigating.md
        equal "$library $(wrapgen scan --format=json $library | jq -c '.functions | map({(.symbol): (.calls | sort)}) | sort | add')" \
            "$library "'{"entry":["getpid","near"],"leaf":[],"near":["puts"]}'
    done
}
