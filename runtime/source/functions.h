/* The program's own functions, by their addresses. Finding takes no lock; both are safe in a signal
 * handler. */
#ifndef WRAP_SOURCE_FUNCTIONS_H
#define WRAP_SOURCE_FUNCTIONS_H

#include "runtime/state.h"

/* nullptr if the function has not been met. */
WrapDescriptor *functions_find(uintptr_t address);
/* Names the function if it is new. nullptr if that cannot be done now, or past the limit. */
WrapDescriptor *functions_meet(uintptr_t address);

#endif
