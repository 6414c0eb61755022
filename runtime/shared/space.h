/* Memory for new code and its data. A jump reaches only so far, so libraries that lie far apart
 * have a Space each. */
#ifndef WRAP_SPACE_H
#define WRAP_SPACE_H

#include "runtime/shared/dynamic.h"

/* Its code and its data are within 2 GiB of each other. */
typedef struct Space Space;

/* One that the module's code can jump to and from, if there is a place for that; else any. nullptr
 * if there is no memory. */
Space *space_near(const Dynamic *module);

/* These return zeros, or nullptr when the space is used up. Code cannot run before spaces_seal. */
uint8_t *space_code(Space *space, size_t size);
void *space_data(Space *space, size_t size);
/* For what no code refers to. */
void *space_anywhere(size_t size);
/* The same for a table that will be filled all over: its pages come in one step. */
void *space_at_once(size_t size);
/* A word of its data that points at the trampoline for the mode. */
const void *const *space_trampoline(const Space *space);

/* Says whether no space was ever used up. */
bool spaces_have_room();
/* Makes all new code executable, and no longer writable. Returns false if the system refuses. */
bool spaces_seal();

#endif
