/* stopwatch RUNS COMMAND... [-- COMMAND...]: runs the commands in turn. For each it prints the
 * median and the least time in milliseconds, and the median peak memory in KiB. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_RUNS = 1000 };

typedef struct {
    char **words;
    double times[MOST_RUNS], sizes[MOST_RUNS];
} Command;

static int compare(const void *left, const void *right)
{
    const double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

static void run(Command *command, size_t number)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (fork() == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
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
    const size_t runs = count > 2 ? strtoul(arguments[1], NULL, 10) : 0;
    if (runs < 1 || runs > MOST_RUNS)
        return 2;
    size_t used = 1;
    commands[0].words = arguments + 2;
    for (int i = 3; used == 1 && i + 1 < count; i++)
        if (strcmp(arguments[i], "--") == 0) {
            arguments[i] = NULL;
            commands[used++].words = arguments + i + 1;
        }
    for (size_t i = 0; i < runs * used; i++)
        run(&commands[i % used], i / used);
    for (Command *command = commands; command < commands + used; command++) {
        qsort(command->times, runs, sizeof *command->times, compare);
        qsort(command->sizes, runs, sizeof *command->sizes, compare);
        printf("%.3f %.3f %.0f ", command->times[runs / 2], command->times[0],
               command->sizes[runs / 2]);
    }
    return puts("") < 0;
}
