#include "lib/trace/trace.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "lib/trace/clocks.h"

#include <string.h>

typedef struct {
    Trace *trace;
    const Folder *folder;
    const ReadOptions *options;
    /* Of the process that the last track is in: */
    const Part *part;
    GPtrArray *nodes;
    GArray *heads; /* of its chunks */
    uint64_t first_unix_ns;
} Gathering;

typedef struct {
    WrapRecord record;
    WRAP_EVENTS_FIELDS(WRAP_MEMBER)
} Head;

static void track_free(void *data)
{
    Track *track = data;
    g_free(track->host);
    g_free(track->chunks.path);
    g_ptr_array_unref(track->nodes);
    g_hash_table_unref(track->arguments);
    g_array_unref(track->order);
    g_array_unref(track->delays);
    g_bytes_unref(track->tail);
    g_free(track);
}

static void begin_process(Gathering *gathering, const Chunks *chunks)
{
    gathering->part = gathering->folder->last_read;
    g_ptr_array_unref(gathering->nodes);
    gathering->nodes = g_ptr_array_new();
    g_array_set_size(gathering->heads, 0);
    Head head;
    for (uint64_t i = 0;
         i < chunks->size / WRAP_CHUNK_SIZE && chunks_read(chunks, i, &head, sizeof head); i++)
        g_array_append_val(gathering->heads, head);
}

/* A process that was killed may have written part of the chunk that its profile still has. One
 * that is known by a checkpoint may have written more. */
static void find_chunks(const Gathering *gathering, Track *track, const WrapEvents *last)
{
    for (guint i = 0; i < gathering->heads->len && track->order->len < last->sequence; i++) {
        const Head *head = &g_array_index(gathering->heads, Head, i);
        if (head->thread == last->thread && head->sequence == track->order->len) {
            g_array_append_val(track->order, i);
            gathering->trace->size += head->used;
        }
    }
    if (track->order->len < last->sequence)
        die("%s: the trace is missing, cut off or damaged; copy the run's whole folder again",
            track->chunks.path);
    track->tail = g_bytes_new(last->bytes, last->used);
    gathering->trace->size += last->used;
}

static void add_track(const Run *run, const ThreadView *thread, void *context)
{
    Gathering *gathering = context;
    GPtrArray *tracks = gathering->trace->tracks;
    const WrapHeader *header = thread->header;
    if (gathering->options->visit)
        gathering->options->visit(run, thread, gathering->options->context);
    if (!thread->events)
        return;
    const Track *before = tracks->len ? tracks->pdata[tracks->len - 1] : nullptr;
    const bool is_first = !before || gathering->part != gathering->folder->last_read;
    const Chunks chunks = part_chunks(gathering->folder->last_read);
    if (is_first)
        begin_process(gathering, &chunks);
    if (!before)
        gathering->first_unix_ns = header->start_unix_ns;
    Track *track = g_new(Track, 1);
    *track = (Track){
        .member = thread->member,
        .number = tracks->len,
        .process = before ? before->process + is_first : 0,
        .sibling = is_first ? 0 : before->sibling + 1,
        .host = words_printable(thread->host),
        .finished = header->flags & WRAP_FILE_FINISHED,
        .cut = thread->events->record.flags & WRAP_EVENTS_CUT,
        .start = (double)(int64_t)(header->start_unix_ns - gathering->first_unix_ns),
        .tick = 1e9 / (double)header->ticks_per_second,
        .end_ticks = thread->end - MIN(thread->end, header->start),
        .nodes = g_ptr_array_ref(gathering->nodes),
        .arguments = g_hash_table_new(nullptr, nullptr),
        .counter_count = thread->counter_count,
        .chunks = chunks,
        .order = g_array_new(FALSE, FALSE, sizeof(guint)),
        .delays = g_array_new(FALSE, FALSE, sizeof(Delay)),
    };
    memcpy(track->counters, thread->counters, sizeof track->counters);
    find_chunks(gathering, track, thread->events);
    for (const ThreadNode *node = thread->first; node; node = node->next) {
        const guint place =
            (guint)((const char *)node->record - (const char *)header) / WRAP_NODE_ALIGNMENT;
        g_ptr_array_set_size(track->nodes, (int)MAX(track->nodes->len, place + 1));
        track->nodes->pdata[place] = node->parent ? node->node : nullptr;
        if (node->by_arguments)
            g_hash_table_insert(track->arguments, GUINT_TO_POINTER(place),
                                (void *)(uintptr_t)node->by_arguments);
    }
    g_ptr_array_add(tracks, track);
}

Trace *trace_read(Folder *folder, const ReadOptions *options)
{
    Trace *trace = g_new0(Trace, 1);
    trace->tracks = g_ptr_array_new_with_free_func(track_free);
    Gathering gathering = {
        trace, folder, options, nullptr, g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Head)),
        0};
    ReadOptions own = *options;
    own.visit = add_track;
    own.context = &gathering;
    trace->run = run_read(folder, &own);
    g_ptr_array_unref(gathering.nodes);
    g_array_unref(gathering.heads);
    clocks_align(trace);
    return trace;
}

Trace *trace_require(Folder *folder, const ReadOptions *options)
{
    Trace *trace = trace_read(folder, options);
    if (!trace->tracks->len)
        die("%s: this format needs a trace, and the run has none; run the program with "
            "WRAP_MODE=trace",
            folder->path);
    return trace;
}

void trace_free(Trace *trace)
{
    g_ptr_array_unref(trace->tracks);
    run_free(trace->run);
    g_free(trace);
}
