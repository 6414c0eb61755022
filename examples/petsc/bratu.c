/* Bratu's problem in one dimension, u'' + exp(u) = 0, by Newton's method with callbacks. */
#include <petscsnes.h>

#ifndef POINTS
#define POINTS 8000
#endif
static const PetscReal step_squared = 1.0 / ((POINTS + 1) * (POINTS + 1));

static PetscErrorCode residual(SNES, Vec guess, Vec result, void *)
{
    const PetscScalar *u = nullptr;
    PetscScalar *f = nullptr;
    PetscCall(VecGetArrayRead(guess, &u));
    PetscCall(VecGetArray(result, &f));
    for (PetscInt i = 0; i < POINTS; i++)
        f[i] = 2 * u[i] - (i ? u[i - 1] : 0) - (i + 1 < POINTS ? u[i + 1] : 0) -
               step_squared * PetscExpScalar(u[i]);
    PetscCall(VecRestoreArray(result, &f));
    PetscCall(VecRestoreArrayRead(guess, &u));
    return 0;
}

static PetscErrorCode jacobian(SNES, Vec guess, Mat, Mat matrix, void *)
{
    const PetscScalar *u = nullptr;
    PetscCall(VecGetArrayRead(guess, &u));
    for (PetscInt i = 0; i < POINTS; i++) {
        const PetscInt columns[] = {i - 1, i, i + 1 < POINTS ? i + 1 : -1};
        const PetscScalar values[] = {-1, 2 - step_squared * PetscExpScalar(u[i]), -1};
        PetscCall(MatSetValues(matrix, 1, &i, 3, columns, values, INSERT_VALUES));
    }
    PetscCall(VecRestoreArrayRead(guess, &u));
    PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    return 0;
}

int main(int count, char **arguments)
{
    SNES solver = nullptr;
    Mat matrix = nullptr;
    Vec u = nullptr, f = nullptr;
    PetscInt iterations = 0;
    PetscReal peak = 0;
    PetscCall(PetscInitialize(&count, &arguments, nullptr, nullptr));
    PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, POINTS, POINTS, 3, nullptr, &matrix));
    PetscCall(MatCreateVecs(matrix, &u, &f));
    PetscCall(SNESCreate(PETSC_COMM_SELF, &solver));
    PetscCall(SNESSetFunction(solver, f, residual, nullptr));
    PetscCall(SNESSetJacobian(solver, matrix, matrix, jacobian, nullptr));
    PetscCall(SNESSetFromOptions(solver));
    PetscCall(SNESSolve(solver, nullptr, u));
    PetscCall(SNESGetIterationNumber(solver, &iterations));
    PetscCall(VecMax(u, nullptr, &peak));
    PetscCall(PetscPrintf(PETSC_COMM_SELF, "%d Newton steps, peak %.12f\n", (int)iterations,
                          (double)peak));
    PetscCall(SNESDestroy(&solver));
    PetscCall(MatDestroy(&matrix));
    PetscCall(VecDestroy(&u));
    PetscCall(VecDestroy(&f));
    return PetscFinalize();
}
