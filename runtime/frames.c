#include "runtime/frames.h"

#include "runtime/clock.h"
#include "runtime/system.h"

#include <signal.h>

/* Extends what is known of the thread's own stack down to `slot`, or to the guard page if `slot`
 * is on another stack. */
static void survey_stack(Thread *thread, uintptr_t slot)
{
    enum { FARTHEST = 16 << 20 };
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

static bool on_signal_stack(void)
{
    stack_t stack = {0};
    SYSTEM_CALL(SYS_sigaltstack, NULL, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

/* A signal can arrive while the trampoline has the call site, or the start of its stub, there. */
static bool slot_is_intact(const Frame *frame)
{
    const uintptr_t value = *(const uintptr_t *)frame->stack;
    return value == frame->path->site || value == frame->path->resume ||
           value == frame->path->resume - ARCH_RESUME_OFFSET;
}

static bool is_stale(const Thread *thread, const Frame *frame, uintptr_t slot)
{
    if (frame->stack == slot) /* else this is a tail call */
        return *(const uintptr_t *)slot != frame->path->resume;
    const bool on_own_stack = range_holds(thread->stack, slot);
    if (!range_holds(thread->stack, frame->stack))
        return (on_own_stack || frame->stack < slot) && !on_signal_stack();
    if (!slot_is_intact(frame))
        return true;
    return frame->stack < slot && on_own_stack && !on_signal_stack();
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
    for (; thread->top > frame; thread->top--) {
        thread->top->node->opened = 0;
        thread->top->node->record.flags |= WRAP_NODE_ABANDONED;
    }
}

void frames_end_innermost(const Hub *hub, Thread *thread)
{
    if (thread->top == thread->root)
        return;
    const uint64_t now = clock_now(hub);
    if (now > thread->last) {
        thread->top->node->self += now - thread->last;
        thread->last = now;
    }
    for (const uintptr_t slot = thread->top->stack; thread->top->stack == slot; thread->top--) {
        WrapNode *node = thread->top->node;
        node->opened = 0;
        if (hub->mode != WRAP_MODE_PROFILE)
            continue;
        const uint64_t length = thread->last - thread->top->start;
        node->shortest = length < node->shortest ? length : node->shortest;
        node->longest = length > node->longest ? length : node->longest;
    }
}
