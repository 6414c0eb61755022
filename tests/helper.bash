# Shared by all suites. A test builds a program plain and wrapped, runs both, and compares.
# shellcheck disable=SC2154 # bats sets $status and $output

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${TEST_BUILD:-$ROOT/build}
LAUNCH=()
WIDEST=-march=native
# shellcheck disable=SC2034 # for the suites
PROTECTED=-fcf-protection NARROW=-m32 NARROW_EMULATION=elf_i386
# shellcheck disable=SC2034 # the same
[ "$(uname -m)" = x86_64 ] || PROTECTED=-mbranch-protection=standard NARROW=-mabi=ilp32 NARROW_EMULATION=aarch64linux32

setup() {
    unset "${!WRAP@}" "${!SLURM_@}" COLUMNS NO_COLOR XDG_CACHE_HOME MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS
    export PATH=$BUILD/bin:$PATH HOME=$BATS_TEST_TMPDIR/home TMPDIR=$BATS_TEST_TMPDIR/tmp LC_ALL=C.UTF-8
    # A command that dies leaves its memory to the system; a sanitizer's finding is no status 1.
    export ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=^tcp
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    mkdir "$HOME" "$TMPDIR" "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
    [ -z "${TEST_EMULATED:-}" ] || emulate_aarch64
}

# From here on, the usual tools build for AArch64, and `same` runs under qemu. cc stays this
# machine's.
emulate_aarch64() {
    local tool prefix=aarch64-linux-gnu shims=$BATS_TEST_TMPDIR/shims
    need $prefix-{gcc,g++,gfortran} qemu-aarch64
    mkdir "$shims"
    for tool in gcc g++ gfortran gcc-ar ar nm objcopy strip; do
        ln -s "$(command -v $prefix-$tool)" "$shims/$tool"
    done
    for tool in ld.lld ld.mold; do
        ! command -v $tool >/dev/null || ln -s "$(command -v $tool)" "$shims/$prefix-$tool"
    done
    for tool in clang clang++; do
        command -v $tool >/dev/null || continue
        printf '#!/bin/sh\nexec %s --target=%s "$@"\n' "$(command -v $tool)" $prefix >"$shims/$tool"
        chmod +x "$shims/$tool"
    done
    export PATH=$shims:$PATH WRAP_CC=gcc WRAP_CXX=g++ QEMU_LD_PREFIX=/usr/$prefix QEMU_CPU=max,pauth-impdef=on
    LAUNCH=(qemu-aarch64)
    [ "$TEST_EMULATED" != machine ] || emulate_machine
    # shellcheck disable=SC2034 # for the suites
    WIDEST=-march=armv8.2-a+sve PROTECTED=-mbranch-protection=standard
}

