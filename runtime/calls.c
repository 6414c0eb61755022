#include "runtime/calls.h"

#include "runtime/bindings.h"
#include "runtime/clock.h"
#include "runtime/control.h"
#include "runtime/filtering.h"
#include "runtime/frames.h"
#include "runtime/message.h"
#include "runtime/modules.h"
#include "runtime/observers.h"
#include "runtime/paths.h"
#include "runtime/picking.h"
#include "runtime/session.h"
#include "runtime/system.h"
#include "runtime/threads.h"

static void meet_function(Hub *hub, Thread *thread, WrapDescriptor *descriptor)
{
    const bool included = filtering_includes(hub->rules, thread, descriptor);
    hub_lock(hub);
    if (!descriptor->id) {
        descriptor->flags |= included ? 0 : FUNCTION_FILTERED;
        descriptor->flags |= library_field(descriptor, "observer") ? FUNCTION_OBSERVED : 0;
        __atomic_store_n(&descriptor->id, ++hub->last_id, __ATOMIC_RELEASE);
    }
    hub_unlock(hub);
}

/* A tail call finds the stub of the call that it continues in its slot. */
static bool is_return_stub(const Hub *hub, uintptr_t site)
{
    const Copy *copy = hub->copies;
    while (copy && !range_holds(copy->stubs, site))
        copy = copy->next;
    return copy || range_holds(this_copy.stubs, site);
}

/* A shared library's direct calls to itself can arrive by the same way as those through a pointer.
 * A tail call does not show which it was; most are direct. */
static bool is_direct_inner_call(const Thread *thread, const Call *call)
{
    if (!(call->descriptor->flags & FUNCTION_IGNORES_HOME))
        return false;
    const WrapDescriptor *caller = thread->top->path->descriptor;
    if (call->tail)
        return caller && follow(&caller->library) == follow(&call->descriptor->library);
    const Range home = ((const SharedDescriptor *)(const void *)call->descriptor)->home;
    return range_holds(home, call->site) &&
           arch_follows_direct_call((const uint8_t *)call->site, home.low, home.high);
}

static void bypass_inner_site(const Call *call)
{
    uintptr_t *sites = ((const SharedDescriptor *)(const void *)call->descriptor)->inner_sites;
    if (sites && !call->tail && !(call->descriptor->flags & FUNCTION_OBSERVED))
        __atomic_store_n(&sites[call->site / 4 % INNER_SITES], call->site, __ATOMIC_RELAXED);
}

/* A helper in a team repeats calls that were made in any module. */
static bool may_bypass(const Call *call)
{
    return !(call->descriptor->flags & (FUNCTION_OBSERVED | WRAP_FUNCTION_REGION)) &&
           (!call->home || range_holds(module_range(call->home), (uintptr_t)&this_copy));
}

static Path *add_path(Hub *hub, Thread *thread, WrapDescriptor *descriptor, uintptr_t slot)
{
    const uintptr_t site = *(const uintptr_t *)slot;
    Module caller, home;
    /* On AArch64 a signal handler returns into the vDSO, which is no file. */
    const bool has_caller =
        modules_find_for(thread, site, &caller) && !string_after(caller.name, "linux-vdso.so");
    const bool has_home = !(descriptor->flags & (WRAP_FUNCTION_REGION | FUNCTION_SHARED)) &&
                          modules_find_for(thread, (uintptr_t)descriptor, &home);
    const WrapObserver *observer = observers_find(hub, thread, descriptor);
    Picks picks;
    picking_find(hub, thread, descriptor, &picks);
    const bool included = filtering_lock_with_verdict(hub, thread, descriptor);
    Call call = {.descriptor = descriptor,
                 .picks = &picks,
                 .home = has_home ? &home : nullptr,
                 .site = site,
                 .body = (uintptr_t)follow(&descriptor->body),
                 .tail = is_return_stub(hub, site)};
    call.module = has_caller && !call.tail ? &caller : nullptr;
    const bool inner = is_direct_inner_call(thread, &call);
    call.ignored = inner || !included || bindings_pass_on(thread, &call, slot);
    if (inner)
        bypass_inner_site(&call);
    if (!included && may_bypass(&call))
        filtering_bypass(hub, descriptor);
    if (observer)
        observers_divert(hub, observer, &call, inner);
    Path *path = session_open(hub) ? paths_add(hub, thread, &call) : nullptr;
    if (hub->mode == WRAP_MODE_COUNT || hub_is_counting(hub))
        bindings_remember(thread, &call);
    if (path)
        clock_update(hub);
    else
        message_out_of_memory(hub);
    hub_unlock(hub);
    return path;
}

void *calls_enter(void *descriptor, void *slot)
{
    Hub *hub = this_copy.hub;
    WrapDescriptor *function = descriptor;
    const uintptr_t site = *(const uintptr_t *)slot;
    Thread *thread = threads_current(hub);
    if (!thread || thread->in_libc)
        return nullptr;
    if (hub->mode != WRAP_MODE_COUNT)
        frames_drop_stale(thread, (uintptr_t)slot);
    if (!__atomic_load_n(&function->id, __ATOMIC_ACQUIRE))
        meet_function(hub, thread, function);
    Path *path = paths_find(hub, thread, function->id, site);
    if (!path)
        path = add_path(hub, thread, function, (uintptr_t)slot);
    if (*thread->bell == WRAP_BELL_RUNG)
        control_answer(hub);
    if (!path || thread->top < thread->limit)
        return path;
    path->node->calls++;
    path->node->record.flags |= WRAP_NODE_TOO_DEEP;
    return nullptr;
}

void *calls_find_frame(void *, void *slot)
{
    Thread *thread = this_thread;
    for (Frame *frame = thread->top; frame != thread->root; frame--)
        if (frame->stack == (uintptr_t)slot) {
            frames_abandon_above(thread, frame);
            return frame;
        }
    return nullptr;
}
