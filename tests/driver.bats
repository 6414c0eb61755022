#!/usr/bin/env bats
# wrapcc finds the library that the linker would, and otherwise stays out of the way.
load helper

# links COMPILER ARGUMENTS...: wraps `demo`, and the usual program's calls are counted.
links() {
    both "$@"
    same
    counted one=1 two=2
}

@test "a library is found in every form that the linker takes" {
    demo_program
    gcc -c main.c
    gcc -shared one.o two.o -o libdemo.so
    links gcc main.o -L. -l:libdemo.a
    links gcc main.o -l :libdemo.a -L .
    links gcc main.o "$PWD/libdemo.a"
    links gcc main.o -static -L. -ldemo
    links gcc main.o -L. -Wl,-Bstatic -ldemo -Wl,-Bdynamic
    links gcc main.o -Wl,-L,.,--push-state,-Bstatic,--library=demo,--pop-state
    links gcc main.o -Xlinker --library-path=. -Xlinker -l -Xlinker :libdemo.a
    LIBRARY_PATH=$PWD links gcc main.o -l:libdemo.a
}

@test "a library may be named by its path or its file" {
    demo_program
    mkdir "a folder, ü"
    mv libdemo.a "a folder, ü"
    export WRAP_CACHE="$PWD/my cäche"
    for name in "a folder, ü/libdemo.a" libdemo.a libdemo -ldemo; do
        links --wrap="$name" gcc main.c -L"a folder, ü" -ldemo
    done
}

@test "the first -L folder wins, but a library for another processor is passed over" {
    demo_program
    mkdir first second foreign
    mv libdemo.a second
    LIBRARY=demo member other.c <<<'int one(void) { return 10; } int two(void) { return 20; }'
    mv libdemo.a first
    gcc "$NARROW" -c one.c -o foreign/one.o
    ar qcs foreign/libdemo.a foreign/one.o
    both gcc main.c -ldemo -Lforeign -Lfirst -Lsecond 2>/dev/null
    same
    equal "$output" 50
}

@test "libraries that the compiler or a wrapper around it adds are seen" {
    demo_program
    printf '#!/bin/sh\nexec gcc "$@" %s/libdemo.a\n' "$PWD" >democc
    chmod +x democc
    links ./democc main.c

    need gfortran
    echo 'print *, 1; end' >main.f90
    both --wrap=gfortran gfortran -static-libgfortran main.f90
    same
    holds 'f("_gfortran_st_write").calls == 1'
}

@test "sysroots, and the linker's own folders under them, are searched" {
    demo_program
    mkdir -p root/opt/lib root/usr/local/lib
    ln -s /lib /lib64 root/
    ln -s /usr/lib /usr/lib64 root/usr/
    mv libdemo.a root/opt/lib/
    gcc -c main.c
    links gcc --sysroot="$PWD/root" main.o -L=/opt/lib -ldemo
    echo 'INPUT(/opt/lib/libdemo.a)' >root/opt/lib/libouter.a
    links gcc --sysroot="$PWD/root" main.o -Lroot/opt/lib -louter
    mv root/opt/lib/libdemo.a root/usr/local/lib/
    links gcc --sysroot="$PWD/root" main.o -ldemo
}

@test "response files may nest, quote, and hold wrapcc's own options" {
    demo_program
    mkdir "my libs"
    mv libdemo.a "my libs"
    printf '"-Lmy libs"\r\n-ldemo\r\n' >inner
    : >empty
    echo 'main.c @empty @inner' >outer
    links gcc @outer
    links gcc main.c -Wl,@inner
    echo '--wrap=demo @outer -o wrapped' >options
    rm wrapped
    wrapcc @options
    same
    counted one=1 two=2
}

@test "a library inside a linker script is found, and so is one that is a script" {
    find_linkers
    demo_program
    mkdir lib
    mv libdemo.a lib
    echo '/* GROUP(decoy.a) */ GROUP ( "libdemo.a" AS_NEEDED ( -lm ) )' >lib/libouter.so
    for linker in bfd "${LINKERS[@]}"; do
        links gcc -fuse-ld="$linker" main.c -Llib -louter
    done
    echo 'INPUT(-ldemo)' >lib/libsuite.a
    links --wrap=suite gcc main.c -Llib -lsuite
    equal "$(report '.libraries[0].name')" suite
}

