/* Merging the tracks. A thread that receives a message that has not been sent yet waits for it, and
 * its events crowd together until it has caught up. trace.h declares it. */
#include "lib/trace/cursor.h"

#include <string.h>

typedef struct {
    uint64_t message, measured;
} Sent;

/* MPI keeps the order within a channel. Its communicators are not told apart here; the nth receive
 * to end still cannot do so before the nth send begins. */
typedef struct {
    uint32_t from, to, tag;
    GQueue sent, waiting;
} Channel;

typedef struct {
    Cursor **heap; /* by the time of their next event */
    guint size;
    GHashTable *channels;
    GHashTable *alive; /* for each rank, how many of its tracks have events left */
    uint64_t now, messages;
    guint waiting;
} Replay;

static guint channel_hash(const void *data)
{
    const Channel *channel = data;
    return (channel->from * 16777619U + channel->to) * 16777619U + channel->tag;
}

static gboolean channel_equal(const void *left, const void *right)
{
    return memcmp(left, right, 3 * sizeof(uint32_t)) == 0;
}

static void channel_free(void *data)
{
    Channel *channel = data;
    for (void *sent; (sent = g_queue_pop_head(&channel->sent));)
        g_free(sent);
    g_free(channel);
}

static void push(Replay *replay, Cursor *cursor)
{
    cursor->event.time = MAX(cursor->event.time, replay->now);
    guint place = replay->size++;
    for (; place && replay->heap[(place - 1) / 2]->event.time > cursor->event.time;
         place = (place - 1) / 2)
        replay->heap[place] = replay->heap[(place - 1) / 2];
    replay->heap[place] = cursor;
}

static Cursor *pop(Replay *replay)
{
    Cursor **heap = replay->heap, *first = heap[0], *last = heap[--replay->size];
    guint place = 0;
    for (guint child; (child = 2 * place + 1) < replay->size; place = child) {
        child += child + 1 < replay->size && heap[child + 1]->event.time < heap[child]->event.time;
        if (heap[child]->event.time >= last->event.time)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static guint count_alive(const Replay *replay, uint32_t rank, int change)
{
    const guint count =
        GPOINTER_TO_UINT(g_hash_table_lookup(replay->alive, GUINT_TO_POINTER(rank))) +
        (guint)change;
    if (change)
        g_hash_table_insert(replay->alive, GUINT_TO_POINTER(rank), GUINT_TO_POINTER(count));
    return count;
}

static Channel *find_channel(const Replay *replay, uint32_t from, uint32_t to, uint32_t tag)
{
    const Channel key = {from, to, tag, G_QUEUE_INIT, G_QUEUE_INIT};
    Channel *channel = g_hash_table_lookup(replay->channels, &key);
    if (!channel) {
        channel = memcpy(g_new(Channel, 1), &key, sizeof key);
        g_hash_table_add(replay->channels, channel);
    }
    return channel;
}

static void wake(Replay *replay, Channel *channel)
{
    for (Cursor *cursor; (cursor = g_queue_pop_head(&channel->waiting)); replay->waiting--)
        push(replay, cursor);
}

static void send_message(Replay *replay, Event *event)
{
    event->message = ++replay->messages;
    if (!count_alive(replay, event->peer, 0))
        return;
    Channel *channel = find_channel(replay, event->track->member.rank, event->peer, event->tag);
    Sent *sent = g_new(Sent, 1);
    *sent = (Sent){event->message, event->measured};
    g_queue_push_tail(&channel->sent, sent);
    wake(replay, channel);
}

/* Returns false if the cursor has to wait. */
static bool receive_message(Replay *replay, Cursor *cursor)
{
    Event *event = &cursor->event;
    const uint32_t rank = event->track->member.rank;
    Channel *channel = find_channel(replay, event->peer, rank, event->tag);
    g_autofree Sent *sent = g_queue_pop_head(&channel->sent);
    if (!sent && replay->size && count_alive(replay, event->peer, 0) > (event->peer == rank)) {
        g_queue_push_tail(&channel->waiting, cursor);
        replay->waiting++;
        return false;
    }
    event->message = sent ? sent->message : 0;
    event->sent_at = sent ? sent->measured : 0;
    if (!channel->sent.length && !channel->waiting.length)
        g_hash_table_remove(replay->channels, channel);
    return true;
}

/* Those who wait for this rank try again; for WRAP_NO_RANK, all do. */
static void wake_all(Replay *replay, uint32_t rank)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, replay->channels);
    for (void *channel; replay->waiting && g_hash_table_iter_next(&next, &channel, nullptr);)
        if (rank == WRAP_NO_RANK || ((Channel *)channel)->from == rank)
            wake(replay, channel);
}

static void advance(Replay *replay, Cursor *cursor, EventVisitor *visit, void *context)
{
    Event *event = &cursor->event;
    do {
        replay->now = event->time;
        if (event->kind == EVENT_RECEIVE && !receive_message(replay, cursor))
            return;
        if (event->kind == EVENT_SEND)
            send_message(replay, event);
        visit(event, context);
        if (!cursor_next(cursor)) {
            count_alive(replay, event->track->member.rank, -1);
            wake_all(replay, replay->size ? event->track->member.rank : WRAP_NO_RANK);
            return;
        }
    } while (!replay->size || event->time <= replay->heap[0]->event.time);
    push(replay, cursor);
}

void trace_replay(const Trace *trace, EventVisitor *visit, void *context)
{
    g_autofree Cursor *cursors = g_new(Cursor, trace->tracks->len);
    g_autofree Cursor **heap = g_new(Cursor *, trace->tracks->len);
    g_autoptr(GHashTable) channels =
        g_hash_table_new_full(channel_hash, channel_equal, channel_free, nullptr);
    g_autoptr(GHashTable) alive = g_hash_table_new(nullptr, nullptr);
    Replay replay = {.heap = heap, .channels = channels, .alive = alive};
    for (guint i = 0; i < trace->tracks->len; i++) {
        cursor_start(&cursors[i], trace->tracks->pdata[i]);
        if (cursor_next(&cursors[i])) {
            push(&replay, &cursors[i]);
            count_alive(&replay, cursors[i].event.track->member.rank, 1);
        }
    }
    while (replay.size)
        advance(&replay, pop(&replay), visit, context);
}
