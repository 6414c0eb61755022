/* Finds the references to measured functions in the loaded modules. One thread at a time. */
#ifndef WRAP_REFERENCES_H
#define WRAP_REFERENCES_H

#include "runtime/shared/library.h"

typedef struct Loaded {
    struct Loaded *next; /* in the loader's order */
    Dynamic dynamic;
    Library *library; /* nullptr unless it is measured */
    uint32_t name_hash;
    bool is_new, initialised;
} Loaded;

/* Diverts the calls that the new modules make, and those into new libraries. `at_start` says that
 * the list is also the order in which the loader looks names up. */
void references_divert(Loaded *modules, bool at_start);

#endif
