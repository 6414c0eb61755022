/* Which of a link's libraries the user's names mean. */
#ifndef WRAP_WANTED_H
#define WRAP_WANTED_H

#include "lib/link/request.h"
#include "lib/link/search.h"

typedef struct {
    const Request *request;
    GPtrArray *used; /* the user's names that have matched */
    GPtrArray *met;  /* the short names of all libraries seen */
} Wanted;

Wanted wanted_start(const Request *request);
/* Says whether every name has matched. */
bool wanted_is_satisfied(const Wanted *wanted);
/* Returns the user's name for the library if it is asked for, and remembers it; else nullptr.
 * `path` is nullptr if it is not known. */
const char *wanted_match(Wanted *wanted, const char *short_name, const char *path);
/* Dies of, or for WRAP warns of, names that have not matched. Frees the rest. */
void wanted_finish(Wanted *wanted, Search *search);

#endif
