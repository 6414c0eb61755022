/* Renames the wrapped functions with objcopy: `f` becomes `f.real`, wherever it is named. */
#ifndef WRAP_RENAME_H
#define WRAP_RENAME_H

#include "wrapgen/scan.h"

typedef struct {
    GHashTable *originals; /* each new name's old one */
    GPtrArray *members;    /* GBytes for each member; NULL for one that names no such function */
} Renamed;

/* Dies with objcopy's message if that fails. Leaves no file behind, even when interrupted. */
Renamed rename_functions(const Scan *scan);
void renamed_clear(Renamed *renamed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Renamed, renamed_clear)

/* A name derived from a symbol's. The caller frees it. */
char *rename_with(const char *symbol, const char *suffix);

#endif
