/* Orders are files in the run's folder, which a thread of the runtime's looks at. docs/format.md
 * describes them. A process that was not started in standby has no such thread until the bell in
 * its profile's header is rung, which it notices at its next call. */
#ifndef WRAP_CONTROL_H
#define WRAP_CONTROL_H

#include "runtime/state.h"

/* The caller holds the lock, and the session has its file. */
void control_start(const Hub *hub);
/* For a shielded thread of the session's, which does not hold the lock. */
void control_answer(Hub *hub);

#endif
