/* products SIZE: multiplies small matrices for about half a second. */
#include <stdio.h>
#include <stdlib.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

constexpr int LARGEST = 128;

int main(int count, char **arguments)
{
    static alignas(4096) double left[LARGEST * LARGEST], result[LARGEST * LARGEST];
    const int size = count == 2 ? (int)strtol(arguments[1], nullptr, 10) : 0;
    if (size < 1 || size > LARGEST)
        return 2;
    for (int i = 0; i < size * size; i++)
        left[i] = 1.0 / (1 + i);
    const double one = 1, half = 0.5;
    for (long left_to_do = 10000000000; left_to_do > 0; left_to_do -= (long)size * size * size)
        dgemm_("N", "N", &size, &size, &size, &one, left, &size, left, &size, &half, result, &size);
    return printf("%.17g\n", result[0]) < 0;
}
