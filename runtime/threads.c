#include "runtime/threads.h"

#include "runtime/clock.h"
#include "runtime/counters.h"
#include "runtime/frames.h"
#include "runtime/message.h"
#include "runtime/paths.h"
#include "runtime/session.h"
#include "runtime/store.h"
#include "runtime/system.h"
#include "runtime/teams.h"
#include "runtime/trace.h"

#include <sys/mman.h>

thread_local Thread *this_thread;

Thread *threads_find(const Session *session)
{
    const int tid = system_tid();
    const uintptr_t pointer = arch_thread_pointer();
    Thread *thread = session->threads;
    while (thread && (thread->tid != tid || thread->thread_pointer != pointer))
        thread = thread->next;
    return thread;
}

static void claim(const Hub *hub, Thread *thread)
{
    /* A vfork child runs in its parent's thread, under a tid that soon ends. */
    thread->tid = system_pid() == hub->session->pid ? system_tid() : 0;
    thread->thread_pointer = arch_thread_pointer();
    const uintptr_t top =
        thread->thread_pointer == hub->first_thread ? hub->first_stack : thread->thread_pointer;
    thread->stack = (Range){top, top};
    thread->stack_complete = false;
    thread->adoptions = 0;
    thread->record->threads++;
}

/* One mapping holds its hints, the Thread, its first paths and then its frames. Those go on past
 * the limit, since signal handlers can open calls between the trampoline's check and its own. */
static Thread *create(const Hub *hub)
{
    constexpr int HINTS = LARGEST_PAGE;
    constexpr int SIZE = HINTS + PAGE + (WRAP_MAX_DEPTH + 2048) * sizeof(Frame);
    static_assert(sizeof(Hints) <= HINTS, "HINTS");
    Session *session = hub->session;
    char *memory = system_map(SIZE);
    if (!memory)
        return nullptr;
    SYSTEM_CALL(SYS_madvise, memory, SIZE, MADV_NOHUGEPAGE);
    SYSTEM_CALL(SYS_madvise, memory, HINTS, MADV_WIPEONFORK);
    memory += HINTS;
    Arena arena = {memory, memory + PAGE};
    Thread *thread = arena_take(&arena, sizeof *thread);
    thread->arena = arena;
    thread->pulse = session->pulse;
    thread_hints(thread)->calm = hub->clock == WRAP_CLOCK_COUNTER ? CALM_BY_COUNTER : 0;
    thread->bell = &session->store.header->bell;
    thread->root = thread->top = (void *)(memory + PAGE);
    thread->limit = thread->root + WRAP_MAX_DEPTH;

    WrapReference reference;
    thread->record = store_add(hub, WRAP_RECORD_THREAD, sizeof *thread->record, 8, &reference);
    if (!thread->record)
        return nullptr;
    claim(hub, thread);
    thread->record->tid = (uint32_t)(thread->tid ? thread->tid : session->pid);
    thread->last = (int)thread->record->tid == session->pid ? session->start : clock_now(hub);
    thread->record->start = thread->last;
    Path *root = paths_start(hub, thread, reference);
    if (!root)
        return nullptr;
    *thread->root = (Frame){.stack = NO_SLOT, .path = root, .node = root->node};
    counters_start(hub, thread);
    trace_start(hub, thread, reference);
    thread->next = session->threads;
    __atomic_store_n(&session->threads, thread, __ATOMIC_RELEASE); /* the ticker has no lock */
    session->thread_count++;
    return thread;
}

/* Carries on in the tree of a thread that has ended, if one is found soon. */
static Thread *recycle(const Hub *hub, bool *recycled)
{
    Session *session = hub->session;
    for (int tries = 0; tries < 32; tries++) {
        Thread *thread = session->recycling ? session->recycling : session->threads;
        session->recycling = thread->next;
        if (!thread->tid || system_thread_exists(session->pid, thread->tid))
            continue;
        counters_start(hub, thread);
        claim(hub, thread);
        *recycled = true;
        return thread;
    }
    return nullptr;
}

Thread *threads_current(Hub *hub)
{
    if (this_thread && this_thread->pulse->alive)
        return this_thread;
    hub_lock(hub);
    Thread *thread = nullptr;
    bool recycled = false;
    if (session_open(hub)) {
        thread = threads_find(hub->session);
        if (!thread && hub->session->thread_count >= WRAP_MAX_THREADS)
            thread = recycle(hub, &recycled);
        if (!thread)
            thread = create(hub);
    }
    if (!thread)
        message_out_of_memory(hub);
    hub_unlock(hub);
    this_thread = thread;
    if (thread && recycled) {
        teams_settle(hub, thread);
        frames_abandon_above(thread, thread->root);
        frames_skip(thread, clock_now(hub) - thread->last);
    }
    return thread;
}
