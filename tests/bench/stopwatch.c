/* stopwatch RUNS COMMAND...: prints the command's median time in milliseconds, and its median peak
 * memory in KiB. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_RUNS = 1000 };

static int compare(const void *left, const void *right)
{
    const double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

int main(int count, char **arguments)
{
    static double times[MOST_RUNS], sizes[MOST_RUNS];
    const size_t runs = count > 2 ? strtoul(arguments[1], NULL, 10) : 0;
    if (runs < 1 || runs > MOST_RUNS)
        return 2;
    for (size_t i = 0; i < runs; i++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        if (fork() == 0) {
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            execvp(arguments[2], arguments + 2);
            _exit(127);
        }
        int status = 1;
        struct rusage usage;
        if (wait4(-1, &status, 0, &usage) < 0 || status != 0)
            return 1;
        clock_gettime(CLOCK_MONOTONIC, &end);
        times[i] = 1e3 * (double)(end.tv_sec - start.tv_sec) +
                   1e-6 * (double)(end.tv_nsec - start.tv_nsec);
        sizes[i] = (double)usage.ru_maxrss;
    }
    qsort(times, runs, sizeof *times, compare);
    qsort(sizes, runs, sizeof *sizes, compare);
    printf("%.3f %.0f\n", times[runs / 2], sizes[runs / 2]);
    return 0;
}
