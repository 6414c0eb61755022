/* What a library's debug information says of its functions (libdw). Separate debug files are found
 * by build ID or debug link. */
#ifndef WRAP_SIGNATURES_H
#define WRAP_SIGNATURES_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *text; /* as C would declare it, whatever the language */
    char *file; /* or NULL */
    int line;
} Signature;

/* Reads an archive or a shared library. The table is empty if it has no debug information. */
GHashTable *signatures_read(const char *path);
/* By any of the symbols or, in a shared library, by `address` unless that is 0. NULL if unknown. */
const Signature *signatures_find(GHashTable *signatures, const GPtrArray *symbols,
                                 uint64_t address);

#endif
