/* Time: the processor's counter where the kernel trusts it, else the monotonic clock. */
#ifndef WRAP_CLOCK_H
#define WRAP_CLOCK_H

#include "runtime/state.h"

constexpr int NANOSECONDS = 1000000000;

void clock_choose(Hub *hub, bool may_use_counter);
uint64_t clock_monotonic();
uint64_t clock_unix();

/* The time as the trampoline reads it. */
static inline uint64_t clock_now(const Hub *hub)
{
    return hub->clock == WRAP_CLOCK_COUNTER ? arch_read_counter()
           : hub->mode == WRAP_MODE_LIGHT   ? hub->session->pulse->tick
                                            : clock_monotonic();
}

/* Takes the session's first readings. */
void clock_start(const Hub *hub, Session *session);
/* Brings the header's end time up to date, and the counter's rate: that is measured against the
 * monotonic clock over the session so far, so nothing ever waits for it. */
void clock_update(const Hub *hub);
uint64_t clock_cost(const Hub *hub);

#endif
