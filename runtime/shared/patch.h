/* New code, and changes to loaded modules. Nothing takes effect before patch_commit, and no page is
 * left both writable and executable. */
#ifndef WRAP_PATCH_H
#define WRAP_PATCH_H

#include "runtime/shared/dynamic.h"

/* Both return NULL when the space is used up. Code and data are within 2 GiB of each other. */
uint8_t *patch_code(size_t size);
void *patch_data(size_t size);
/* Says whether they never have. */
bool patch_has_room(void);

/* Makes the place writable until the commit. Returns false if the system refuses. */
bool patch_prepare(const Dynamic *module, uintptr_t address);
/* Plans a write to a prepared place. One of 8 aligned bytes is atomic. */
bool patch_plan(uintptr_t address, uint64_t bytes, size_t size);
/* Returns false, having changed nothing, if the system allows no new code. */
bool patch_commit(void);

#endif
