#include "runtime/probe.h"

#include "runtime/clock.h"
#include "runtime/counters.h"
#include "runtime/system.h"
#include "runtime/trace.h"

/* A signal handler that interrupts the probe goes unprobed. One that left it by longjmp is known by
 * the stack, which is then back near or above the probe: a signal's frame is far larger. */
static bool begin(Thread *thread)
{
    constexpr int NEAR = 512;
    if (thread->probing &&
        (arch_stack_pointer() + NEAR < thread->probing || system_on_signal_stack()))
        return false;
    thread->probing = arch_stack_pointer();
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void end(Thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->probing = 0;
}

static uint8_t *put(uint8_t *next, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *next++ = (uint8_t)(number | 0x80);
    *next = (uint8_t)number;
    return next + 1;
}

void probe_prepare(Path *path)
{
    union {
        uint8_t bytes[8];
        uint32_t first;
    } entry = {};
    path->entry_size =
        (uint8_t)(put(entry.bytes, path->reference / WRAP_NODE_ALIGNMENT << 2 | 1) - entry.bytes);
    path->entry = entry.first;
}

static bool has_room(const WrapEvents *events)
{
    static_assert(sizeof events->bytes - EVENTS_ROOM >= 10 * (size_t)(WRAP_MAX_COUNTERS + 1),
                  "the longest event");
    return events->used <= EVENTS_ROOM;
}

/* Returns where an event can go, or nullptr if the trace has ended. */
static uint8_t *open_event(Thread *thread, WrapEvents *events)
{
    return has_room(events) || shield_run(trace_flush, thread, nullptr)
               ? events->bytes + events->used
               : nullptr;
}

static inline void close_event(WrapEvents *events, const uint8_t *next)
{
    __atomic_store_n(&events->used, (uint32_t)(next - events->bytes), __ATOMIC_RELEASE);
}

static inline uint64_t ticks_to(Thread *thread, uint64_t time)
{
    const uint64_t ticks = time > thread->traced_time ? time - thread->traced_time : 0;
    thread->traced_time += ticks;
    return ticks;
}

/* Brings the trace one frame nearer to the thread's. There is room. */
static void trace_step(Thread *thread, WrapEvents *events, bool enters)
{
    uint8_t *next = events->bytes + events->used;
    thread->traced += enters ? 1 : -1;
    if (enters) {
        typedef uint32_t LooseWord [[gnu::aligned(1), gnu::may_alias]];
        const Path *path = thread->traced->path;
        *(LooseWord *)next = path->entry;
        next += path->entry_size;
    }
    const uint64_t ticks = ticks_to(thread, thread->last);
    close_event(events, put(next, enters ? ticks : ticks << 1));
}

static void follow_counters(Thread *thread)
{
    const Hub *hub = this_copy.hub;
    counters_charge(hub, thread, thread->probed_node);
    thread->probed_node = thread->top->node;
    WrapEvents *events = thread->events;
    uint8_t *next = events ? open_event(thread, events) : nullptr;
    if (!next)
        return;
    next = put(next, WRAP_EVENT_COUNTERS << 2 | 3);
    for (uint32_t i = 0; i < hub->event_count; i++)
        next = put(next, thread->counters[i].growth);
    close_event(events, next);
}

ARCH_KEEPS_REGISTERS void probe_catch_up()
{
    Thread *thread = this_thread;
    if (!begin(thread))
        return;
    while (thread->events && thread->traced != thread->top && open_event(thread, thread->events)) {
        const bool enters = thread->traced < thread->top;
        if (thread->traced + enters == thread->borrowed)
            thread->traced += enters ? 1 : -1;
        else
            trace_step(thread, thread->events, enters);
    }
    if (thread->counting)
        follow_counters(thread);
    end(thread);
}

void probe_message(WrapEventKind kind, uint64_t first, uint64_t second, uint64_t third)
{
    Thread *thread = this_thread;
    if (!thread || !thread->pulse->alive || !thread->events || !begin(thread))
        return;
    WrapEvents *events = thread->events;
    uint8_t *next = open_event(thread, events);
    if (next) {
        next = put(put(put(put(next, (uint64_t)kind << 2 | 3), first), second), third);
        close_event(events, kind == WRAP_EVENT_RECEIVE
                                ? put(next, ticks_to(thread, clock_now(this_copy.hub)))
                                : next);
    }
    end(thread);
}
