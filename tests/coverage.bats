#!/usr/bin/env bats
# wrapprof coverage.
load helper

# usage SYMBOL=USAGE...: exactly these functions are listed so.
usage() {
    equal "$(wrapprof coverage --format=json run | jq -r '[.functions[] | "\(.symbol)=\(.usage)"] | sort | join(" ")')" \
        "$(printf '%s\n' "$@" | LC_ALL=C sort | paste -sd ' ')"
}

# The program calls two(), which calls one(). It refers to apply(), and by an alias to rare().
partial_program() {
    demo_library -fPIC
    member rare.c -fPIC <<<'int rare(void) { return 3; } int _rare(void) __attribute__((alias("rare"))); int beside(void) { return 4; }'
    echo 'int _rare(void); int fallback(void) { return _rare(); }' >fallback.c
    printf '#include "demo.h"\nint fallback(void);\nint main(int n, char **v) { return n > 1 ? apply(0, fallback()) : two() - 2; }\n' >main.c
}

@test "an archive: called, referred to, and not used, with any linker and stripped" {
    find_linkers
    partial_program
    for linker in bfd "${LINKERS[@]}"; do
        both gcc -s -fuse-ld="$linker" -Wl,--gc-sections main.c fallback.c libdemo.a
        same
        usage two=called apply=referenced rare=referenced one=unused beside=unused
    done
    run wrapprof coverage run
    equal "${lines[0]}" "demo: 1 of 5 functions called, 2 referred to but never called, 2 not used"
    equal "$(wrapprof coverage --format=csv run | sed -n '1p;2p' | tr -d '\r' | xargs)" "library,symbol,name,usage,calls demo,two,two,called,1"
}

@test "quotes, backslashes and control characters in a name stay text in JSON" {
    partial_program
    objcopy --redefine-sym $'beside=a"b\\c\td' libdemo.a
    gcc -shared -Wl,--whole-archive libdemo.a -Wl,--no-whole-archive -o libdemo.so
    both gcc main.c fallback.c ./libdemo.so
    same
    usage two=called apply=referenced rare=referenced one=unused 'a"b\c\x09d=unused'
}

@test "the program's own archives count as far as they are linked" {
    partial_program
    LIBRARY=own member fallback2.c <fallback.c
    LIBRARY=own member spare.c <<<'int beside(void); int spare(void) { return beside(); }'
    both --wrap-exclude=apply gcc main.c libown.a libdemo.a
    same
    usage two=called rare=referenced one=unused beside=unused
    both gcc main.c -Wl,--whole-archive libown.a -Wl,--no-whole-archive libdemo.a
    same
    usage two=called apply=referenced rare=referenced one=unused beside=referenced
}

@test "a shared library, by wrapcc and by wraprun" {
    partial_program
    gcc -shared -Wl,--whole-archive libdemo.a -Wl,--no-whole-archive -o libdemo.so
    both gcc main.c fallback.c -L. -ldemo -Wl,-rpath,"$PWD"
    same
    usage two=called apply=referenced rare=referenced one=unused beside=unused
    same_under_wraprun --wrap=demo --wrap-exclude=beside
    usage two=called apply=referenced rare=referenced one=unused
}

@test "a shared library that is never called is listed, and has no row in the report" {
    partial_program
    gcc -shared rare.o -o librare.so
    gcc -shared -fPIC -x c - -o liblater.so <<<'int later(void) { return 5; }'
    cat >loader.c <<<'void *dlopen(const char *, int); int dlclose(void *); __attribute__((constructor)) void load(void) { dlclose(dlopen("./liblater.so", 2)); }'
    both --wrap=demo,rare gcc main.c fallback.c loader.c -L. -lrare libdemo.a -ldl -Wl,-rpath,"$PWD"
    same
    equal "$(wrapprof coverage run | grep '^rare')" "rare: 0 of 2 functions called, 1 referred to but never called, 1 not used"
    holds '.notes | length == 1 and (.[0] | test("^No call was seen to .*: rare.$"))'
    holds '[.libraries[].name] == ["demo"]'
    gcc -shared one.o two.o apply.o -o libdemo.so
    gcc main.c fallback.c loader.c -L. -lrare -ldemo -ldl -Wl,-rpath,"$PWD" -o plain
    same_under_wraprun --wrap=demo,./liblater.so
    usage two=called apply=referenced one=unused later=unused
}

@test "references from LTO code show, in objects and in archives" {
    need clang ld.lld
    partial_program
    for compiler in gcc clang "clang -fuse-ld=lld -flto=thin"; do
        rm -f libown.a
        # shellcheck disable=SC2086 # several words
        set -- $compiler
        MEMBER_CC=$1 LIBRARY=own member fallback2.c -flto <fallback.c
        MEMBER_CC=$1 LIBRARY=own member spare.c -flto <<<'int beside(void); int spare(void) { return beside(); }'
        both "$1" -flto "${@:2}" main.c libown.a libdemo.a
        same
        usage two=called apply=referenced rare=referenced one=unused beside=unused
    done
}

@test "what is not known is not guessed" {
    partial_program
    mkdir failing && ln -s "$(type -P false)" failing/nm
    PATH=$PWD/failing:$PATH both gcc -flto main.c fallback.c libdemo.a
    same
    usage two=called apply=uncalled rare=uncalled one=uncalled beside=uncalled
    contains "$(wrapprof coverage run)" "The program's references to demo are not known"
    echo 'int main(void) { return 0; }' | gcc -x c - -o wrapped
    usage two=called
    contains "$(wrapprof coverage run)" "Not all functions of demo are listed"
}

@test "FFTW: the interface is the recipe's, static or shared" {
    need libfftw3.a libfftw3.so
    for library in -l:libfftw3.a -lfftw3; do
        both --wrap=fftw3 gcc -O2 "$ROOT/examples/fftw/heat.c" $library -lm
        same
        wrapprof coverage --format=csv run >"list$library"
    done
    diff list-l:libfftw3.a list-lfftw3
    contains "$(cat list-lfftw3)" "fftw3,fftw_execute,fftw_execute,called,800"
    contains "$(cat list-lfftw3)" "fftw3,fftw_export_wisdom,fftw_export_wisdom,unused,0"
    equal "$(wrapprof coverage --limit=4 run | grep -A4 '^  not used' | tail -4 | xargs)" \
        "$(grep ,unused, list-lfftw3 | cut -d, -f3 | LC_ALL=C sort | head -4 | xargs)"
}
