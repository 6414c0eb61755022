/* Paraver's trace, and the two files of its labels.
 *
 * Records are sorted by their first time, but a state or a message also has a last. So the events
 * are played twice, and the first time notes each one's end in a scratch file. */
#include "lib/export/export.h"

#include "lib/basics/draft.h"
#include "lib/basics/progress.h"
#include "lib/basics/words.h"
#include "lib/export/names.h"
#include "lib/trace/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The first is Extrae's for user functions, which saved views select on. */
enum {
    TYPE_FUNCTION = 60000019,
    TYPE_BYTES_SENT = 70000001,
    TYPE_BYTES_RECEIVED = 70000002,
    TYPE_COUNTERS = 70000100
};
enum {
    IDLE = 0,
    RUNNING = 1,
    WAITING = 3,
    SYNCHRONISING = 5,
    IN_AND_OUT = 12,
    COLLECTIVE = 13,
    OTHER = 15
};

typedef struct {
    uint64_t time;
    uint64_t track; /* 1 more than the receiver's number; 0 if the message has none */
} Ending;

typedef struct {
    int state;
    uint64_t number; /* of that state, from 1; 0 before the first */
    uint64_t last;
    uint64_t counts[WRAP_MAX_COUNTERS];
} Lane;

typedef struct {
    const Trace *trace;
    Draft *draft;
    FILE *states, *messages; /* of Ending */
    int *state_of;           /* by function */
    Lane *lanes;
    uint64_t state_count, end;
} Writer;

static int classify(const RunFunction *function)
{
    static const struct {
        const char *pattern;
        int state;
    } kinds[] = {
        {"^omp .* wait$|^MPI_I?[Bb]arrier", SYNCHRONISING},
        {"^MPI_(Wait|Test|M?[Rr]ecv|M?[Pp]robe|Sendrecv|[BSR]?[Ss]end)", WAITING},
        {"^MPI_File", IN_AND_OUT},
        {"(?i)^MPI_.*(reduce|gather|scatter|alltoall|bcast|scan)", COLLECTIVE},
        {"^MPI_|^omp parallel$", OTHER},
    };
    for (size_t i = 0; function->library->observed && i < G_N_ELEMENTS(kinds); i++)
        if (g_regex_match_simple(kinds[i].pattern, function->name, 0, 0))
            return kinds[i].state;
    return RUNNING;
}

/* Returns whether a new state begins. */
static bool follow_state(Writer *writer, const Event *event)
{
    Lane *lane = &writer->lanes[event->track->number];
    const int state = event->inside ? writer->state_of[event->inside->function->number] : RUNNING;
    lane->last = event->time;
    if (lane->number && lane->state == state)
        return false;
    lane->state = state;
    lane->number = ++writer->state_count;
    return true;
}

static void note_ending(const Writer *writer, FILE *file, uint64_t number, Ending ending)
{
    if (number && pwrite(fileno(file), &ending, sizeof ending,
                         (off_t)((number - 1) * sizeof ending)) != sizeof ending)
        draft_abandon(writer->draft, g_strerror(errno));
}

static void find_endings(const Event *event, void *context)
{
    Writer *writer = context;
    const uint64_t before = writer->lanes[event->track->number].number;
    if (follow_state(writer, event))
        note_ending(writer, writer->states, before, (Ending){event->time, 0});
    if (event->kind == EVENT_RECEIVE)
        note_ending(writer, writer->messages, event->message,
                    (Ending){event->time, event->track->number + 1});
    writer->end = event->time;
}

static Ending next_ending(FILE *file)
{
    Ending ending;
    return fread(&ending, sizeof ending, 1, file) ? ending : (Ending){0, 0};
}

static void begin(FILE *file, const char *kind, const Track *track, uint64_t time)
{
    fprintf(file, "%s:0:1:%u:%u:%" PRIu64, kind, track->process + 1, track->sibling + 1, time);
}

static void write_message(const Writer *writer, const Event *event)
{
    FILE *file = draft_stream(writer->draft);
    const Ending arrival = next_ending(writer->messages);
    if (!arrival.track)
        return;
    begin(file, "3", event->track, event->time);
    fprintf(file, ":%" PRIu64, event->time);
    begin(file, "", writer->trace->tracks->pdata[arrival.track - 1], arrival.time);
    fprintf(file, ":%" PRIu64 ":%" PRIu64 ":%u\n", arrival.time, event->sent, event->tag);
}

static void write_event(const Event *event, void *context)
{
    Writer *writer = context;
    FILE *file = draft_stream(writer->draft);
    Lane *lane = &writer->lanes[event->track->number];
    const uint64_t end = follow_state(writer, event) ? next_ending(writer->states).time : 0;
    if (end > event->time) {
        begin(file, "1", event->track, event->time);
        fprintf(file, ":%" PRIu64 ":%d\n", end, lane->state);
    }
    if (event->kind == EVENT_SEND)
        write_message(writer, event);
    if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE)
        return;
    begin(file, "2", event->track, event->time);
    if (event->kind == EVENT_COLLECTIVE)
        fprintf(file, ":%d:%" PRIu64 ":%d:%" PRIu64, TYPE_BYTES_SENT, event->sent,
                TYPE_BYTES_RECEIVED, event->received);
    else if (event->kind != EVENT_COUNTERS)
        fprintf(file, ":%d:%u", TYPE_FUNCTION,
                event->kind == EVENT_ENTER ? event->node->function->number + 1 : 0);
    for (guint i = 0; event->kind == EVENT_COUNTERS && i < writer->trace->run->counters->len; i++) {
        fprintf(file, ":%u:%" PRIu64, TYPE_COUNTERS + i, event->counts[i] - lane->counts[i]);
        lane->counts[i] = event->counts[i];
    }
    fputc('\n', file);
}

