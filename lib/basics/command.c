#include "lib/basics/command.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool showing;

void command_show_all()
{
    showing = true;
}

void command_extend_variable(const char *name, const char *first, const char *last)
{
    const char *const parts[] = {first, getenv(name), last};
    g_autoptr(GPtrArray) entries = words_new();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i] && *parts[i])
            words_add(entries, parts[i]);
    g_autofree char *value = words_join(entries, ":");
    setenv(name, value, 1);
}

/* The vector borrows the words. */
static char **prepare(const GPtrArray *command)
{
    if (showing) {
        g_autofree char *line = words_quote(command);
        warn("running %s", line);
    }
    char **vector = g_new0(char *, command->len + 1);
    for (guint i = 0; i < command->len; i++)
        vector[i] = command->pdata[i];
    return vector;
}

[[noreturn]] static void cannot_run(const char *program, int error)
{
    die("%s: cannot run it: %s%s", program, g_strerror(error),
        error == ENOENT ? "; install it, or put its folder on PATH" : "");
}

pid_t command_start(const GPtrArray *command, const char *log)
{
    g_autofree char **vector = prepare(command);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (log) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    /* The child can be interrupted even while we cannot. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t child = 0;
    const int error =
        posix_spawnp(&child, command->pdata[0], &actions, &attributes, vector, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        cannot_run(vector[0], error);
    return child;
}

int command_wait(pid_t child)
{
    int status = 0;
    if (waitpid(child, &status, 0) < 0)
        die("cannot wait for a command: %s", g_strerror(errno));
    return status;
}

char *command_output(const GPtrArray *command)
{
    g_autofree char **vector = prepare(command);
    char *output = nullptr;
    g_autoptr(GError) error = nullptr;
    if (!g_spawn_sync(nullptr, vector, nullptr, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                      nullptr, nullptr, &output, nullptr, nullptr, &error))
        die("%s", error->message);
    return output;
}

void command_become(const GPtrArray *command)
{
    execvp(command->pdata[0], prepare(command));
    cannot_run(command->pdata[0], errno);
}

void command_exit_like(int status)
{
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

char *command_memory_file(int *descriptor)
{
    *descriptor = memfd_create("wrapcc", 0);
    g_autofree char *self = g_file_read_link("/proc/self", nullptr);
    if (*descriptor < 0 || !self)
        die("cannot make a file in memory: %s", g_strerror(errno));
    return g_strdup_printf("/proc/%s/fd/%d", self, *descriptor);
}
