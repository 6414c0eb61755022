#!/usr/bin/env bash
# toolchains.sh BUILD [NAME...]: runs the suites that link programs with other toolchains than the one
# that built wrapcc. micromamba installs them from conda-forge, under BUILD/toolchains.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
shift
[ $# -gt 0 ] || set -- oldest newest intel
triple=$(uname -m)-conda-linux-gnu
suites=(calls stacks unwinding linking shared machine_code source arguments regions processes recording openmp
    driver control coverage scan)
TEST_BUILDING_CC=$(command -v cc)
export TEST_BUILDING_CC

packages() { micromamba "$1" --quiet --yes --always-copy --prefix "$prefix" --channel conda-forge "${@:2}"; }

# shim COMMAND PROGRAM [ARGUMENT...]
shim() {
    printf '#!/bin/sh\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$shims/$1"
    chmod +x "$shims/$1"
}

# Programs run on the toolchain's C library, and see the system's other libraries last.
use_gcc() {
    local libc=$prefix/$triple/sysroot/lib64 tool
    local folders=$libc:$prefix/lib:/usr/lib/${triple/conda-/}
    printf '*link:\n+ -rpath-link .:%s %%{!static:%%{!static-pie:%%{!r:%%{!shared:%s}}}}\n' "$folders" \
        "--disable-new-dtags -rpath $folders -dynamic-linker $(echo "$libc"/ld-linux-*)" >"$shims/specs"
    for tool in gcc g++ gfortran; do
        shim "$tool" "$prefix/bin/$triple-$tool" -specs="$shims/specs" -idirafter /usr/include
    done
    shim system-gcc env PATH="$PATH" gcc # the system's MPI needs the system's C library
    export OMPI_CC=$shims/system-gcc MPICH_CC=$shims/system-gcc
    shim cc "$shims/gcc"
    shim c++ "$shims/g++"
    for tool in ld ld.bfd ar nm objcopy strip gcc-ar; do
        ln -s "$prefix/bin/$triple-$tool" "$shims/$tool"
    done
}

use_oldest() {
    if [ ! -d "$prefix" ]; then
        packages create {gcc,gxx,gfortran}_impl_linux-64=8.5 sysroot_linux-64=2.28
        packages install --no-deps binutils_impl_linux-64=2.31
        # That linker is too old for the debug sections and notes of the compiler's own files.
        find "$prefix/lib/gcc" "$prefix/$triple/lib" -type f -name '*.[ao]' \
            -exec objcopy --strip-debug --remove-section=.note.gnu.property {} \;
    fi
    use_gcc
    runtime_compiler="$TEST_BUILDING_CC --sysroot=$prefix/$triple/sysroot"
}

use_newest() {
    [ -d "$prefix" ] || packages create gcc gxx gfortran clang clangxx lld mold llvm-tools compiler-rt
    use_gcc
    ln -s "$prefix"/bin/{clang,clang++,ld.lld,ld.mold,llvm-ar} "$shims"
    runtime_compiler=$prefix/bin/clang
}

# Intel's compilers stand in for clang, on which they are built. They take their start files
# from the distribution's gcc, which need not be the one on PATH.
use_intel() {
    [ -d "$prefix" ] || packages create dpcpp_impl_linux-64
    shim clang "$prefix/bin/icx" --gcc-toolchain=/usr
    shim clang++ "$prefix/bin/icpx" --gcc-toolchain=/usr
    ln -s "$prefix/bin/compiler/llvm-ar" "$shims"
}

failed=0
for name in "$@"; do
    home=$build/toolchains/$name
    prefix=$home/prefix shims=$home/shims
    rm -rf "$shims" "$home/build"
    mkdir -p "$shims" "$home/build"
    unset OMPI_CC MPICH_CC
    runtime_compiler=$TEST_BUILDING_CC
    case $name in
    oldest) use_oldest ;;
    newest) use_newest ;;
    intel) use_intel ;;
    *) echo "toolchains.sh: $name: not oldest, newest or intel" >&2 && exit 2 ;;
    esac
    cp -a "$build"/{bin,include,lib,libexec,share} "$home/build"
    mkdir "$home/build/objects"
    cp -a "$build"/objects/{prerequisites,tools,tools.a} "$home/build/objects"
    ln -s "$build/node_modules" "$home/build"
    make --no-print-directory -s -j"$(nproc)" runtime-only BUILD="$home/build" OTHER_TARGETS= CC="$runtime_compiler" >/dev/null
    echo "# With the $name toolchain"
    PATH=$shims:$PATH TEST_TOOLCHAIN=$name tests/run.sh "$home/build" "${suites[@]}" || failed=1
done
exit $failed
