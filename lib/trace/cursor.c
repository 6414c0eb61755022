#include "lib/trace/cursor.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/progress.h"

void cursor_start(Cursor *cursor, const Track *track)
{
    *cursor = (Cursor){.event.track = track, .open = g_ptr_array_new()};
}

static bool load_chunk(Cursor *cursor)
{
    const Track *track = cursor->event.track;
    size_t size = 0;
    if (cursor->chunk > track->order->len)
        return false;
    if (cursor->chunk == track->order->len) {
        cursor->next = g_bytes_get_data(track->tail, &size);
    } else {
        cursor->buffer = cursor->buffer ? cursor->buffer : g_new(WrapEvents, 1);
        if (!chunks_read(&track->chunks, g_array_index(track->order, guint, cursor->chunk),
                         cursor->buffer, sizeof *cursor->buffer))
            die("%s: cannot read the trace; is the run being moved?", track->chunks.path);
        cursor->next = cursor->buffer->bytes;
        size = MIN(cursor->buffer->used, sizeof cursor->buffer->bytes);
    }
    cursor->end = size ? cursor->next + size : cursor->next;
    cursor->chunk++;
    progress_add(size);
    return true;
}

static inline uint64_t take(Cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; cursor->next < cursor->end && shift < 64; shift += 7) {
        const uint8_t byte = *cursor->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->broken = true;
    return 0;
}

static void leave(Cursor *cursor)
{
    GPtrArray *open = cursor->open;
    cursor->event.kind = EVENT_LEAVE;
    cursor->event.node = open->pdata[--open->len];
    cursor->event.inside = open->len ? open->pdata[open->len - 1] : nullptr;
}

static void decode_counters(Cursor *cursor)
{
    const Track *track = cursor->event.track;
    uint64_t growth[WRAP_MAX_COUNTERS] = {};
    for (unsigned i = 0; i < MIN(track->counter_count, WRAP_MAX_COUNTERS); i++)
        growth[i] = take(cursor);
    for (int i = 0; i < WRAP_MAX_COUNTERS; i++)
        if (track->counters[i] >= 0 && track->counters[i] < WRAP_MAX_COUNTERS)
            cursor->event.counts[i] += growth[track->counters[i]];
    cursor->event.kind = EVENT_COUNTERS;
}

static void decode_message(Cursor *cursor, uint64_t kind)
{
    Event *event = &cursor->event;
    const uint64_t first = take(cursor), second = take(cursor), third = take(cursor);
    if (kind == WRAP_EVENT_COLLECTIVE) {
        event->kind = EVENT_COLLECTIVE;
        event->sent = first;
        event->received = second;
        event->synchronises = third;
        return;
    }
    cursor->broken |= kind > WRAP_EVENT_RECEIVE || first >= WRAP_MAX_RANKS;
    event->kind = kind == WRAP_EVENT_SEND ? EVENT_SEND : EVENT_RECEIVE;
    event->peer = (uint32_t)first;
    event->tag = (uint32_t)second;
    event->sent = event->received = third;
    event->message = 0;
    cursor->ticks += kind == WRAP_EVENT_RECEIVE ? take(cursor) : 0;
}

/* Returns false for a return without an entry, which a signal handler can cause. */
static bool decode(Cursor *cursor)
{
    Event *event = &cursor->event;
    const GPtrArray *nodes = event->track->nodes;
    const uint64_t head = take(cursor), value = head >> 2;
    if (!(head & 1)) {
        cursor->ticks += head >> 1;
        if (!cursor->open->len)
            return false;
        if (!cursor->broken)
            leave(cursor);
    } else if (!(head & 2)) {
        cursor->ticks += take(cursor);
        cursor->broken |=
            value >= nodes->len || !nodes->pdata[value] || cursor->open->len > 2 * WRAP_MAX_DEPTH;
        if (cursor->broken)
            return false;
        event->kind = EVENT_ENTER;
        event->place = (uint32_t)value;
        event->node = event->inside = nodes->pdata[value];
        g_ptr_array_add(cursor->open, nodes->pdata[value]);
    } else if (value == WRAP_EVENT_COUNTERS) {
        decode_counters(cursor);
    } else {
        decode_message(cursor, value);
    }
    return !cursor->broken;
}

/* A process that is still running may be ahead of the profile that was read. */
static bool find_event(Cursor *cursor)
{
    const Track *track = cursor->event.track;
    while (!cursor->broken && (cursor->next < cursor->end || load_chunk(cursor)))
        if (cursor->next < cursor->end && decode(cursor))
            return true;
    if (cursor->broken && track->finished)
        die("%s: the trace of rank %d, thread %u is damaged", track->chunks.path,
            (int)track->member.rank, track->member.thread);
    if (!cursor->open->len)
        return false;
    cursor->ticks = track->cut ? cursor->ticks : MAX(cursor->ticks, track->end_ticks);
    leave(cursor);
    return true;
}

bool cursor_next(Cursor *cursor)
{
    Event *event = &cursor->event;
    const Track *track = event->track;
    if (!find_event(cursor)) {
        g_free(cursor->buffer);
        g_ptr_array_unref(cursor->open);
        return false;
    }
    const double time = track->start + (double)cursor->ticks * track->tick;
    event->measured = (uint64_t)(int64_t)CLAMP(time, 0, 4e18);
    event->time = MAX(event->time, event->measured);
    const Delay *delays = (const void *)track->delays->data;
    if (cursor->delay < track->delays->len && delays[cursor->delay].event == cursor->count) {
        event->time = MAX(event->time, delays[cursor->delay].time);
        cursor->delay++;
    }
    cursor->count++;
    return true;
}

void trace_replay_track(const Track *track, EventVisitor *visit, void *context)
{
    Cursor cursor;
    cursor_start(&cursor, track);
    while (cursor_next(&cursor))
        visit(&cursor.event, context);
}
