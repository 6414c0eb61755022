/* The names that a program gives to its regions and objects (wrap.h). Each text is kept once, so
 * equal names have one address. Finding takes no lock, and is safe in a signal handler. */
#ifndef WRAP_NAMES_H
#define WRAP_NAMES_H

#include "runtime/state.h"

/* The label for regions of that name, which ends at a NUL or at its size. nullptr if it is empty,
 * or past the limit on names. */
WrapDescriptor *names_label(Hub *hub, Span name);
/* An empty name takes the object's away. */
void names_set_object(Hub *hub, uintptr_t object, Span name);
/* nullptr if it has none. */
const char *names_of_object(const Hub *hub, uintptr_t object);

#endif
