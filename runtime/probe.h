/* What is measured at each entry and return besides the time. */
#ifndef WRAP_PROBE_H
#define WRAP_PROBE_H

#include "runtime/state.h"

/* Follows a change of the calling thread's innermost frame. It needs no shield. */
void probe_event(void);

static inline void probe_follow(const Thread *thread)
{
    if (thread->probed && thread == this_thread)
        probe_event();
}

#endif
