/* A program that loads PETSc and makes one call. */
int PetscInitialized(int *answer);

int main()
{
    int answer = 0;
    return PetscInitialized(&answer);
}