@test "clang may name its linker by path" {
    need clang ld.lld
    demo_program
    links clang --ld-path="$(command -v ld.lld)" main.c libdemo.a
    contains "$(readelf -p .comment wrapped)" LLD
    links clang -fuse-ld="$(command -v ld.gold)" main.c libdemo.a
}

@test "steps that do not link, and links that name no library, are the compiler's alone" {
    demo_program
    for step in -c -S -E -M; do
        gcc $step main.c -o plain
        wrapcc --wrap=missing $step main.c -o wrapped
        cmp plain wrapped
    done
    gcc main.c libdemo.a -o plain
    wrapcc main.c libdemo.a -o wrapped
    cmp plain wrapped
    WRAP=m,fftw3 wrapcc main.c libdemo.a -o wrapped 2>log
    cmp plain wrapped
    [ ! -s log ]
    equal "$(wrapcc --wrap=demo -dumpmachine)" "$(gcc -dumpmachine)"
    equal "$(wrapcc --wrap=demo -print-prog-name=ld)" "$(gcc -print-prog-name=ld)"
}

@test "the compiler is the first argument, else the variable's, and ends as it does" {
    printf '#!/bin/sh\nprintf "[%%s]" "$@"\nexit 7\n' >fake
    chmod +x fake
    run wrapcc ./fake -c "a b.c" '' --wrap=x
    equal "$status $output" "7 [-c][a b.c][]"
    WRAP_CXX="./fake -std=c++11" WRAP_CC=false run wrapcxx -c x.cc
    equal "$status $output" "7 [-std=c++11][-c][x.cc]"
    WRAP_FC=./fake run wrapfc --wrap=x x.f90
    equal "$status" 7
    refuses 1 "wrapcc: nocc: cannot run it: No such file or directory; install it, or put its folder on PATH" \
        env WRAP_CC=nocc wrapcc -c x.c
}

@test "variables do what the options do" {
    demo_program
    gcc main.c libdemo.a -o plain
    WRAP="m demo" WRAP_SCOPE=all wrapcc main.c libdemo.a -o wrapped
    same
    paths one=1 two=2 two/one=4
    WRAP=demo WRAP_VERBOSE=1 run wrapcc main.c libdemo.a
    contains "$output" "wrapcc: wrapping libdemo.a as "
    contains "$output" "wrapcc: running objcopy --redefine-syms="
}

@test "a mistyped name fails the link and gets the nearest library; in WRAP it only warns" {
    demo_program
    refuses 1 "wrapcc: --wrap=dmeo: this link uses no such library; the nearest on the line is demo" \
        wrapcc --wrap=dmeo main.c -L. -ldemo -lm
    [ ! -e a.out ]
    refuses 0 "wrapcc: WRAP=dmeo: no such library or recipe; the nearest on the line is demo" \
        env WRAP=dmeo wrapcc main.c -L. -ldemo
}

@test "a failure to wrap fails the link and says why" {
    demo_program
    refuses 1 "wrapcc: -ldemo: cannot find it; add its folder with -L" wrapcc --wrap=demo main.c -ldemo
    refuses 1 "wrapcc: libdemo.a: objcopy failed on it: no message" \
        env WRAP_OBJCOPY=false wrapcc --wrap=demo main.c libdemo.a
    run wrapcc --wrap=c -static main.c libdemo.a
    contains "$status $output" "this is the C library, which the measurement itself runs on"
    gcc "$NARROW" -c one.c
    refuses 1 "wrapcc: libdemo.a: this link is for $NARROW_EMULATION; wrapcc wraps 64-bit x86-64 and AArch64 code only" \
        wrapcc --wrap=demo "$NARROW" -nostdlib one.o libdemo.a
    [ ! -e a.out ]
    equal "$(ls "$TMPDIR")" ""
}

