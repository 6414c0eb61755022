/* Stretches of time that are no calls, and stand in the call tree like calls. observer.h gives the
 * rules. These need no shield. */
#ifndef WRAP_REGIONS_H
#define WRAP_REGIONS_H

#include "runtime/state.h"

/* Returns nullptr if memory has run out; the others then do nothing. */
WrapDescriptor *regions_label(const WrapDescriptor *function, const char *text, uint32_t flags);
/* The same in the library that stands for the program. The caller holds the lock. */
WrapDescriptor *regions_own_label(Hub *hub, Span symbol, Span display_name, uint32_t flags);
void regions_open(WrapDescriptor *label, uintptr_t site);
void regions_close(const WrapDescriptor *label);

/* The calling thread's innermost open region with this label, or nullptr. */
Frame *regions_find(const WrapDescriptor *label);
/* The path that a call from the innermost frame would have, made if need be; or nullptr. */
Path *regions_path(WrapDescriptor *function, uintptr_t site);

#endif
