/* stopwatch [--together] RUNS COMMAND... [-- COMMAND...]: runs the commands in turn. For each it
 * prints the median time in milliseconds and the median peak memory in KiB. For two, it goes on
 * with the median ratio of their times, and that median's standard error.
 *
 * With --together they run at once, and the times are processor time. On one core they then take
 * turns every few milliseconds, and a busy host slows both alike. */
#include "now.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int MOST_RUNS = 1000;

typedef struct {
    char **words;
    pid_t process;
    double start;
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

static double milliseconds(struct timeval time)
{
    return 1e3 * (double)time.tv_sec + 1e-3 * (double)time.tv_usec;
}

static void start(Command *command)
{
    command->start = now_ns();
    command->process = fork();
    if (command->process == 0) {
        if (freopen("/dev/null", "w", stdout))
            execvp(command->words[0], command->words);
        _exit(127);
    }
}

static void finish(Command *command, size_t number, bool together)
{
    int status = 1;
    struct rusage usage;
    if (wait4(command->process, &status, 0, &usage) < 0 || status != 0)
        exit(1);
    command->times[number] = together ? milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime)
                                      : 1e-6 * (now_ns() - command->start);
    command->sizes[number] = (double)usage.ru_maxrss;
}

static void run(Command *commands, size_t used, size_t number, bool together)
{
    for (size_t i = 0; i < used; i++) {
        Command *command = &commands[(number + i) % used]; /* each goes first as often */
        start(command);
        if (!together)
            finish(command, number, together);
    }
    for (size_t i = 0; together && i < used; i++)
        finish(&commands[i], number, together);
}

int main(int count, char **arguments)
{
    static Command commands[2];
    const bool together = count > 1 && strcmp(arguments[1], "--together") == 0;
    arguments += together;
    count -= together;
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
        run(commands, used, i, together);
        ratios[i] = commands[1].times[i] / commands[0].times[i];
    }
    for (Command *command = commands; command < commands + used; command++)
        printf("%.3f %.0f ", median(command->times, runs), median(command->sizes, runs));
    const double ratio = median(ratios, runs), spread = ratios[3 * runs / 4] - ratios[runs / 4];
    if (used == 2) /* as for a normal distribution with that interquartile range */
        printf("%f %f", ratio, 0.93 * spread / sqrt((double)runs));
    return puts("") < 0;
}