@test "a compiler that goes around wrapcc's linker is caught" {
    demo_program
    printf '#!/bin/sh\nshift\nexec gcc "$@"\n' >sly
    chmod +x sly
    refuses 1 "wrapcc: app: nothing was wrapped: ./sly did not take its linker from -B; link with gcc or clang, or use \`wrapgen rewrite\`" \
        wrapcc --wrap=demo ./sly main.c libdemo.a -o app
    [ ! -e app ]
}

@test "nvcc, which refuses other compilers' options, links through its host compiler" {
    demo_program
    if ! command -v nvcc >/dev/null; then # this one behaves likewise
        mkdir bin
        printf '#!/bin/sh\ncase " $*" in *" -B"* | *" -f"*) exit 1 ;; esac\nexec gcc "$@"\n' >bin/nvcc
        chmod +x bin/nvcc
        PATH=$PWD/bin:$PATH
    fi
    links nvcc main.c libdemo.a
}

@test "flang, which refuses -B, is wrapped behind mpifort and under make too, and keeps its own linker" {
    need flang-new-19 ld.lld
    demo_library
    printf 'interface\ninteger function two() bind(c)\nend\nend interface\nprint *, two()\nend\n' >main.f90
    local flang
    flang=$(realpath "$(command -v flang-new-19)")
    mkdir -p own/bin && cp "$flang" own/bin/flang-new && ln -s "${flang%/bin/*}/lib" own
    printf '#!/bin/sh\necho >>linked\nexec %s "$@"\n' "$(command -v ld.lld)" >own/bin/ld.lld
    printf '#!/bin/sh\nexec flang-new-19 "$@"\n' >mpifort
    chmod +x own/bin/ld.lld mpifort
    for compiler in flang-new-19:bfd ./mpifort:ld own/bin/flang-new:lld; do
        both "${compiler%:*}" -fuse-ld="${compiler#*:}" main.f90 libdemo.a
        same
        counted two=1
    done
    printf 'wrapped: main.f90\n\town/bin/flang-new -fuse-ld=lld $< libdemo.a -o $@\n' >Makefile
    make -s -B -f Makefile -f "$BUILD/share/wrapcc/wrap.mk" WRAP=demo
    same
    counted two=1
    equal "$(wc -l <linked)" 3
}

@test "wrapcc never calls itself in a loop" {
    demo_program
    gcc main.c libdemo.a -o plain
    mkdir bin
    ln -s "$BUILD/bin/wrapcc" bin/cc
    printf '#!/bin/sh\nexec wrapcc "$@"\n' >bin/mycc
    chmod +x bin/mycc
    PATH=$PWD/bin:$PATH
    for command in cc "wrapcc wrapcc" "env WRAP_CC=wrapcc wrapcc" "env WRAP_CC=mycc wrapcc"; do
        rm -f wrapped
        $command --wrap=demo main.c libdemo.a -o wrapped
        same
        counted one=1 two=2
    done
}

@test "every command has --help with examples and --version, and bad usage is status 2" {
    for command in wrapcc wrapcxx wrapfc wrapgen wrapprof wraprun; do
        contains "$($command --help)" Examples:
        [[ $($command --version | sed -n 1p) =~ ^$command\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    done
    refuses 2 "wrapcc: --wrap-scop=all: no such option; see --help" wrapcc --wrap-scop=all x.c
    refuses 2 "wrapcc: --wrap-scope=some: no such value; use api or all" wrapcc --wrap-scope=some x.c
    refuses 2 "wrapcc: --wrap: needs a value; write --wrap=VALUE" wrapcc --wrap demo x.c
    refuses 2 "wrapgen: needs a command: scan, rewrite, check, list or cache; see --help" wrapgen
    refuses 2 "wrapprof: --format=xml: no such value; use text, csv or json" wrapprof --format=xml
    refuses 2 "wrapprof: --limit=-1: not a whole number; give one such as 10" wrapprof --limit=-1
}
