#include "runtime/services.h"

#include "runtime/probe.h"
#include "runtime/regions.h"
#include "runtime/session.h"
#include "runtime/store.h"
#include "runtime/system.h"
#include "runtime/teams.h"

typedef struct {
    void *(*work)(Hub *hub, uintptr_t argument);
    uintptr_t argument;
} Job;

static void *run_locked(void *context, void *)
{
    const Job *job = context;
    Hub *hub = this_copy.hub;
    hub_lock(hub);
    void *result = session_open(hub) ? job->work(hub, job->argument) : nullptr;
    hub_unlock(hub);
    return result;
}

static void *run(void *(*work)(Hub *, uintptr_t), uintptr_t argument)
{
    return shield_run(run_locked, &(Job){work, argument}, nullptr);
}

static void *add_traffic(Hub *hub, uintptr_t node)
{
    WrapReference reference;
    WrapTraffic *traffic =
        store_add(hub, WRAP_RECORD_TRAFFIC, sizeof *traffic, CACHE_LINE, &reference);
    if (traffic) {
        traffic->node = (WrapReference)node;
        traffic->smallest = UINT64_MAX;
        store_commit(&hub->session->store);
    }
    return traffic;
}

static WrapTraffic *traffic_of_call()
{
    const Thread *thread = this_thread;
    if (!thread || !thread->pulse->alive || this_copy.hub->paused)
        return nullptr;
    Path *path = thread->top->path;
    if (!path->traffic && path->descriptor &&
        (path->descriptor->flags & (FUNCTION_OBSERVED | WRAP_FUNCTION_REGION)) == FUNCTION_OBSERVED)
        path->traffic = run(add_traffic, path->reference);
    return path->traffic;
}

static void *add_peer(Hub *hub, uintptr_t rank)
{
    WrapReference reference;
    WrapPeer *peer = store_add(hub, WRAP_RECORD_PEER, sizeof *peer, sizeof *peer, &reference);
    if (peer) {
        peer->rank = (uint32_t)rank;
        store_commit(&hub->session->store);
    }
    return peer;
}

static WrapPeer *new_peer(uint32_t rank)
{
    return run(add_peer, rank);
}

static void *note_rank(Hub *hub, uintptr_t both)
{
    WrapHeader *header = hub->session->store.header;
    header->rank = hub->launcher.rank = (uint32_t)both;
    header->ranks = hub->launcher.ranks = (uint32_t)(both >> 32);
    return nullptr;
}

static void set_rank(uint32_t rank, uint32_t ranks)
{
    run(note_rank, (uintptr_t)ranks << 32 | rank);
}

static void *change_pause(Hub *hub, uintptr_t paused)
{
    session_steer(hub, hub->control, paused, this_thread);
    return nullptr;
}

static void set_paused(bool paused)
{
    run(change_pause, paused);
}

static bool is_tracing()
{
    return this_copy.hub->trace_limit;
}

const WrapServices services = {
    .label = regions_label,
    .open = regions_open,
    .close = regions_close,
    .begin_team = teams_begin,
    .join_team = teams_join,
    .end_team = teams_end,
    .traffic = traffic_of_call,
    .peer = new_peer,
    .is_tracing = is_tracing,
    .trace = probe_message,
    .set_rank = set_rank,
    .pause = set_paused,
};
