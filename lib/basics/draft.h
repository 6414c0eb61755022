/* Writing a file so that it appears whole or not at all: after any failure or interruption, the
 * path is as it was. One at a time. Functions die with a message if they fail. */
#ifndef WRAP_DRAFT_H
#define WRAP_DRAFT_H

#include <stdio.h>
#include <sys/stat.h>

typedef struct Draft Draft;

Draft *draft_open(const char *path);
/* A folder takes the place of nothing, or of an empty one. */
Draft *draft_open_folder(const char *path);
const char *draft_folder(const Draft *draft);
/* A signal handler cannot remove a folder, so whoever fills one calls this now and then. */
void draft_heed_interrupt();

/* A nameless file beside the draft, for as long as that is open. */
FILE *draft_scratch(Draft *draft);
/* Its errors are found by draft_commit. */
FILE *draft_stream(const Draft *draft);
/* The new file takes its mode and owner from `like`, if given. */
void draft_commit(Draft *draft, const struct stat *like);
[[noreturn]] void draft_abandon(Draft *draft, const char *why);

#endif
