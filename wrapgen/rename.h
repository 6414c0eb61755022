/* Renames the wrapped functions with objcopy: `f` becomes `f.real`, wherever it is named. */
#ifndef WRAP_RENAME_H
#define WRAP_RENAME_H

#include "wrapgen/scan.h"

typedef struct {
    guint member;
    Span bytes;
    GHashTable *originals; /* each new name's old one */
} Renamed;

typedef void RenamedVisitor(const Renamed *renamed, void *context);

/* Visits each member that names such a function, while objcopy works on later ones. Dies with
 * objcopy's message if that fails. Leaves no file behind, even when interrupted. */
void rename_functions(const Scan *scan, RenamedVisitor *visit, void *context);

/* A name derived from a symbol's. The caller frees it. */
char *rename_with(const char *symbol, const char *suffix);

#endif
