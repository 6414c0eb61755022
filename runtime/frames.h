/* A thread's open calls, where they do not simply return: after longjmp, a switch of stacks or an
 * exception. Frames serve only the measurement, so a wrong guess here cannot harm the program.
 * Callers are the thread itself, shielded. */
#ifndef WRAP_FRAMES_H
#define WRAP_FRAMES_H

#include "runtime/probe.h"

/* Closes the calls that the thread, now at `slot`, is no longer in. */
void frames_drop_stale(Thread *thread, uintptr_t slot);
/* Closes the calls above `frame`. They keep their time up to the thread's last event: when they
 * were left is not known. */
void frames_abandon_above(Thread *thread, Frame *frame);
/* Ends the innermost call now, as a return would. */
void frames_end_innermost(const Hub *hub, Thread *thread);

/* The trampoline's steps, for regions. Like it, they need no shield. */

/* Says whether frames_drop_stale would close a call. */
bool frames_top_is_stale(const Thread *thread, uintptr_t slot);
/* The lowest frame with this one's place on the stack. */
Frame *frames_host(const Thread *thread, Frame *frame);
/* Gives that much of the time since the last event to nothing. */
void frames_skip(Thread *thread, uint64_t ticks);
/* Ends a frame at the thread's last event. Those above it stay open. */
void frames_remove(const Hub *hub, Thread *thread, Frame *frame);

/* Gives the time up to `now` to the innermost frame; or if that is borrowed, to nothing. */
static inline void frames_charge(Thread *thread, uint64_t now)
{
    const uint64_t last = thread->last;
    if (now > last && arch_replace(&thread->last, last, now))
        *(thread->top == thread->borrowed ? &thread->record->start : &thread->top->node->self) +=
            now - last;
}

/* Opens a frame. With the `stack` of the one below, it lasts no longer than that. With a `start` of
 * 0 it is no call of this thread's, and only a parent for those that follow. */
static inline void frames_push(Thread *thread, Path *path, uintptr_t stack, uint64_t start)
{
    Frame *frame = thread->top + 1;
    const Frame filled = {stack, path, path->node, start};
    *frame = filled;
    atomic_signal_fence(memory_order_seq_cst);
    thread->top = frame;
    atomic_signal_fence(memory_order_seq_cst);
    *frame = filled; /* a signal handler may have used it before it was ours */
    if (start)
        path->node->opened = start;
    probe_follow(thread);
}

#endif
