#!/usr/bin/env bats
# Globs and Score-P filter files, at link time and at run time.
load helper

vector_program() {
    member vector.cc <<'END'
extern "C" { void vec_add() {} void vec_dot() {} void mat_mul() {} void mat_product() __attribute__((alias("mat_mul"))); }
namespace la { void solve(int) {} void solve(unsigned char) {} }
END
    cat >main.cc <<'END'
extern "C" { void vec_add(), vec_dot(), mat_mul(); }
namespace la { void solve(int), solve(unsigned char); }
int main() { vec_add(); vec_dot(); mat_mul(); la::solve(1); la::solve((unsigned char)1); }
END
    g++ -c main.cc
}

# keeps SYMBOL=CALLS...: the file `filter` leaves these, whether it is applied early or late.
keeps() {
    both --wrap-filter=filter gcc main.o libdemo.a
    same
    counted "$@"
    both gcc main.o libdemo.a
    WRAP_FILTER=filter same
    counted "$@"
}

@test "globs match symbols, display names and aliases" {
    vector_program
    both --wrap-include='vec_*' --wrap-include=la::solve --wrap-exclude='*dot' --wrap-exclude='_Z*Eh' gcc main.o libdemo.a
    same
    counted vec_add=1 _ZN2la5solveEi=1
    contains "$(wrapprof run)" "include vec_*, include la::solve, exclude *dot"
    both --wrap-include=mat_product gcc main.o libdemo.a
    same
    counted mat_mul=1
    lacks "$(nm wrapped)" vec_add.real
}

@test "random globs match what fnmatch says, in ASCII and in UTF-8" {
    "${TEST_BUILDING_CC:-cc}" -std=c23 -D_GNU_SOURCE -O1 -I"$ROOT" "$ROOT/tests/programs/patterns.c" \
        "$ROOT"/runtime/common/{rules,text}.c -o patterns
    for locale in C C.UTF-8; do
        LC_ALL=$locale ./patterns >result
        [[ $(cat result) =~ ^[0-9]{5}$ ]] || fail "$(head result)"
    done
}

@test "the last matching rule decides, and MANGLED lasts until the next action" {
    vector_program
    cat >filter <<'END'
SCOREP_FILE_NAMES_BEGIN EXCLUDE * SCOREP_FILE_NAMES_END
SCOREP_REGION_NAMES_BEGIN
  EXCLUDE vec_*#a comment in mid-word
          la::solve(unsigned\ char)
  INCLUDE MANGLED vec_d?t _ZN2la5solveEi
SCOREP_REGION_NAMES_END
SCOREP_REGION_NAMES_BEGIN EXCLUDE _ZN2la5solveEi mat_product INCLUDE
END
    keeps vec_dot=1 _ZN2la5solveEi=1
    contains "$(wrapprof run)" WRAP_FILTER=filter
}

@test "CRLF, a byte-order mark, blank lines and tabs read like a clean file" {
    vector_program
    printf '\xef\xbb\xbfSCOREP_REGION_NAMES_BEGIN\r\n\r\n\tEXCLUDE *  # all\r\n\r\nINCLUDE vec_add\r\nSCOREP_REGION_NAMES_END' >filter
    keeps vec_add=1
}

@test "a call that is filtered out at run time leaves its callees to its caller" {
    demo_library
    program <<<'long apply(long (*)(long), long); int one(void); long f(long x) { return one() + x; } int main(void) { return apply(f, -2); }'
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE apply' >filter
    WRAP_FILTER=filter in_every_mode one=1
    paths one=1
}

@test "a syntax error names the file, the line and the word" {
    demo_program
    bad() {
        printf '%b' "$1" >filter
        refuses 1 "wrapgen: filter$2" wrapgen scan --filter=filter libdemo.a
    }
    bad '\nEXCLUDE x' ":2: 'EXCLUDE' is outside any block; put SCOREP_REGION_NAMES_BEGIN before it"
    bad 'SCOREP_REGION_NAMES_BEGIN exclude x' ":1: 'exclude' has no action; put INCLUDE or EXCLUDE before it"
    bad 'SCOREP_FILE_NAMES_BEGIN SCOREP_REGION_NAMES_END' ":1: 'SCOREP_REGION_NAMES_END' ends a block that is not open; remove it or add the BEGIN line"
    bad 'SCOREP_FILE_NAMES_BEGIN INCLUDE MANGLED' ":1: 'MANGLED' has no meaning for file names; remove it"
    bad 'SCOREP_REGION_NAMES_BEGIN INCLUDE a \\\r\nb' ":1: '\\' ends in a backslash; remove it, as lists go on across lines by themselves"
    bad '\xff\xfeS\0C\0' ": the file is binary or UTF-16; save it as UTF-8 text"
    bad '' ": the file is empty; give it a SCOREP_REGION_NAMES_BEGIN block"

    echo 'INCLUDE one' >filter
    both gcc main.c libdemo.a
    equal "$(WRAP_FILTER=filter ./wrapped 2>&1)" "wrap: WRAP_FILTER=filter: line 1: 'INCLUDE' is outside any block; put SCOREP_REGION_NAMES_BEGIN before it; every function is measured"$'\n5'
}

@test "a user's recipe names libraries, hides functions and opens others" {
    demo_program
    mkdir recipes
    printf '\xef\xbb\xbfabout A suite\r\nlibraries de*\r\n\r\ninternal *  # all but\r\npublic one two\r\nsee one\r\n' >recipes/suite.recipe
    export WRAP_RECIPES=$PWD/none:$PWD/recipes
    both --wrap=suite gcc main.c libdemo.a
    same
    paths one=1 two=2 two/one=4
    contains "$(wrapgen scan libdemo.a)" "2 wrapped, 0 counted only, 1 skipped"
    [[ $(wrapgen list) =~ suite\ +A\ suite\ +de\* ]]
    echo 'hide x' >>recipes/suite.recipe
    refuses 1 "wrapgen: $PWD/recipes/suite.recipe:7: 'hide' is no keyword; start each line with about, libraries, internal, public, see, arguments, bindings, observer or watch" wrapgen list
}
