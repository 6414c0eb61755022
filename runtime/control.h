/* A process that was started with WRAP_MODE=standby takes orders from files in its run's folder,
 * which a thread of the runtime's looks at. docs/format.md describes them. */
#ifndef WRAP_CONTROL_H
#define WRAP_CONTROL_H

#include "runtime/state.h"

/* The caller holds the lock, and the session has its file. */
void control_start(const Hub *hub);

#endif
