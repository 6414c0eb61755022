#include "lib/basics/draft.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const int interrupts[] = {INTERRUPTS};

struct Draft {
    char *path;
    FILE *stream;
    void (*handlers[G_N_ELEMENTS(interrupts)])(int);
};

static char *volatile unfinished;

static void remove_unfinished(void)
{
    if (unfinished)
        unlink(unfinished);
}

static void interrupt(int number)
{
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

Draft *draft_open(const char *path)
{
    static bool registered;
    registered = registered || atexit(remove_unfinished) == 0;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        die("%s: cannot write: not a regular file", path);
    Draft *draft = g_new0(Draft, 1);
    draft->path = g_strdup(path);
    sigset_t before;
    interrupts_hold(&before);
    char *name = g_strconcat(path, ".XXXXXX", NULL);
    const int file = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (file < 0)
        draft_abandon(draft, g_strerror(errno));
    unfinished = name;
    draft->stream = fdopen(file, "w");
    for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++)
        if ((draft->handlers[i] = signal(interrupts[i], interrupt)) == SIG_IGN ||
            interrupts[i] == SIGXFSZ)
            signal(interrupts[i], SIG_IGN);
    interrupts_release(&before);
    return draft;
}

FILE *draft_stream(const Draft *draft)
{
    return draft->stream;
}

/* Only root may give a file away, so a refusal is no failure. */
static bool take_over(int file, const struct stat *like)
{
    if (fchown(file, like->st_uid, like->st_gid) != 0 && fchown(file, (uid_t)-1, like->st_gid) != 0)
        errno = 0;
    return fchmod(file, like->st_mode & ALLPERMS) == 0 && fsync(file) == 0;
}

void draft_commit(Draft *draft, const struct stat *like)
{
    if (fflush(draft->stream) != 0 || ferror(draft->stream) ||
        (like && !take_over(fileno(draft->stream), like)) || fclose(draft->stream) != 0 ||
        rename(unfinished, draft->path) != 0)
        draft_abandon(draft, g_strerror(errno));
    char *name = unfinished;
    unfinished = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++)
        signal(interrupts[i], draft->handlers[i]);
    g_free(name);
    g_free(draft->path);
    g_free(draft);
}

void draft_abandon(Draft *draft, const char *why)
{
    die("%s: cannot write: %s", draft->path, why);
}
