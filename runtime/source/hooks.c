/* What code from -finstrument-functions calls at each function's entry and exit.
 *
 * Such a function stands in the tree like a region, but has its own place on the stack: 1 above its
 * stack pointer, which is no slot's address. So a longjmp past it shows. GCC calls the hooks from
 * inlined functions too, with the return address of their host; those share the host's place. */
#include "runtime/clock.h"
#include "runtime/filtering.h"
#include "runtime/frames.h"
#include "runtime/regions.h"
#include "runtime/source/functions.h"
#include "runtime/system.h"

/* A program's own hooks take the place of these. */
[[gnu::weak]] void enter_function(void *function, void *site) __asm__("__cyg_profile_func_enter");
[[gnu::weak]] void leave_function(void *function, void *site) __asm__("__cyg_profile_func_exit");

static bool is_source(const Frame *frame)
{
    return frame->path->descriptor && frame->path->descriptor->flags & WRAP_FUNCTION_SOURCE;
}

static void *drop_stale(void *thread, void *stack)
{
    frames_drop_stale(thread, (uintptr_t)stack);
    return nullptr;
}

static void *abandon_above(void *thread, void *frame)
{
    frames_abandon_above(thread, frame);
    return nullptr;
}

/* Closes the calls that the thread has left, and says whether the new one is inlined. */
static bool find_place(Thread *thread, uintptr_t site, uintptr_t hook, uintptr_t stack)
{
    if (frames_top_is_stale(thread, stack - 1))
        shield_run(drop_stale, thread, (void *)(stack - 1));
    Frame *host = frames_host(thread, thread->top);
    if (!is_source(host) || host->path->site != site || host->path->body == hook) {
        if (host->stack == stack)
            shield_run(abandon_above, thread, host - 1);
        return false;
    }
    for (Frame *frame = host; frame < thread->top; frame++)
        if (frame[1].path->site == hook)
            shield_run(abandon_above, thread, frame);
    return true;
}

void enter_function(void *function, void *site)
{
    const Hub *hub = this_copy.hub;
    if (!hub || hub->control == WRAP_CONTROL_STANDBY)
        return;
    WrapDescriptor *label = functions_meet((uintptr_t)function);
    if (!label || filtering_leaves_out(hub, label))
        return;
    const uintptr_t hook = (uintptr_t)__builtin_return_address(0);
    const uintptr_t stack = (uintptr_t)ARCH_CALLERS_STACK() + 1;
    const bool inlined = this_thread && this_thread->pulse->alive &&
                         find_place(this_thread, (uintptr_t)site, hook, stack);
    Path *path = regions_path(label, inlined ? hook : (uintptr_t)site);
    if (!path)
        return;
    path->node->calls++;
    if (path->kind != PATH_TIMED)
        return;
    if (path->body != hook) {
        path->body = hook;
        if (inlined)
            path->node->record.flags |= WRAP_NODE_INLINED;
    }
    Thread *thread = this_thread;
    frames_charge(thread, clock_now(hub));
    frames_push(thread, path, inlined ? thread->top->stack : stack, thread->last);
}

/* The regions that a function has begun outlive it. Other frames above it were left by longjmp. */
static void *settle_above(void *context, void *ending)
{
    Thread *thread = context;
    Frame *frame = ending, *last = frame;
    while (last < thread->top && last[1].stack == frame->stack && !is_source(last + 1))
        (++last)->stack = frame[-1].stack;
    frames_abandon_above(thread, last);
    return nullptr;
}

void leave_function(void *function, void *)
{
    const WrapDescriptor *label = this_copy.hub ? functions_find((uintptr_t)function) : nullptr;
    Frame *frame =
        label && !filtering_leaves_out(this_copy.hub, label) ? regions_find(label) : nullptr;
    if (!frame)
        return;
    Thread *thread = this_thread;
    if (frame != thread->top)
        shield_run(settle_above, thread, frame);
    frames_charge(thread, clock_now(this_copy.hub));
    frames_remove(this_copy.hub, thread, frame);
}
