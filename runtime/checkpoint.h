/* Copies a node's local folder (local.h) to the run's: all its profiles, end to end in one file,
 * which appears by rename. Whichever process comes first does it for all. Without a local folder
 * these do nothing. */
#ifndef WRAP_CHECKPOINT_H
#define WRAP_CHECKPOINT_H

#include "runtime/state.h"

/* The node's first process writes one at once: it tells readers where the rest is. The caller is
 * shielded and holds the lock, as for the next. */
void checkpoint_begin(const Hub *hub);
void checkpoint_start_flusher(const Hub *hub);
/* For the last copy of the runtime to finish. The node's last process writes the final checkpoint
 * and removes the local folder. */
void checkpoint_end(Hub *hub);

#endif
