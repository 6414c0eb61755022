/* pingpong [TRIPS]: bounces 8 bytes between two ranks. Prints the nanoseconds per MPI call of one
 * rank, with blocking calls and with non-blocking ones: the best of several rounds. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 20 };

static int trips = 20000;

static void move(bool sending, bool blocking, int peer)
{
    static double box;
    MPI_Request request;
    if (blocking && sending) {
        MPI_Send(&box, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
    } else if (blocking) {
        MPI_Recv(&box, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        if (sending)
            MPI_Isend(&box, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(&box, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static double measure(int rank, bool blocking)
{
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = MPI_Wtime();
        for (int i = 0; i < 2 * trips; i++)
            move(i % 2 == rank, blocking, 1 - rank);
        const double each = 1e9 * (MPI_Wtime() - start) / trips / (blocking ? 2 : 4);
        best = each < best ? each : best;
    }
    return best;
}

int main(int count, char **arguments)
{
    int rank = 0;
    MPI_Init(&count, &arguments);
    trips = count > 1 ? (int)strtol(arguments[1], NULL, 10) : trips;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const double blocking = measure(rank, true), waiting = measure(rank, false);
    if (rank == 0)
        printf("%.2f %.2f\n", blocking, waiting);
    return MPI_Finalize();
}
