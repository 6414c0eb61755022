/* How much of each library's interface a run used. The interfaces, and the program's references to
 * them, come from the files that ran. */
#ifndef WRAP_USAGE_H
#define WRAP_USAGE_H

#include "lib/run/model.h"

typedef enum {
    USAGE_CALLED,
    USAGE_REFERENCED, /* by the program, and never called */
    USAGE_UNUSED,
    USAGE_UNCALLED, /* one of the last two: the program's references are not known */
    USAGES
} Usage;
#define USAGE_NAMES "called", "referenced", "unused", "uncalled"

/* Its text is printable. */
typedef struct {
    char *symbol, *name;
    Usage usage;
    uint64_t calls;
} UsedFunction;

typedef struct {
    char *name;
    bool is_known;         /* else only the functions that were called are listed */
    GHashTable *functions; /* UsedFunctions, by symbol */
    unsigned counts[USAGES];
} UsedLibrary;

/* The UsedLibraries, by name. The caller frees the array. */
GPtrArray *usage_gather(const Run *run);

#endif
