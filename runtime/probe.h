/* What is measured at each entry and return besides the time. */
#ifndef WRAP_PROBE_H
#define WRAP_PROBE_H

#include "runtime/state.h"

/* For a path that has just got its node. */
void probe_prepare(Path *path);

/* For the calling thread, after it has opened or closed frames. It needs no shield. */
ARCH_KEEPS_REGISTERS void probe_catch_up();

/* Follows any change of the frames, if `thread` is the calling one and is probed. The lock must not
 * be held. */
static inline void probe_follow(const Thread *thread)
{
    if (thread->probed && thread == this_thread)
        probe_catch_up();
}

/* Adds one of MPI's events (layout.h) to the calling thread's trace, if it has one. */
void probe_message(WrapEventKind kind, uint64_t first, uint64_t second, uint64_t third);

#endif
