#include "runtime/session.h"

#include "runtime/clock.h"
#include "runtime/frames.h"
#include "runtime/message.h"
#include "runtime/records.h"
#include "runtime/system.h"
#include "runtime/threads.h"

#include <sys/mman.h>

/* The Pulse tells a child from its parent after any kind of fork, with no handler that a raw
 * system call could bypass. */
bool session_start(Hub *hub)
{
    Arena arena = {0};
    Session *session = arena_take(&arena, sizeof *session);
    Pulse *pulse = system_map(PAGE);
    if (!session || !pulse)
        return false;
    const long wiping = SYSTEM_CALL(SYS_madvise, pulse, PAGE, MADV_WIPEONFORK);
    if (wiping < 0)
        MESSAGE(hub, "this kernel lacks MADV_WIPEONFORK (Linux 4.14); a forked child's calls will "
                     "mix with its parent's");
    pulse->source = hub->mode == WRAP_MODE_LIGHT       ? PULSE_BY_TICK
                    : hub->clock == WRAP_CLOCK_COUNTER ? PULSE_BY_COUNTER
                                                       : PULSE_BY_MONOTONIC;
    session->arena = arena;
    session->pulse = pulse;
    session->pid = system_pid();
    clock_start(hub, session);
    hub->session = session;
    /* Last: hub_lock takes a dead pulse to mean that the holder may be another process. */
    __atomic_store_n(&pulse->alive, true, __ATOMIC_RELEASE);
    return true;
}

bool session_open(Hub *hub)
{
    if (!hub->session->pulse->alive && !session_start(hub))
        return false;
    Session *session = hub->session;
    if (!session->store.header && !records_open(hub))
        return false;
    if (hub->mode == WRAP_MODE_LIGHT && !session->ticker.owner) {
        session->pulse->tick = clock_monotonic();
        /* A thread started by a vfork child would end with it. */
        if (hub->copies && session->pid == system_pid())
            hub->copies->start_ticker(session);
    }
    return true;
}

void session_finish(const Hub *hub)
{
    Session *session = hub->session;
    WrapHeader *header = session->store.header;
    Thread *own = threads_find(session);
    if (own)
        frames_drop_stale(own, (uintptr_t)__builtin_frame_address(0));
    clock_update(hub);
    for (const Thread *thread = session->threads; thread; thread = thread->next) {
        const bool in_call = thread->top != thread->root && thread->tid &&
                             system_thread_exists(session->pid, thread->tid);
        if (in_call || thread == own)
            thread->record->end = header->end;
    }
    header->flags |= WRAP_FILE_FINISHED;
    if (!session->store.failed && session->pid == hub->first_pid && hub->permanent &&
        message_goes_to_terminal())
        MESSAGE(hub, "profile written to ", hub->folder + hub->folder_name,
                "; read it with wrapprof");
}
