/* OTF2, through its library: a folder with traces.otf2 in it. Threads are written one by one, each
 * through one chunk of memory. All messages are on one communicator, of the ranks that are traced.
 */
#include "lib/export/export.h"

#include "lib/basics/draft.h"
#include "lib/basics/progress.h"
#include "lib/export/names.h"
#include "lib/trace/trace.h"

#include <otf2/otf2.h>

constexpr int EVENT_CHUNK = 1 << 20;
constexpr int DEFINITION_CHUNK = 4 << 20;
constexpr OTF2_CommRef WORLD = 0;
enum { PARAMETER_SENT, PARAMETER_RECEIVED };

typedef struct {
    const Trace *trace;
    OTF2_EvtWriter *events;
    OTF2_GlobalDefWriter *definitions;
    GHashTable *places; /* for each traced rank, 1 more than its place in the communicator */
    GArray *masters;    /* their first locations */
    uint64_t *counts;   /* of each location's events */
    uint64_t end;
    OTF2_StringRef strings;
} Writer;

static OTF2_ErrorCode fail(void *draft, const char *, uint64_t, const char *, OTF2_ErrorCode code,
                           const char *, va_list)
{
    if (code > OTF2_SUCCESS)
        draft_abandon(draft, OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *, OTF2_FileType, OTF2_LocationRef, void *, bool)
{
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write out the first. */
static void *lend_chunk(void *, OTF2_FileType, OTF2_LocationRef, void **chunk, uint64_t size)
{
    return *chunk ? nullptr : (*chunk = g_malloc(size));
}

static void take_chunk(void *, OTF2_FileType, OTF2_LocationRef, void **chunk, bool)
{
    g_free(*chunk);
    *chunk = nullptr;
}

static void write_counters(const Writer *writer, const Event *event)
{
    OTF2_Type types[WRAP_MAX_COUNTERS];
    OTF2_MetricValue values[WRAP_MAX_COUNTERS];
    for (int i = 0; i < WRAP_MAX_COUNTERS; i++) {
        types[i] = OTF2_TYPE_UINT64;
        values[i].unsigned_int = event->counts[i];
    }
    if (writer->trace->run->counters->len)
        OTF2_EvtWriter_Metric(writer->events, nullptr, event->time, 0,
                              (uint8_t)writer->trace->run->counters->len, types, values);
}

static void write_event(const Event *event, void *context)
{
    Writer *writer = context;
    writer->end = MAX(writer->end, event->time);
    if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) {
        (event->kind == EVENT_ENTER ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
            writer->events, nullptr, event->time, event->node->function->number);
    } else if (event->kind == EVENT_COUNTERS) {
        write_counters(writer, event);
    } else if (event->kind == EVENT_COLLECTIVE) {
        OTF2_EvtWriter_ParameterUnsignedInt(writer->events, nullptr, event->time, PARAMETER_SENT,
                                            event->sent);
        OTF2_EvtWriter_ParameterUnsignedInt(writer->events, nullptr, event->time,
                                            PARAMETER_RECEIVED, event->received);
    } else {
        const guint place =
            GPOINTER_TO_UINT(g_hash_table_lookup(writer->places, GUINT_TO_POINTER(event->peer)));
        if (place)
            (event->kind == EVENT_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
                writer->events, nullptr, event->time, place - 1, WORLD, event->tag, event->sent);
    }
}

static void write_tracks(Writer *writer, OTF2_Archive *archive)
{
    const GPtrArray *tracks = writer->trace->tracks;
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    progress_start("Writing", writer->trace->size);
    for (guint i = 0; i < tracks->len; i++) {
        writer->events = OTF2_Archive_GetEvtWriter(archive, i);
        trace_replay_track(tracks->pdata[i], write_event, writer);
        OTF2_EvtWriter_GetNumberOfEvents(writer->events, &writer->counts[i]);
        OTF2_Archive_CloseEvtWriter(archive, writer->events);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
    }
    progress_end();
    OTF2_Archive_CloseDefFiles(archive);
    OTF2_Archive_CloseEvtFiles(archive);
}

static OTF2_StringRef string(Writer *writer, const char *text)
{
    OTF2_GlobalDefWriter_WriteString(writer->definitions, writer->strings, text);
    return writer->strings++;
}

static void define_system(Writer *writer)
{
    const Trace *trace = writer->trace;
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    const OTF2_StringRef machine = string(writer, "machine"), node = string(writer, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (guint i = 0; i < trace->tracks->len; i++) {
        const Track *track = trace->tracks->pdata[i];
        g_autofree char *process = name_of_process(trace->run, track->member, track->process);
        g_autofree char *thread = g_strdup_printf("thread %u", track->member.thread);
        guint host = GPOINTER_TO_UINT(g_hash_table_lookup(hosts, track->host));
        if (!host) {
            host = g_hash_table_size(hosts) + 1;
            g_hash_table_insert(hosts, track->host, GUINT_TO_POINTER(host));
            OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, host,
                                                     string(writer, track->host), node, 0);
        }
        if (!track->sibling)
            OTF2_GlobalDefWriter_WriteLocationGroup(
                writer->definitions, track->process, string(writer, process),
                OTF2_LOCATION_GROUP_TYPE_PROCESS, host, OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(writer->definitions, i, string(writer, thread),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, writer->counts[i],
                                           track->process);
    }
}

/* Viewers colour by paradigm and by group, so each library is a group. */
static void define_regions(Writer *writer)
{
    const Run *run = writer->trace->run;
    const OTF2_StringRef none = string(writer, "");
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        const OTF2_Paradigm paradigm = !function->library->observed          ? OTF2_PARADIGM_USER
                                       : flags_are_of_label(function->flags) ? OTF2_PARADIGM_OPENMP
                                                                             : OTF2_PARADIGM_MPI;
        const OTF2_StringRef name = string(writer, function->name),
                             symbol = string(writer, function->symbol);
        OTF2_GlobalDefWriter_WriteRegion(writer->definitions, i, name, symbol, none,
                                         OTF2_REGION_ROLE_FUNCTION, paradigm, OTF2_REGION_FLAG_NONE,
                                         string(writer, function->library->name), 0, 0);
    }
    for (guint i = 0; i < run->libraries->len; i++) {
        g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        for (uint64_t j = 0; j < run->functions->len; j++)
            if (((const RunFunction *)run->functions->pdata[j])->library->number == i)
                g_array_append_val(members, j);
        OTF2_GlobalDefWriter_WriteGroup(
            writer->definitions, i,
            string(writer, ((const Library *)run->libraries->pdata[i])->name),
            OTF2_GROUP_TYPE_REGIONS, OTF2_PARADIGM_UNKNOWN, OTF2_GROUP_FLAG_NONE, members->len,
            (const void *)members->data);
    }
}

static void define_messages(Writer *writer)
{
    const guint count = writer->masters->len, group = writer->trace->run->libraries->len;
    g_autofree uint64_t *places = g_new(uint64_t, count + 1);
    for (guint i = 0; i < count; i++)
        places[i] = i;
    const OTF2_StringRef name =
        string(writer, count == writer->trace->run->ranks ? "MPI_COMM_WORLD" : "traced ranks");
    OTF2_GlobalDefWriter_WriteGroup(
        writer->definitions, group, name, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
        OTF2_GROUP_FLAG_NONE, count, (const void *)writer->masters->data);
    OTF2_GlobalDefWriter_WriteGroup(writer->definitions, group + 1, name,
                                    OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, count, places);
    OTF2_GlobalDefWriter_WriteComm(writer->definitions, WORLD, name, group + 1, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteParameter(writer->definitions, PARAMETER_SENT,
                                        string(writer, "bytes sent"), OTF2_PARAMETER_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteParameter(writer->definitions, PARAMETER_RECEIVED,
                                        string(writer, "bytes received"),
                                        OTF2_PARAMETER_TYPE_UINT64);
}

static void define_counters(Writer *writer)
{
    const GPtrArray *counters = writer->trace->run->counters;
    OTF2_MetricMemberRef members[WRAP_MAX_COUNTERS];
    const OTF2_StringRef unit = string(writer, "#");
    for (guint i = 0; i < counters->len; i++) {
        const OTF2_StringRef name = string(writer, counters->pdata[i]);
        members[i] = i;
        OTF2_GlobalDefWriter_WriteMetricMember(
            writer->definitions, i, name, name, OTF2_METRIC_TYPE_OTHER,
            OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, unit);
    }
    if (counters->len)
        OTF2_GlobalDefWriter_WriteMetricClass(writer->definitions, 0, (uint8_t)counters->len,
                                              members, OTF2_METRIC_ASYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
}

void export_otf2(Folder *folder, const ReadOptions *options, const char *output)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, nullptr};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk};
    g_autoptr(Trace) trace = trace_require(folder, options);
    g_autoptr(GHashTable) places = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GArray) masters = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autofree uint64_t *counts = g_new(uint64_t, trace->tracks->len);
    for (uint64_t i = 0; i < trace->tracks->len; i++) {
        const uint32_t rank = ((const Track *)trace->tracks->pdata[i])->member.rank;
        if (trace->run->ranks && rank != WRAP_NO_RANK &&
            !g_hash_table_contains(places, GUINT_TO_POINTER(rank)))
            g_hash_table_insert(places, GUINT_TO_POINTER(rank),
                                GUINT_TO_POINTER(g_array_append_val(masters, i)->len));
    }
    Writer writer = {.trace = trace, .places = places, .masters = masters, .counts = counts};
    Draft *draft = draft_open_folder(output);
    OTF2_Error_RegisterCallback(fail, draft);
    OTF2_Archive *archive =
        OTF2_Archive_Open(draft_folder(draft), "traces", OTF2_FILEMODE_WRITE, EVENT_CHUNK,
                          DEFINITION_CHUNK, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, nullptr);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "wrapcc " WRAP_VERSION);
    write_tracks(&writer, archive);

    writer.definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer.definitions, 1000000000, 0, writer.end,
                                              trace->run->start_unix_ns);
    define_system(&writer);
    define_regions(&writer);
    if (masters->len)
        define_messages(&writer);
    define_counters(&writer);
    OTF2_Archive_Close(archive);
    draft_commit(draft, nullptr);
}
