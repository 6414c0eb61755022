#!/usr/bin/env bats
# make WRAP=..., and other build systems with CC=wrapcc.
load helper

include_line() {
    echo "include $(PKG_CONFIG_PATH=$BUILD/share/pkgconfig pkg-config --variable=wrap_mk wrapcc)"
}

measures() {
    rm -rf run
    equal "$(WRAP_OUT=run "$1")" 5
    counted "${@:2}"
}

@test "setting, changing and dropping WRAP relinks, and never recompiles" {
    demo_program
    printf '%s\napp: main.o libdemo.a\n\t$(CC) $^ -o $@\n' "$(include_line)" >Makefile
    make -s
    cp app plain
    cp -p main.o first.o
    [ ! -e .wrap-stamp ]
    make -s WRAP=demo
    measures ./app one=1 two=2
    make -q WRAP=demo
    make -s WRAP=demo WRAP_SCOPE=all
    measures ./app one=5 two=2
    for name in one two; do
        echo "SCOREP_REGION_NAMES_BEGIN EXCLUDE $name" >filter
        WRAP=demo make -s WRAP_LINK_FILTER=filter
    done
    measures ./app one=1
    make -s
    cmp app plain
    make -q
    [ ! main.o -nt first.o ]
}

@test "implicit rules, three languages, clang, command-line variables, -j and sub-makes all wrap" {
    need gfortran clang
    demo_program
    mkdir sub bin
    cat >cxx.cc <<<'extern "C" int two(); int main() { __builtin_printf("%d\n", two() + 3); }'
    printf 'interface\ninteger function two() bind(c)\nend\nend interface\nprint "(i1)", two() + 3\nend\n' >sub/f.f90
    printf '../bin/f: f.f90\n\tgfortran $< ../libdemo.a -o $@\n' >sub/Makefile
    printf 'LDLIBS = libdemo.a\nall: main cxx\n\t$(MAKE) -C sub\nmain: main.o\n%s\n' "$(include_line)" >Makefile
    make -s -j4 CC=clang
    make -s -j4 CC=clang LDFLAGS=-s WRAP=demo
    measures ./main one=1 two=2
    measures ./cxx two=1
    measures bin/f two=1
    make -s -j4 CC=clang
    refuses 1 "bin/f: not wrapped" wrapgen check bin/f
}

@test "make says so if no link used a library that was named" {
    demo_program
    printf '%s\nLDLIBS = libdemo.a\nmain:\n' "$(include_line)" >Makefile
    run make -s WRAP=demo,gmp
    equal "$status $output" "0 make: WRAP=gmp: no link used this library, so it is not measured"
    equal "$(ls "$TMPDIR")" ""
}

@test "make says so if a compiler went around the stand-in, and not if a program was only copied" {
    demo_program
    printf '%s\nLDLIBS = libdemo.a\nmain:\ncopy: main\n\tsleep 0.02; cp main copy\n' "$(include_line)" >Makefile
    run make -s WRAP=demo CC='env -u COMPILER_PATH gcc'
    equal "$status $output" "0 make: main is not wrapped: its compiler takes no linker from COMPILER_PATH; put wrapcc before the compiler"
    run make -s -B WRAP=demo CC='env -u COMPILER_PATH wrapcc gcc'
    equal "$status $output" "0 "
    measures ./main one=1 two=2
    run make -s WRAP=demo copy
    equal "$status $output" "0 "
}

@test "both of PETSc's own styles work, in either order of includes" {
    pkg-config --exists petsc || missing petsc
    petsc=$(pkg-config --variable=prefix petsc)
    export PETSC_DIR=$petsc
    cp "$ROOT/examples/petsc/bratu.c" .
    user="include $petsc/share/petsc/Makefile.user"
    conf=$(printf 'include %s\n' "$petsc"/lib/petsc/conf/{variables,rules})
    conf+=$'\nbratu: bratu.o\n\t$(CLINKER) -o $@ $^ $(PETSC_LIB)'
    for text in "$user"$'\n'"$(include_line)" "$(include_line)"$'\n'"$conf" "$conf"$'\n'"$(include_line)"; do
        echo "$text" >Makefile
        rm -f bratu
        make -s bratu
        make -s bratu WRAP=petsc
        contains "$(wrapgen check bratu)" petsc
    done
}

