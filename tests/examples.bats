#!/usr/bin/env bats
# The case studies. Each `make run` compares the wrapped program's output with the plain one's.
load helper

run_example() {
    mkdir examples
    cp "$ROOT/examples/example.mk" examples
    cp -r "$ROOT/examples/$1" examples
    cd "examples/$1" || return
    make -s clean
    make -s run
    mv wrap-* run
}

@test "FFTW" {
    need libfftw3.a
    run_example fftw
    holds '.functions[0] | .symbol == "fftw_execute" and .calls == 800'
}

@test "FFTW by length, with regions and named plans" {
    need libfftw3.so
    run_example lengths
    equal "$(report '.functions[] | select(.name == "fftw_execute") | [.by_arguments[] | "\(.values[0])=\(.calls)"] | sort | join(", ")')" \
        "4000 points=2000, 4093 points=2000, 4096 points=2000"
    holds '[f("fftw_plan_dft_1d").by_arguments[].values[0]] | sort == [4000, 4093, 4096]'
}

@test "GMP" {
    need libgmp.so
    run_example gmp
    holds 'f("__gmp_printf").calls == 14 and f("__gmpz_mul").calls == 421201'
}

@test "math.h" {
    run_example math
    holds 'f("pow").calls == 199999 and f("exp").calls == 199999'
}

@test "HDF5" {
    pkg-config --exists hdf5 || missing hdf5
    run_example hdf5
    holds 'f("H5Dwrite").calls == 20 and all(.functions[]; .symbol | contains("__") | not)'
}

@test "LAPACK from Fortran" {
    need gfortran liblapack.so
    run_example lapack
    holds 'f("dsyev_").calls == 1 and f("dgesv_").library == "lapack"'
}

@test "GSL and a callback, with --wrap-source and coverage" {
    need libgsl.so
    run_example integrate
    holds 'f("series").exclusive_seconds > 5 * f("gsl_integration_qag").exclusive_seconds'
    contains "$(wrapprof coverage --format=csv run)" gsl_integration_qng,referenced
}

@test "ICU, with the filter that its first run suggests" {
    need libicui18n.a
    run_example collate
    before=$(report '[.libraries[].calls] | add')
    [ "$(wrapprof --format=json filtered.out | jq '[.libraries[].calls] | add')" -lt $((before / 100)) ]
}

@test "a live job, switched on and off" {
    need libgmp.so
    run_example live
    holds 'f("__gmpz_nextprime").calls > 0 and all(.functions[]; .symbol != "__gmpz_init") and .complete'
}

@test "a halo exchange" {
    need mpicc
    run_example halo
    holds 'f("MPI_Isend").bytes_sent == 2 * 400 * 8192 and f("MPI_Waitall").calls == 2 * 400'
}

@test "a wavefront, held back by a critical section or not" {
    cp -r "$ROOT/examples/wavefront" .
    OMP_NUM_THREADS=2 make -s -C wavefront clean run
    mv wavefront/wrap-slow-* run
    holds 'f("omp critical").exclusive_seconds > 10 * f("omp region sweep.c:28").exclusive_seconds'
    rm -r run && mv wavefront/wrap-fast-* run
    holds 'f("omp critical").exclusive_seconds < f("omp region sweep.c:28").exclusive_seconds / 2'
}

@test "PETSc, whose counts agree with its own -log_view" {
    pkg-config --exists petsc || missing petsc
    need gdb
    run_example petsc
    equal "$(report '[.libraries[].name] | sort | join(" ")')" "blas mpi petsc"
    contains "$(wrapprof tree --format=json run | jq -c '[.nodes[] | select(.symbol == "MatMult") | .depth] | max')" 3
    WRAP_MODE=off ./bratu -ksp_type cg -pc_type jacobi -snes_rtol 1e-6 -log_view >log
    for event in SNESSolve KSPSolve MatMult PCApply VecTDot VecAXPY VecAYPX; do
        holds "f(\"$event\").calls == $(awk -v event="$event" '$1 == event { print $2 }' log)"
    done
    # A newer PETSc's log leaves out some calls of this one, so a breakpoint counts them.
    WRAP_MODE=off gdb -batch -ex 'tbreak main' -ex run -ex 'break *VecNorm' -ex 'ignore 2 1000000' -ex continue \
        -ex 'info breakpoints' --args ./bratu -ksp_type cg -pc_type jacobi -snes_rtol 1e-6 >log
    holds "f(\"VecNorm\").calls == $(awk '/already hit/ { print $4 }' log)"
}

@test "PETSc still knows its own convergence test by its address" {
    pkg-config --exists petsc || missing petsc
    cat >main.c <<'END'
#include <petscksp.h>
int main(void)
{
    Mat matrix; Vec x, b; KSP solver; PetscInt steps; void *context;
    PetscInitializeNoArguments();
    PetscOptionsInsertString(NULL, "-ksp_type richardson -pc_type sor -ksp_rtol 0.1 -ksp_max_it 77");
    MatCreateSeqAIJ(PETSC_COMM_SELF, 9, 9, 1, NULL, &matrix);
    for (int i = 0; i < 9; i++)
        MatSetValue(matrix, i, i, 2, INSERT_VALUES);
    MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
    MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
    MatCreateVecs(matrix, &x, &b);
    VecSet(b, 1);
    KSPCreate(PETSC_COMM_SELF, &solver);
    KSPSetOperators(solver, matrix, matrix);
    KSPSetFromOptions(solver);
    KSPConvergedDefaultCreate(&context);
    KSPSetConvergenceTest(solver, KSPConvergedDefault, context, KSPConvergedDefaultDestroy);
    KSPSolve(solver, b, x);
    KSPGetIterationNumber(solver, &steps);
    printf("%d\n", (int)steps);
    return PetscFinalize();
}
END
    read -ra flags <<<"$(pkg-config --cflags --libs petsc)"
    for scope in api all; do
        both --wrap=petsc --wrap-scope=$scope mpicc main.c "${flags[@]}"
        same
        equal "$output" 77 # with any other test, it stops after one
    done
}
