/* A hub outlives its last copy when that is a plug-in. Without a way to find it again, a program
 * that loads the plug-in over and over would leak a hub, and start a run, each time. */
#ifndef WRAP_ORPHAN_H
#define WRAP_ORPHAN_H

#include "runtime/state.h"

/* Leaves the hub's address in the name of a mapping. */
void orphan_leave(Hub *hub);
/* Returns the hub left that way, or nullptr. */
Hub *orphan_find();

#endif
