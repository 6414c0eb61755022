/* Files and folders. Unless it says otherwise, a function dies with a message if it fails. */
#ifndef WRAP_FILES_H
#define WRAP_FILES_H

#include "runtime/common/text.h"

#include <glib.h>
#include <signal.h>
#include <sys/stat.h>

/* Maps a regular file. Returns nullptr and sets `why` (not to be freed) if it cannot. */
GBytes *file_try_map(const char *path, const char **why);
GBytes *file_map(const char *path);
/* Reads a file or a pipe of at most `limit` bytes. The result ends in a NUL. */
GString *file_read(const char *path, size_t limit);
Span span_of_bytes(GBytes *bytes);

/* As much of that part as lies within the whole. */
static inline Span span_part(Span whole, uint64_t offset, uint64_t size)
{
    return offset < whole.size ? (Span){whole.data + offset, MIN(size, whole.size - offset)}
                               : (Span){"", 0};
}

/* Replaces `path` in one step: after any failure or interruption it is as it was. The new file
 * takes its mode and owner from `like`, if given. */
void file_write(const char *path, Span contents, const struct stat *like);

static inline uint64_t file_modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000U + (uint64_t)status->st_mtim.tv_nsec;
}

bool file_same(const char *one, const char *other);
/* The path of the program that is running. */
const char *file_of_command();
/* With no symbolic link resolved. */
char *file_absolute(const char *path);
/* The sorted names in a folder; none if it cannot be read. */
GPtrArray *folder_list(const char *path);
/* Removes a file, or a folder with all in it, as far as it can. It follows no symbolic link. */
void file_remove_tree(const char *path);

/* A path under the prefix that this command is installed in, wherever that was moved. */
char *file_installed(const char *relative);

#define INTERRUPTS SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ
/* Holds back the signals that end a command, while there is something to clean up. */
void interrupts_hold(sigset_t *before);
void interrupts_release(const sigset_t *before);

#endif