emulate_machine() {
    local kernels=(/usr/lib/debian-installer/images/*/arm64/text/debian-installer/arm64/linux)
    export MACHINE_KERNEL=${kernels[0]} MACHINE_INIT=$BATS_TEST_TMPDIR/init
    need qemu-system-aarch64 cpio
    [ -f "$MACHINE_KERNEL" ] || missing "Debian's kernel for arm64"
    gcc -static -O2 -D_GNU_SOURCE "$ROOT/tests/machine/init.c" -o "$MACHINE_INIT"
    LAUNCH=("$ROOT/tests/machine/run.sh")
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# need PROGRAM-OR-LIBRARY...
need() {
    local thing
    for thing in "$@"; do
        command -v "$thing" >/dev/null || [ -f "$(cc -print-file-name="$thing")" ] || missing "$thing"
    done
}

missing() {
    [ -z "${CI:-}" ] || fail "$1 is missing"
    skip "$1 is missing"
}

# find_linkers [COMPILER]: sets LINKERS to those besides GNU ld that the compiler can use.
find_linkers() {
    local linker
    LINKERS=()
    for linker in gold lld mold; do
        if "${1:-gcc}" -fuse-ld=$linker -Wl,--gc-sections -x c - -o "$TMPDIR/probe" 2>/dev/null \
            <<<'int main(void) { return 0; }'; then
            LINKERS+=("$linker")
        elif [ -n "${CI:-}" ]; then
            fail "${1:-gcc} cannot link with $linker"
        fi
    done
}

need_linker() {
    find_linkers
    [[ " ${LINKERS[*]} " == *" $1 "* ]] || missing "a gcc that links with $1"
}

equal() {
    [ "$1" = "$2" ] || fail "expected: $2" "     got: $1"
}

contains() {
    [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

lacks() {
    [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# refuses STATUS MESSAGE COMMAND...: the command fails so, and that is its first line.
refuses() {
    local expected=$1 message=$2
    shift 2
    run timeout 20 "$@"
    equal "$status: ${lines[0]}" "$expected: $message"
}

# member FILE [FLAGS...] <SOURCE: compiles the source into lib$LIBRARY.a, by default libdemo.a.
member() {
    local file=$1
    shift
    cat >"$file"
    "${MEMBER_CC:-gcc}" -O2 "$@" -c "$file" -o "${file%.*}.o"
    ar qcs "lib${LIBRARY:-demo}.a" "${file%.*}.o"
}

# shared NAME [FLAGS...] <SOURCE
shared() {
    local name=$1
    shift
    cat >"$name.c"
    gcc -O2 -shared -fPIC "$name.c" -Wl,-rpath,"$PWD" -L. "$@" -o "lib$name.so"
}

# A library for tests that need only something to call.
demo_library() {
    member one.c "$@" <<<'int one(void) { return 1; }'
    member two.c "$@" <<<'int one(void); int two(void) { return one() + one(); }'
    member apply.c "$@" <<<'long apply(long (*f)(long), long x) { return f(x) + 1; }'
    cat >demo.h <<<'int one(void), two(void); long apply(long (*)(long), long);'
}

# The same with a program, main.c, that calls one() once and two() twice.
demo_program() {
    demo_library "$@"
    cat >main.c <<'END'
#include "demo.h"
#include <stdio.h>
int main(void)
{
    int sum = one();
    for (volatile int i = 0; i < 2; i++)
        sum += two();
    return printf("%d\n", sum) < 0;
}
END
}

# With one of toolchains.sh's, there is then nothing to compare.
plain_fails() {
    [ -n "${TEST_TOOLCHAIN:-}" ] || return 1
    skip "the plain program fails with this toolchain"
}

# both [--wrap...] COMPILER ARGUMENTS...: links ./plain and ./wrapped. Wraps `demo` unless told.
both() {
    local options=()
    while [[ $1 == --wrap* ]]; do
        options+=("$1")
        shift
    done
    [[ ${options[*]} == *--wrap=* ]] || options+=(--wrap=demo)
    "$@" -o plain || plain_fails
    wrapcc "${options[@]}" "$@" -o wrapped
}

# crowd: writes crowd.c. With CROWDED=1 its crowd() uses up the first return stubs, which differ from
# the others, and returns how often it has called one().
crowd() {
    cat >crowd.c <<END
#include <stdlib.h>
int one(void);
long crowd(void)
{
    if (!getenv("CROWDED") || !atoi(getenv("CROWDED")))
        return 0;
    $(seq 5000 | sed 's/.*/one();/')
    return 5000;
}
END
}

# program [FLAGS...] <SOURCE: both, for a C program and libdemo.a.
program() {
    cat >main.c
    both gcc -O2 -g -D_GNU_SOURCE -pthread main.c libdemo.a "$@" -ldl
}

# same [ARGUMENTS...]: both programs print the same and end with $STATUS, by default 0. The wrapped
# one leaves its profile in ./run. The array LAUNCH may hold a launcher.
same() {
    rm -rf run
    run timeout 120 "${LAUNCH[@]}" ./plain "$@"
    plain_output=$output
    equal "plain: $status" "plain: ${STATUS:-0}" || plain_fails
    again "$@"
}

# again [ARGUMENTS...]: like the last `same`, without running the plain program once more.
again() {
    rm -rf run
    local launch=("${LAUNCH[@]}")
    [ -z "${TEST_EMULATED:-}" ] || [ "$(head -c2 wrapped)" != '#!' ] || launch=()
    WRAP_OUT=run run timeout 120 "${launch[@]}" ./wrapped "$@"
    equal "$output" "${plain_output?}"
    equal "wrapped: $status" "wrapped: ${STATUS:-0}"
}