@test "the modulefile puts the commands on PATH" {
    [ -f /usr/share/modules/init/bash ] || missing environment-modules
    equal "$(PATH=${PATH#*:} bash -c ". /usr/share/modules/init/bash; module use '$BUILD/share/modulefiles'
        module load wrapcc; command -v wrapcc")" "$BUILD/bin/wrapcc"
}

project() {
    demo_program
    mkdir "lib"
    mv libdemo.a lib
    export LDFLAGS=-L$PWD/lib
}

@test "CMake, with wrapcc as the compiler or as a launcher, probes as it does with the plain one" {
    need cmake ccache
    project
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 4.4)
project(app C)
include(CheckLibraryExists)
check_library_exists(demo one "" HAVE_ONE)
check_library_exists(demo none "" HAVE_NONE)
message("${CMAKE_C_COMPILER_ID} ${HAVE_ONE}/${HAVE_NONE} ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} ${CMAKE_C_IMPLICIT_LINK_LIBRARIES}")
add_executable(app main.c)
target_link_libraries(app demo)
END
    export WRAP=demo
    equal "$(CC=wrapcc cmake -B wrapped 2>&1 >/dev/null)" "$(cmake -B plain 2>&1 >/dev/null)"
    cmake --build wrapped
    measures wrapped/app one=1 two=2
    cmake -B launched -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_C_LINKER_LAUNCHER=wrapcc
    cmake --build launched
    measures launched/app one=1 two=2
    equal "$(find . -name 'wrap-*')" ""
}

@test "Meson builds with ccache in front of wrapcc" {
    need meson ninja ccache
    project
    cat >meson.build <<'END'
project('app', 'c')
cc = meson.get_compiler('c')
assert(cc.get_id() == 'gcc' and cc.get_linker_id() == 'ld.bfd')
assert(cc.run('int one(void); int main(void) { return one(); }', args: '-ldemo').returncode() == 1)
executable('app', 'main.c', link_args: '-ldemo')
END
    export WRAP=demo
    lacks "$(CC="ccache wrapcc" meson setup out 2>&1)" "wrapcc:"
    ninja -C out
    measures out/app one=1 two=2
    equal "$(find . -name 'wrap-*')" ""
}

@test "Autoconf and libtool configure alike, and wrap a library that the project builds itself" {
    need autoreconf libtoolize
    demo_program
    rm ./*.o libdemo.a
    cat >configure.ac <<'END'
AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AM_PROG_AR
LT_INIT
AC_LANG_WERROR
AC_CHECK_LIB([m], [cos])
AC_CHECK_SIZEOF([long])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
    printf '%s\n' 'lib_LTLIBRARIES = libdemo.la' 'libdemo_la_SOURCES = one.c two.c' 'bin_PROGRAMS = app' \
        'app_SOURCES = main.c' 'app_LDADD = libdemo.la' >Makefile.am
    autoreconf -i
    mkdir plain wrapped
    export WRAP=demo
    (cd plain && CC=gcc ../configure >log 2>&1)
    (cd wrapped && CC=wrapcc ../configure >log 2>&1 && make -s)
    diff plain/log <(sed s/wrapcc/gcc/g wrapped/log)
    measures wrapped/app one=1 two=2
    equal "$(find . -name 'wrap-*')" ""
}

@test "make wraps with a gcc that finds its own collect2 and ld first, as conda's does" {
    need_linker lld
    demo_program
    mkdir own
    ln -s "$(gcc -print-prog-name=collect2)" "$(command -v ld)" "$(command -v ld.lld)" own
    # shellcheck disable=SC2016 # make's variables
    printf 'include %s/share/wrapcc/wrap.mk\napp: ; gcc -Bown $(FLAGS) main.c libdemo.a -o $@\n' "$BUILD" >Makefile
    make -s WRAP=demo
    measures ./app one=1 two=2
    lacks "$(readelf -p .comment app)" LLD
    make -sB WRAP=demo FLAGS=-fuse-ld=lld
    measures ./app one=1 two=2
    contains "$(readelf -p .comment app)" LLD
}
