#include "lib/basics/draft.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int interrupts[] = {INTERRUPTS};

struct Draft {
    char *path;
    FILE *stream; /* nullptr for a folder */
    GPtrArray *scratches;
    void (*handlers[G_N_ELEMENTS(interrupts)])(int);
};

static char *volatile unfinished;
static volatile sig_atomic_t interrupted;

static void remove_unfinished()
{
    if (unfinished)
        file_remove_tree(unfinished);
}

static void interrupt(int number)
{
    interrupted = number;
    if (unfinished && unlink(unfinished) != 0)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

void draft_heed_interrupt()
{
    if (!interrupted)
        return;
    remove_unfinished();
    unfinished = nullptr;
    interrupt(interrupted);
}

static Draft *open_draft(const char *path, bool is_folder)
{
    static bool registered;
    registered = registered || atexit(remove_unfinished) == 0;
    Draft *draft = g_new0(Draft, 1);
    draft->path = g_strdup(path);
    for (size_t end = strlen(path); is_folder && end > 1 && path[end - 1] == '/'; end--)
        draft->path[end - 1] = '\0';
    draft->scratches = g_ptr_array_new();
    sigset_t before;
    interrupts_hold(&before);
    char *name = g_strconcat(draft->path, ".XXXXXX", nullptr);
    const int file = is_folder ? -1 : g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (is_folder ? !g_mkdtemp_full(name, ACCESSPERMS) : file < 0)
        draft_abandon(draft, g_strerror(errno));
    unfinished = name;
    draft->stream = is_folder ? nullptr : fdopen(file, "w");
    for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++) {
        draft->handlers[i] = signal(interrupts[i], SIG_IGN);
        if (draft->handlers[i] != SIG_IGN && interrupts[i] != SIGXFSZ)
            signal(interrupts[i], interrupt);
    }
    interrupts_release(&before);
    return draft;
}

Draft *draft_open(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        die("%s: cannot write: not a regular file", path);
    return open_draft(path, false);
}

Draft *draft_open_folder(const char *path)
{
    struct stat status;
    g_autoptr(GPtrArray) names = folder_list(path);
    if (names->len || (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode)))
        die("%s: it exists, and this format is a folder of its own; remove it, or name another",
            path);
    return open_draft(path, true);
}

const char *draft_folder(const Draft *)
{
    return unfinished;
}

FILE *draft_scratch(Draft *draft)
{
    g_autofree char *name = g_strconcat(draft->path, ".XXXXXX", nullptr);
    const int file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || unlink(name) != 0)
        draft_abandon(draft, g_strerror(errno));
    FILE *scratch = fdopen(file, "w+");
    g_ptr_array_add(draft->scratches, scratch);
    return scratch;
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

static bool close_whole(FILE *stream, const struct stat *like)
{
    return !stream || (fflush(stream) == 0 && !ferror(stream) &&
                       (!like || take_over(fileno(stream), like)) && fclose(stream) == 0);
}

void draft_commit(Draft *draft, const struct stat *like)
{
    draft_heed_interrupt();
    bool whole = close_whole(draft->stream, like);
    for (guint i = 0; whole && i < draft->scratches->len; i++)
        whole = close_whole(draft->scratches->pdata[i], nullptr);
    if (!whole || rename(unfinished, draft->path) != 0)
        draft_abandon(draft, g_strerror(errno));
    g_ptr_array_unref(draft->scratches);
    char *name = unfinished;
    unfinished = nullptr;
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