# same_under_wraprun OPTIONS...: like `same`, for the plain program under wraprun.
same_under_wraprun() {
    rm -f wrapped
    printf '#!/bin/sh\nexec wraprun %s %s ./plain "$@"\n' "$*" \
        "${TEST_EMULATED:+env ${LAUNCH[*]} -E LD_PRELOAD=$BUILD/lib/wrapcc/aarch64/libwrapcc-preload.so}" >wrapped
    chmod +x wrapped
    same
}

# use_mpi openmpi|mpich RANKS: sets MPICC, MPIFC and LAUNCH.
use_mpi() {
    need "mpicc.$1" "mpirun.$1"
    export MPICC=mpicc.$1 MPIFC=mpifort.$1
    LAUNCH=("mpirun.$1" -n "$2")
    # An input that never ends: mpirun may die passing on the end to ranks that are gone.
    [ -p "$BATS_TEST_TMPDIR/input" ] || mkfifo "$BATS_TEST_TMPDIR/input"
    exec 0<>"$BATS_TEST_TMPDIR/input"
}

# report FILTER: applies a jq filter to the report of ./run.
report() {
    wrapprof report --format=json run | jq -r "$1"
}

# holds FILTER: the filter is true of the report, where f("x") is a function's row.
holds() {
    [ "$(report 'def f($s): .functions[] | select(.symbol == $s); '"$1")" = true ] ||
        fail "does not hold: $1" "$(wrapprof run)"
}

# counted SYMBOL=CALLS...: exactly these functions were called, so often.
counted() {
    equal "$(report '[.functions[] | "\(.symbol)=\(.calls)"] | sort | join(" ")')" \
        "$(printf '%s\n' "$@" | LC_ALL=C sort | paste -sd ' ')"
}

# paths OUTER/INNER=CALLS...: exactly these call paths were taken, from any sites.
paths() {
    equal "$(wrapprof tree --format=json run | jq -r '
        reduce .nodes[] as $node ({names: {}, calls: {}};
            ((.names["\($node.parent)"] // "") + $node.symbol) as $path
            | .names["\($node.id)"] = $path + "/" | .calls[$path] += $node.calls)
        | .calls | to_entries | map("\(.key)=\(.value)") | sort | join(" ")')" \
        "$(printf '%s\n' "$@" | LC_ALL=C sort | paste -sd ' ')"
}

# in_every_mode SYMBOL=CALLS...: same and counted, in each mode and with each clock.
in_every_mode() {
    WRAP_MODE=count same
    counted "$@"
    WRAP_MODE=light again
    counted "$@"
    WRAP_CLOCK=monotonic again
    counted "$@"
    again
    counted "$@"
}

# read_back FORMAT FILTER [RUN]: exports the run, reads that back, and the jq filter is true of the
# result. There $report is the run's report, and `agrees` says that each function's figures are its.
read_back() {
    local out=export.$1
    need node
    [ "$1" != paraver ] || out=export.prv
    export TRACE_ENGINE=${BUILD%/sanitized}/node_modules/@paulirish/trace_engine
    [ "$1" != chrome ] || [ -d "$TRACE_ENGINE" ] || missing "Chromium's trace engine"
    [ "$1" != otf2 ] || need otf2-print
    rm -rf "$out"
    wrapprof export "${3:-run}" --format="$1" -o "$out"
    node "$ROOT/tests/readers/read.mjs" "$1" "$out" >read.json
    [ -s read.json ]
    # shellcheck disable=SC2016 # jq's variables
    jq -e --argjson report "$(wrapprof --format=json "${3:-run}")" '
        def near($x): (. - $x | fabs) <= 2e-5 + $x / 1000;
        def agrees: .functions as $read | all($report.functions[]; . as $row | $read[.name]
            | (.calls // $row.calls) == $row.calls and (.self | near($row.exclusive_seconds)));
        '"$2" read.json >/dev/null || fail "$1: does not hold: $2" "$(jq -c . read.json)" "$(wrapprof "${3:-run}")"
}
