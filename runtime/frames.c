#include "runtime/frames.h"

#include "runtime/clock.h"
#include "runtime/probe.h"
#include "runtime/system.h"

/* Extends what is known of the thread's own stack down to `slot`, or to the guard page if `slot`
 * is on another stack. */
static void survey_stack(Thread *thread, uintptr_t slot)
{
    constexpr int FARTHEST = 16 << 20;
    if (thread->stack_complete || slot + FARTHEST < thread->stack.low)
        return;
    while (thread->stack.low > slot && !thread->stack_complete) {
        const uintptr_t page = (thread->stack.low - 1) & ~(uintptr_t)(PAGE - 1);
        if (system_can_read(page))
            thread->stack.low = page;
        else
            thread->stack_complete = true;
    }
}

/* A signal can arrive while the trampoline has the call site as the return address. A function of
 * the program's own has no stub to return to. */
static bool can_return(const Frame *frame, uintptr_t lowest)
{
    const Path *path = frame->path;
    return !path->resume || arch_keeps_return(frame->stack, lowest, path->site, path->resume);
}

static bool is_stale(const Thread *thread, const Frame *frame, uintptr_t slot)
{
    if (frame->stack == NO_SLOT)
        return false;
    while (frame[-1].stack == frame->stack && frame->path->descriptor->flags & WRAP_FUNCTION_REGION)
        frame--;
    if (frame->stack == slot) /* else this is a tail call */
        return *(const uintptr_t *)slot != frame->path->resume;
    const bool on_own_stack = range_holds(thread->stack, slot);
    if (!range_holds(thread->stack, frame->stack))
        return (on_own_stack || frame->stack < slot) && !system_on_signal_stack();
    if (!can_return(frame, on_own_stack ? slot : 0))
        return true;
    return frame->stack < slot && on_own_stack && !system_on_signal_stack();
}

bool frames_top_is_stale(const Thread *thread, uintptr_t slot)
{
    return is_stale(thread, thread->top, slot);
}

Frame *frames_host(const Thread *thread, Frame *frame)
{
    while (frame != thread->root && frame[-1].stack == frame->stack)
        frame--;
    return frame;
}

void frames_drop_stale(Thread *thread, uintptr_t slot)
{
    survey_stack(thread, slot);
    Frame *frame = thread->top;
    while (frame != thread->root && is_stale(thread, frame, slot))
        frame--;
    frames_abandon_above(thread, frame);
}

void frames_abandon_above(Thread *thread, Frame *frame)
{
    if (thread->top <= frame)
        return;
    for (; thread->top > frame; thread->top--) {
        thread->top->node->opened = 0;
        thread->top->node->record.flags |= WRAP_NODE_ABANDONED;
    }
    probe_follow(thread);
    if (thread->borrowed > frame)
        thread->borrowed = nullptr;
}

void frames_skip(Thread *thread, uint64_t ticks)
{
    thread->last += ticks;
    thread->record->start += ticks;
}

void frames_remove(const Hub *hub, Thread *thread, Frame *frame)
{
    WrapNode *node = frame->node;
    node->opened = 0;
    if (hub->mode >= WRAP_MODE_PROFILE && frame->start) {
        const uint64_t length = thread->last - frame->start;
        node->shortest = length < node->shortest ? length : node->shortest;
        node->longest = length > node->longest ? length : node->longest;
    }
    Frame *top = thread->top;
    thread->top = frame - 1;
    probe_follow(thread);
    if (frame == top)
        return;
    for (; frame < top; frame++)
        frame[0] = frame[1];
    thread->top = top - 1;
    probe_follow(thread);
}

void frames_end_innermost(const Hub *hub, Thread *thread)
{
    Frame *call = frames_host(thread, thread->top);
    while (call != thread->root && !call->path->resume)
        call = frames_host(thread, call - 1);
    frames_charge(thread, clock_now(hub));
    while (call != thread->root && thread->top >= call)
        frames_remove(hub, thread, thread->top);
}