static guint find_host(GPtrArray *hosts, const char *host)
{
    guint place = hosts->len;
    if (!g_ptr_array_find_with_equal_func(hosts, host, g_str_equal, &place))
        words_add(hosts, host);
    return place;
}

/* A node has as many processors as it has threads. Returns the hosts. */
static GPtrArray *write_header(const Writer *writer)
{
    const GPtrArray *tracks = writer->trace->tracks;
    FILE *file = draft_stream(writer->draft);
    GPtrArray *hosts = words_new();
    g_autofree guint *threads = g_new0(guint, tracks->len);
    g_autoptr(GString) tasks = g_string_new(nullptr);
    guint count = 0;
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        const guint host = find_host(hosts, track->host);
        threads[host]++;
        if (i + 1 == tracks->len || !((const Track *)tracks->pdata[i + 1])->sibling)
            g_string_append_printf(tasks, "%s%u:%u", count++ ? "," : "", track->sibling + 1,
                                   host + 1);
    }
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_local((gint64)(writer->trace->run->start_unix_ns / 1000000000U));
    g_autofree char *date = g_date_time_format(start, "%d/%m/%Y at %H:%M");
    fprintf(file, "#Paraver (%s):%" PRIu64 "_ns:%u(", date, writer->end, hosts->len);
    for (guint i = 0; i < hosts->len; i++)
        fprintf(file, "%s%u", i ? "," : "", threads[i]);
    fprintf(file, "):1:%u(%s)\n", count, tasks->str);
    return hosts;
}

static void write_label(FILE *file, const char *text)
{
    g_autofree char *label = name_in_ascii(text);
    fprintf(file, "%s\n", label);
}

static void write_labels(const Run *run, const char *base)
{
    g_autofree char *path = g_strconcat(base, ".pcf", nullptr);
    Draft *draft = draft_open(path);
    FILE *file = draft_stream(draft);
    fprintf(file,
            "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nDEFAULT_SEMANTIC\n\nTHREAD_FUNC "
            "State As Is\n\n"
            "STATES\n0 Idle\n1 Running\n3 Waiting for a message\n5 Synchronisation\n12 I/O\n13 "
            "Collective\n15 Other\n\n"
            "STATES_COLOR\n0 {117,195,255}\n1 {0,0,255}\n3 {255,0,0}\n5 {179,0,0}\n12 "
            "{172,174,41}\n13 {255,144,26}\n15 {192,224,0}\n\n"
            "EVENT_TYPE\n0 %d Bytes sent in a collective\n0 %d Bytes received in a collective\n",
            TYPE_BYTES_SENT, TYPE_BYTES_RECEIVED);
    for (guint i = 0; i < run->counters->len; i++) {
        fprintf(file, "0 %u ", TYPE_COUNTERS + i);
        write_label(file, run->counters->pdata[i]);
    }
    fprintf(file, "\nEVENT_TYPE\n0 %d User function\nVALUES\n0 End\n", TYPE_FUNCTION);
    for (guint i = 0; i < run->functions->len; i++) {
        fprintf(file, "%u ", i + 1);
        write_label(file, ((const RunFunction *)run->functions->pdata[i])->name);
    }
    draft_commit(draft, nullptr);
}

static void write_rows(const Trace *trace, const GPtrArray *hosts, const char *base)
{
    g_autofree char *path = g_strconcat(base, ".row", nullptr);
    Draft *draft = draft_open(path);
    FILE *file = draft_stream(draft);
    fprintf(file, "LEVEL NODE SIZE %u\n", hosts->len);
    for (guint i = 0; i < hosts->len; i++)
        write_label(file, hosts->pdata[i]);
    fprintf(file, "\nLEVEL THREAD SIZE %u\n", trace->tracks->len);
    for (guint i = 0; i < trace->tracks->len; i++) {
        const Track *track = trace->tracks->pdata[i];
        g_autofree char *process = name_of_process(trace->run, track->member, track->process);
        fprintf(file, "%s thread %u\n", process, track->member.thread);
    }
    draft_commit(draft, nullptr);
}

void export_paraver(Folder *folder, const ReadOptions *options, const char *output)
{
    g_autoptr(Trace) trace = trace_require(folder, options);
    const Run *run = trace->run;
    g_autofree char *base =
        g_strndup(output, strlen(output) - (g_str_has_suffix(output, ".prv") ? 4 : 0));
    g_autofree char *path = g_strconcat(base, ".prv", nullptr);
    g_autofree int *state_of = g_new(int, run->functions->len);
    g_autofree Lane *lanes = g_new0(Lane, trace->tracks->len);
    for (guint i = 0; i < run->functions->len; i++)
        state_of[i] = classify(run->functions->pdata[i]);
    Draft *draft = draft_open(path);
    Writer writer = {trace, draft, draft_scratch(draft), draft_scratch(draft), state_of, lanes,
                     0,     0};

    progress_start("Writing", 2 * trace->size);
    trace_replay(trace, find_endings, &writer);
    for (guint i = 0; i < trace->tracks->len; i++) {
        note_ending(&writer, writer.states, lanes[i].number, (Ending){lanes[i].last, 0});
        lanes[i].number = 0;
    }
    if (!writer.state_count)
        draft_abandon(draft, "the trace has no events");
    g_autoptr(GPtrArray) hosts = write_header(&writer);
    trace_replay(trace, write_event, &writer);
    progress_end();
    draft_commit(draft, nullptr);
    write_labels(run, base);
    write_rows(trace, hosts, base);
}
