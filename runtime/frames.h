/* A thread's open calls, where they do not simply return: after longjmp, a switch of stacks or an
 * exception. Frames serve only the measurement, so a wrong guess here cannot harm the program.
 * Callers are the thread itself, shielded. */
#ifndef WRAP_FRAMES_H
#define WRAP_FRAMES_H

#include "runtime/state.h"

/* Closes the calls that the thread, now at `slot`, is no longer in. */
void frames_drop_stale(Thread *thread, uintptr_t slot);
/* Closes the calls above `frame`. They keep their time up to the thread's last event: when they
 * were left is not known. */
void frames_abandon_above(Thread *thread, Frame *frame);
/* Ends the innermost call now, as a return would. */
void frames_end_innermost(const Hub *hub, Thread *thread);

#endif
