/* A Fortran binding that passes its call on to the library's C functions makes one call, not more.
 */
#ifndef WRAP_BINDINGS_H
#define WRAP_BINDINGS_H

#include "runtime/paths.h"

/* Whether the call comes from a binding. Its return address is at `slot`. */
bool bindings_pass_on(const Thread *thread, const Call *call, uintptr_t slot);
/* For a new path while calls are only counted. It does nothing unless the function is a binding. */
void bindings_remember(Thread *thread, const Call *call);

#endif
