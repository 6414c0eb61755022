/* What a library's debug information says of its functions (libdw). Separate debug files are found
 * by build ID or debug link. */
#ifndef WRAP_SIGNATURES_H
#define WRAP_SIGNATURES_H

#include "lib/choice/function.h"

typedef struct {
    char *text;       /* as C would declare it, whatever the language */
    char *parameters; /* see parameters.h */
    char *file;       /* or nullptr */
    int line;
} Signature;

/* Reads an archive or a shared library. The table is empty if it has no debug information. */
GHashTable *signatures_read(const char *path);
/* nullptr if it is not known. */
const Signature *signatures_find(GHashTable *signatures, const Function *function);
/* A line for each of the Functions that is known: its symbol, a space and its parameters. */
char *signatures_list_parameters(GHashTable *signatures, const GPtrArray *functions);

#endif
