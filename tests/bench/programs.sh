#!/usr/bin/env bash
# How much slower whole programs get in profile mode.
source "$BENCH/common.sh"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

core=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
mkdir plain_files wrapped_files

# slower LABEL TARGET RUNS PLAIN... -- WRAPPED...: with the standard error, and the average call.
# Each runs in a folder of its own, one below this.
slower() {
    local word words=() plain=()
    for word in "${@:4}"; do
        if [ "$word" = -- ]; then
            plain=(env -C plain_files "${words[@]}") words=(env -C wrapped_files)
        else
            words+=("$word")
        fi
    done
    read -r _ _ _ _ ratio error < <(taskset -c "$core" ./stopwatch --together "$3" "${plain[@]}" -- "${words[@]}" 2>/dev/null)
    rm -rf "$WRAP_OUT"
    ./stopwatch 1 "${words[@]}" &>/dev/null # alone, for the times of its calls
    each=$(wrapprof --format=json "$WRAP_OUT" |
        jq '1e6 * ([.libraries[].exclusive_seconds] | add) / ([.libraries[].calls] | add)')
    row "  $1" "$(calculate "%+.1f +- %.1f" "100 * ($ratio - 1), 100 * $error") %" "$(calculate %.2f "$each") us" "$2"
}

# build NAME LIBRARIES COMMAND...: links NAME_plain and NAME_wrapped.
build() {
    "${@:3}" -o "$1_plain"
    wrapcc --wrap="$2" "${@:3}" -o "$1_wrapped"
}

heading "Whole programs: processor time; a call's self time"
if pkg-config --exists petsc; then
    read -ra flags <<<"$(pkg-config --cflags --libs petsc) -lm"
    options=(-ksp_type cg -pc_type jacobi -snes_rtol 1e-6 -ksp_max_it 100000)
    for points in 24000 46000; do
        build petsc petsc mpicc -O2 -DPOINTS=$points "$examples/petsc/bratu.c" "${flags[@]}"
        slower "PETSc, Newton-CG on $points points" "1 %" $((points < 40000 ? 15 : 5)) \
            ../petsc_plain "${options[@]}" -- ../petsc_wrapped "${options[@]}"
    done
fi
if has gmx; then
    "$here/../programs/water.sh"
    options=(gmx -quiet -nobackup mdrun -s ../topol.tpr -nt 1 -nsteps 300)
    slower "GROMACS and FFTW, by wraprun" "1 %" 7 "${options[@]}" -- wraprun --wrap=fftw3f "${options[@]}"
fi
if pkg-config --exists hdf5; then
    read -ra flags <<<"$(pkg-config --cflags --libs hdf5)"
    build hdf5 hdf5 cc -O2 -DFRAMES=100 "$examples/hdf5/frames.c" "${flags[@]}"
    slower "HDF5, compressed frames" "1 %" 7 ../hdf5_plain -- ../hdf5_wrapped
fi
if has libopenblas.a; then
    build products openblas cc -O2 "$here/products.c" -l:libopenblas.a -lm -pthread
    slower "static OpenBLAS, dgemm of 64" "1 %" 11 ../products_plain 64 -- ../products_wrapped 64
    slower "static OpenBLAS, dgemm of 16" "" 7 ../products_plain 16 -- ../products_wrapped 16
fi
if has libicui18n.a; then
    link=(c++ -O2 "$examples/collate/collate.cc" -l:libicu{i18n,uc,data}.a -ldl)
    build collate icui18n,icuuc "${link[@]}"
    slower "static ICU, collation" "" 3 ../collate_plain -- ../collate_wrapped
    wrapprof filter "$WRAP_OUT" >short.filter
    slower "  after wrapprof filter, by WRAP_FILTER" "5 %" 7 ../collate_plain -- env WRAP_FILTER=../short.filter ../collate_wrapped
    wrapcc --wrap=icui18n,icuuc --wrap-filter=short.filter "${link[@]}" -o collate_wrapped
    slower "  after wrapprof filter, by --wrap-filter" "5 %" 7 ../collate_plain -- ../collate_wrapped
fi
