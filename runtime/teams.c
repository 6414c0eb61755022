#include "runtime/teams.h"

#include "runtime/arguments.h"
#include "runtime/clock.h"
#include "runtime/frames.h"
#include "runtime/regions.h"
#include "runtime/system.h"
#include "runtime/threads.h"

static void *make_thread(void *hub, void *)
{
    return threads_current(hub);
}

static Thread *current_thread()
{
    return this_thread && this_thread->pulse->alive
               ? this_thread
               : shield_run(make_thread, this_copy.hub, nullptr);
}

void teams_begin(WrapTeam *team)
{
    const Thread *thread = current_thread();
    *team = (WrapTeam){.leader = thread, .place = thread ? thread->top->path : nullptr};
}

void teams_settle(const Hub *hub, Thread *thread)
{
    if (!thread->borrowed)
        return;
    frames_charge(thread, __atomic_exchange_n(&thread->record->end, 0, __ATOMIC_RELAXED));
    while (thread->top >= thread->borrowed)
        frames_remove(hub, thread, thread->top);
    thread->borrowed = nullptr;
    const uint64_t now = clock_now(hub);
    frames_skip(thread, now > thread->last ? now - thread->last : 0);
}

/* Moves the borrowed frame down the leader's path, from the top. */
static void descend(Thread *thread, const Path *place)
{
    if (!place->descriptor)
        return;
    descend(thread, place->parent);
    Path *path = regions_path((WrapDescriptor *)(uintptr_t)place->descriptor, place->site);
    if (path && path->kind == PATH_SPLIT)
        path = arguments_find_like(path, place);
    if (path && path->kind <= PATH_TAIL) {
        thread->top->path = path;
        thread->top->node = path->node;
    }
}

WrapRole teams_join(WrapTeam *team)
{
    const Hub *hub = this_copy.hub;
    Thread *thread = current_thread();
    if (!thread || !team->leader)
        return WRAP_STRANGER;
    if (thread == team->leader)
        return WRAP_LEADER;
    teams_settle(hub, thread);
    if (hub->mode == WRAP_MODE_COUNT)
        return WRAP_HELPER;
    if (hub->paused || thread->top != thread->root)
        return WRAP_STRANGER;
    frames_charge(thread, clock_now(hub));
    thread->borrowed = thread->top + 1;
    frames_push(thread, thread->lender == team->place ? thread->mirror : thread->root->path,
                NO_SLOT, 0);
    if (thread->lender != team->place)
        descend(thread, team->place);
    thread->lender = team->place;
    thread->mirror = thread->top->path;
    thread->next_in_team = __atomic_exchange_n(&team->helpers, thread, __ATOMIC_RELAXED);
    __atomic_fetch_add(&team->count, 1, __ATOMIC_RELAXED);
    return WRAP_HELPER;
}

/* A helper may be in another team by now, so the count bounds the walk. */
void teams_end(const WrapTeam *team)
{
    const uint64_t now = clock_now(this_copy.hub);
    const Thread *helper = team->helpers;
    for (unsigned i = 0; helper && i < team->count; i++, helper = helper->next_in_team)
        helper->record->end = now;
}

/* A team of its own, which has no leader to end it. A thread that is helping another stays there.
 */
void teams_adopt(const Path *place)
{
    Thread *thread = current_thread();
    if (!thread || thread->adoptions++)
        return;
    const bool is_helping = thread->borrowed && !thread->record->end;
    thread->adopted = place && !is_helping &&
                      teams_join(&(WrapTeam){.leader = place, .place = place}) == WRAP_HELPER;
}

void teams_release()
{
    Thread *thread = current_thread();
    if (thread && thread->adoptions && !--thread->adoptions && thread->adopted)
        teams_settle(this_copy.hub, thread);
}
