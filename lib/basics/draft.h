/* Writing a file so that it appears whole or not at all: after any failure or interruption, the
 * path is as it was. One at a time. Functions die with a message if they fail. */
#ifndef WRAP_DRAFT_H
#define WRAP_DRAFT_H

#include <stdio.h>
#include <sys/stat.h>

typedef struct Draft Draft;

Draft *draft_open(const char *path);
/* Its errors are found by draft_commit. */
FILE *draft_stream(const Draft *draft);
/* The new file takes its mode and owner from `like`, if given. */
void draft_commit(Draft *draft, const struct stat *like);
_Noreturn void draft_abandon(Draft *draft, const char *why);

#endif
