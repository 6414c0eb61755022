/* Heat in a strip, cut into rows among the ranks. The cut is uneven on purpose: each rank has more
 * rows than the one before, and the others wait for the last. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int WIDTH = 1024;
constexpr int ROWS_PER_RANK = 96;
constexpr int STEPS = 400;

typedef double Row[WIDTH];

static void exchange(Row *grid, int rows, int above, int below)
{
    MPI_Request requests[4];
    MPI_Irecv(grid[0], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(grid[rows + 1], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(grid[1], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(grid[rows], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Returns the largest change. */
static double relax(Row *from, Row *to, int rows)
{
    double change = 0;
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j < WIDTH - 1; j++) {
            to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
            change = to[i][j] - from[i][j] > change ? to[i][j] - from[i][j] : change;
        }
    return change;
}

int main(int count, char **arguments)
{
    int rank = 0, size = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int rows = ROWS_PER_RANK * (3 * rank + 1);
    Row *grids[2] = {calloc((size_t)rows + 2, sizeof(Row)), calloc((size_t)rows + 2, sizeof(Row))};
    for (int i = 1; i <= rows; i++)
        grids[0][i][0] = grids[1][i][0] = 100;

    double change = 0;
    for (int step = 0; step < STEPS; step++) {
        exchange(grids[step % 2], rows, rank ? rank - 1 : MPI_PROC_NULL,
                 rank + 1 < size ? rank + 1 : MPI_PROC_NULL);
        change = relax(grids[step % 2], grids[1 - step % 2], rows);
        if (step % 20 == 19)
            MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("the last step changed a cell by %.12f\n", change);
    return MPI_Finalize();
}
