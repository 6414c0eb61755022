#include "runtime/session.h"

#include "runtime/checkpoint.h"
#include "runtime/clock.h"
#include "runtime/counters.h"
#include "runtime/frames.h"
#include "runtime/launcher.h"
#include "runtime/local.h"
#include "runtime/message.h"
#include "runtime/records.h"
#include "runtime/system.h"
#include "runtime/threads.h"

#include <sys/mman.h>

/* The Pulse tells a child from its parent after any kind of fork, with no handler that a raw
 * system call could bypass. */
bool session_start(Hub *hub)
{
    Arena arena = {};
    Session *session = arena_take(&arena, sizeof *session);
    Pulse *pulse = system_map(PAGE);
    if (!session || !pulse)
        return false;
    const long wiping = SYSTEM_CALL(SYS_madvise, pulse, PAGE, MADV_WIPEONFORK);
    if (wiping < 0)
        MESSAGE(hub, "this kernel lacks MADV_WIPEONFORK (Linux 4.14); a forked child's calls will "
                     "mix with its parent's");
    pulse->ticks = hub->mode == WRAP_MODE_LIGHT;
    if (hub->session)
        counters_stop_all(hub);
    session->arena = arena;
    session->pulse = pulse;
    session->pid = system_pid();
    clock_start(hub, session);
    session->paused_at = session->start;
    hub->session = session;
    /* Last: hub_lock takes a dead pulse to mean that the holder may be another process. */
    __atomic_store_n(&pulse->alive, true, __ATOMIC_RELEASE);
    return true;
}

static bool open_file(Hub *hub)
{
    if (!hub->prepared) {
        counters_choose(hub);
        local_choose(hub);
        hub->prepared = true;
    }
    if (!records_open(hub))
        return false;
    counters_explain(hub);
    checkpoint_begin(hub);
    if (hub->mode == WRAP_MODE_LIGHT)
        hub->session->pulse->tick = clock_monotonic();
    return true;
}

bool session_open(Hub *hub)
{
    if (!hub->session->pulse->alive && !session_start(hub))
        return false;
    const Session *session = hub->session;
    if (!session->store.header && !open_file(hub))
        return false;
    const bool lacks_helper = (hub->mode == WRAP_MODE_LIGHT && !session->ticker.owner) ||
                              (*hub->local && !session->flusher.owner) ||
                              (hub->control && !session->controller.owner);
    /* A thread started by a vfork child would end with it. */
    if (lacks_helper && hub->copies && session->pid == system_pid())
        hub->copies->start_helpers(hub);
    return true;
}

/* The pause belongs to nothing, except in calls that lasted through it in other threads. */
static void account_for_pause(const Hub *hub, const Thread *asker)
{
    Session *session = hub->session;
    const uint64_t now = clock_now(hub);
    for (Thread *thread = session->threads; thread; thread = thread->next) {
        const uint64_t since =
            thread->last > session->paused_at ? thread->last : session->paused_at;
        if (now > since && (thread == asker || thread->top == thread->root))
            frames_skip(thread, now - since);
    }
    session->store.header->paused += now > session->paused_at ? now - session->paused_at : 0;
    session->paused_at = now;
}

void session_steer(Hub *hub, WrapControl control, bool paused_by_program, const Thread *asker)
{
    if (hub->paused)
        account_for_pause(hub, asker);
    else
        hub->session->paused_at = clock_now(hub);
    if (control == hub->control && paused_by_program == hub->paused_by_program)
        return;
    hub->control = control;
    hub->paused_by_program = paused_by_program;
    hub->paused = paused_by_program || (control && control != hub_usual_control(hub));
    for (const Copy *copy = hub->copies; copy; copy = copy->next)
        copy->follow_mode();
    hub->session->store.header->control = control;
}

void session_begin_timing(Hub *hub)
{
    Session *session = hub->session;
    session->store.header->mode = hub->mode = WRAP_MODE_PROFILE;
    session->store.header->paused = 0;
    session->paused_at = session->start;
    hub->paused = true;
}

void session_finish(const Hub *hub)
{
    Session *session = hub->session;
    WrapHeader *header = session->store.header;
    Thread *own = threads_find(session);
    if (own && own != this_thread) /* else start.c has, without the lock that a probe may need */
        frames_drop_stale(own, (uintptr_t)__builtin_frame_address(0));
    if (hub->paused)
        account_for_pause(hub, this_thread);
    clock_update(hub);
    for (const Thread *thread = session->threads; thread; thread = thread->next) {
        const bool in_call = thread->top != thread->root && thread->tid &&
                             system_thread_exists(session->pid, thread->tid);
        const WrapDescriptor *innermost = thread->top->path->descriptor;
        if ((in_call || thread == own) && !(innermost && innermost->flags & WRAP_FUNCTION_LINGERS))
            thread->record->end = header->end;
    }
    header->flags |= WRAP_FILE_FINISHED;
    if (!session->store.failed && session->pid == hub->first_pid && hub->permanent &&
        launcher_speaks(&hub->launcher) && message_goes_to_terminal())
        MESSAGE(hub, "profile written to ", hub->folder + hub->folder_name,
                "; read it with wrapprof");
}
