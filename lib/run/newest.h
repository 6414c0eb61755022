/* Which run the user means. Returned strings and arrays are the caller's. */
#ifndef WRAP_NEWEST_H
#define WRAP_NEWEST_H

#include <glib.h>

/* The paths of the files in a folder that are named like profiles. */
GPtrArray *profiles_in(const char *folder);
bool is_run(const char *folder);
/* `path` if it is a run or a file; else the newest run in that folder, or for nullptr here. */
char *find_run(const char *path);

#endif
