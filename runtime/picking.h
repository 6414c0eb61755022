/* Which of a function's arguments WRAP_ARGS asks for. */
#ifndef WRAP_PICKING_H
#define WRAP_PICKING_H

#include "runtime/common/picks.h"
#include "runtime/state.h"

/* Leaves out, with a note, the names that the function is not known to have. The caller is
 * shielded, and does not hold the lock. */
void picking_find(Hub *hub, Thread *thread, const WrapDescriptor *function, Picks *picks);

#endif
