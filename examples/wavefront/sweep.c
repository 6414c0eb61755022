/* A wavefront sweep: each cell depends on the one above and the one to its left, so the blocks of
 * an antidiagonal can be done at once. With -DCRITICAL, each block is done inside the critical
 * section that guards the total, and the threads take turns. */
#include <math.h>
#include <stdio.h>

enum { BLOCKS = 24, BLOCK = 96, SIDE = BLOCKS * BLOCK };

static double flux[SIDE + 1][SIDE + 1];

static long sweep_block(int row, int column)
{
    long bright = 0;
    for (int i = row * BLOCK + 1; i <= (row + 1) * BLOCK; i++)
        for (int j = column * BLOCK + 1; j <= (column + 1) * BLOCK; j++) {
            flux[i][j] = (flux[i - 1][j] + flux[i][j - 1]) * exp(-flux[i - 1][j] / 8) / 2 + 0.1;
            bright += flux[i][j] > 0.9;
        }
    return bright;
}

int main()
{
    long total = 0;
    for (int diagonal = 0; diagonal < 2 * BLOCKS - 1; diagonal++) {
        const int first = diagonal < BLOCKS ? 0 : diagonal - BLOCKS + 1;
        const int last = diagonal < BLOCKS ? diagonal : BLOCKS - 1;
#pragma omp parallel for
        for (int row = first; row <= last; row++) {
#ifdef CRITICAL
#pragma omp critical
            total += sweep_block(row, diagonal - row);
#else
            const long bright = sweep_block(row, diagonal - row);
#pragma omp critical
            total += bright;
#endif
        }
    }
    printf("%ld bright cells, and %.12f in the corner\n", total, flux[SIDE][SIDE]);
    return 0;
}
