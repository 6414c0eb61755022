/* Recording on the node's own storage, where the run's folder is on a network file system or
 * WRAP_TMPDIR asks for it. The processes of one launch on a node share a local folder. */
#ifndef WRAP_LOCAL_H
#define WRAP_LOCAL_H

#include "runtime/state.h"

/* Another process may remove a folder that was just made, while it is still empty. */
constexpr int LOCAL_TRIES = 8;

/* Turns the hub's `local` from the user's wish into the folder to use, or "". */
void local_choose(Hub *hub);
/* Like system_open_folder, but refuses a folder that is someone else's. */
long local_open(char *path);

#endif
