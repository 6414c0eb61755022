/* WRAP_COUNTERS: each thread's perf events. Like time, what they count between two events goes to
 * the innermost call. But for counters_charge, callers are shielded and hold the lock. */
#ifndef WRAP_COUNTERS_H
#define WRAP_COUNTERS_H

#include "runtime/state.h"

/* Keeps those of the named events that this machine can count together. */
void counters_choose(Hub *hub);
/* Says why the others are missing, once there is a file to note it in. */
void counters_explain(const Hub *hub);
/* Starts them for the calling thread, and stops those of threads that have ended. */
void counters_start(const Hub *hub, Thread *thread);
/* For a forked child, which has inherited its parent's descriptors. */
void counters_stop_all(const Hub *hub);
/* Adds what has been counted since the last time to the node. */
void counters_charge(const Hub *hub, Thread *thread, WrapNode *node);

#endif
