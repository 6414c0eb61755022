/* Where in the source a call is, from a module's symbols and debug information (libdw). */
#ifndef WRAP_POSITIONS_H
#define WRAP_POSITIONS_H

#include <glib.h>
#include <stdint.h>

/* Its text is as the module has it. */
typedef struct {
    char *caller;
    char *file, *path; /* as the compiler was given it, and in full; both nullptr if unknown */
    int line;
} Position;

/* An array that owns its Positions. */
GArray *positions_new();

/* What tells the file that ran from others: its build ID in hex, or without one the other two. */
typedef struct {
    char *id;
    uint64_t file_size, modified_unix_ns;
} Build;

typedef struct Locator Locator;

/* nullptr unless the file is of this build. */
Locator *locator_open(const char *path, const Build *build);
void locator_free(Locator *locator);
const char *locator_path(const Locator *locator);
/* The function that makes the call, and then those that are inlined into it on the way there. Only
 * the first can lack a `caller`. */
GArray *locator_find(Locator *locator, uint32_t return_address);

#endif
