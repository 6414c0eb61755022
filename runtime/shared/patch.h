/* Changes to loaded modules. Nothing takes effect before patch_commit, and no page is
 * left both writable and executable. */
#ifndef WRAP_PATCH_H
#define WRAP_PATCH_H

#include "runtime/shared/dynamic.h"

/* Makes the place writable until the commit. Returns false if the system refuses. */
bool patch_prepare(const Dynamic *module, uintptr_t address);
/* Plans a write to a prepared place. One of 8 aligned bytes is atomic. */
bool patch_plan(uintptr_t address, uint64_t bytes, size_t size);
/* Returns false, having changed nothing, if the system allows no new code. */
bool patch_commit();

#endif
