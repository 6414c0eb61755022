#!/usr/bin/env bash
# What is added to starting, compiling and linking, and what wrapgen takes.
# shellcheck disable=SC2016 # a variable for the shell that is started
source "$BENCH/common.sh"

heading "Added to a command"
cc -O2 -c "$here/once.c" "$examples/fftw/heat.c"
cc once.o libtiny.a -o once_plain
wrapcc --wrap=tiny once.o libtiny.a -o once_wrapped
more_time "  start-up and exit" "1 ms" 301 ./once_plain -- ./once_wrapped
row "    memory" "+$more_kib KiB" "" "1024 KiB"
more_time "  the same under wraprun" "" 101 ./once_plain -- wraprun --wrap=m ./once_plain

if pkg-config --exists petsc; then
    read -ra petsc <<<"$(pkg-config --cflags --libs petsc) -lm"
    mpicc -c "$examples/petsc/bratu.c" "$here/start.c" "${petsc[@]}"
    mpicc start.o "${petsc[@]}" -o start_plain
    wrapcc --wrap=petsc mpicc start.o "${petsc[@]}" -o start_wrapped
    more_time "  start-up and exit with PETSc" "10 ms" 201 ./start_plain -- ./start_wrapped
    more_time "  linking PETSc, cold cache" "1000 ms" 5 mpicc bratu.o "${petsc[@]}" -- \
        sh -c 'rm -rf "$WRAP_CACHE" && exec "$@"' - wrapcc --wrap=petsc mpicc bratu.o "${petsc[@]}"
fi

more_time "  compiling only" "2 ms" 101 cc -c "$here/tiny.c" -- wrapcc --wrap=fftw3 -c "$here/tiny.c"
link=(heat.o -l:libfftw3.a -lm)
for compiler in gcc clang "gcc -static"; do
    read -ra command <<<"$compiler"
    ! has "${command[0]}" || more_time "  linking FFTW, warm cache, $compiler" "20 ms" 31 \
        "${command[@]}" "${link[@]}" -- wrapcc --wrap=fftw3 "${command[@]}" "${link[@]}"
done
if has libopenblas.a; then
    cc -O2 -c "$here/products.c"
    link=(products.o -l:libopenblas.a -lm -pthread)
    more_time "  linking OpenBLAS, warm cache" "" 5 cc "${link[@]}" -- wrapcc --wrap=openblas "${link[@]}"
fi

heading "wrapgen rewrite, beside one objcopy run"
for name in fftw3 gmp lapack crypto icui18n openblas; do
    has lib$name.a || continue
    archive=$(cc -print-file-name=lib$name.a) target="2 x" runs=5
    [ $name != openblas ] || target="1 x" runs=1
    [ $name != lapack ] || archive=$(cc -print-file-name=lapack/liblapack.a) # not OpenBLAS's stand-in
    wrapgen scan --scope=all --format=csv "$archive" |
        awk -F, 'NR > 1 && !seen[$1]++ { print $1, $1 ".real" }' >names
    more_time "  lib$name.a, $(ar t "$archive" | wc -l) members" "$target" $runs \
        objcopy --redefine-syms=names "$archive" renamed.a -- \
        wrapgen rewrite --scope=all "$archive" -o rewritten.a
done

heading "wrapgen scan"
for library in libfftw3.a libopenblas.a libpetsc_real.so; do
    ! has $library || takes "  $library" "" 1 wrapgen scan "$(cc -print-file-name=$library)"
done
