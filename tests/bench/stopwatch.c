/* stopwatch RUNS COMMAND... [-- COMMAND...]: runs the commands in turn. For each it prints the
 * median time in milliseconds and the median peak memory in KiB. For two, it goes on with the
 * median ratio of their times, and that median's standard error. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

constexpr int MOST_RUNS = 1000;

typedef struct {
    char **words;
    double times[MOST_RUNS], sizes[MOST_RUNS];
} Command;

static int compare(const void *left, const void *right)
{
    const double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

/* Sorts them. */
static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void run(Command *command, size_t number)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (fork() == 0) {
        if (freopen("/dev/null", "w", stdout))
            execvp(command->words[0], command->words);
        _exit(127);
    }
    int status = 1;
    struct rusage usage;
    if (wait4(-1, &status, 0, &usage) < 0 || status != 0)
        exit(1);
    clock_gettime(CLOCK_MONOTONIC, &end);
    command->times[number] =
        1e3 * (double)(end.tv_sec - start.tv_sec) + 1e-6 * (double)(end.tv_nsec - start.tv_nsec);
    command->sizes[number] = (double)usage.ru_maxrss;
}

int main(int count, char **arguments)
{
    static Command commands[2];
    const size_t runs = count > 2 ? strtoul(arguments[1], nullptr, 10) : 0;
    if (runs < 1 || runs > MOST_RUNS)
        return 2;
    size_t used = 1;
    commands[0].words = arguments + 2;
    for (int i = 3; used == 1 && i + 1 < count; i++)
        if (strcmp(arguments[i], "--") == 0) {
            arguments[i] = nullptr;
            commands[used++].words = arguments + i + 1;
        }
    static double ratios[MOST_RUNS];
    for (size_t i = 0; i < runs; i++) {
        for (size_t j = 0; j < used; j++) /* each goes first as often */
            run(&commands[(i + j) % used], i);
        ratios[i] = commands[1].times[i] / commands[0].times[i];
    }
    for (Command *command = commands; command < commands + used; command++)
        printf("%.3f %.0f ", median(command->times, runs), median(command->sizes, runs));
    const double ratio = median(ratios, runs), spread = ratios[3 * runs / 4] - ratios[runs / 4];
    if (used == 2) /* as for a normal distribution with that interquartile range */
        printf("%f %f", ratio, 0.93 * spread / sqrt((double)runs));
    return puts("") < 0;
}
