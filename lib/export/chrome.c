/* Chromium's trace events, in JSON. Times are in microseconds. Each call is one complete event, as
 * Chromium's own reader would pair one thread's beginnings with another's ends. */
#include "lib/export/export.h"

#include "lib/basics/draft.h"
#include "lib/basics/progress.h"
#include "lib/basics/table.h"
#include "lib/export/names.h"
#include "lib/trace/trace.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t time;
    uint32_t place;
} Start;

typedef struct {
    FILE *file;
    GPtrArray *functions, *counters; /* their names, in JSON */
    GPtrArray *starts;               /* for each track, those of its open calls */
} Writer;

static char *quote(const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return quoted;
}

/* Leaves the object open. */
static void begin(FILE *file, char phase, const Track *track, uint64_t time)
{
    fprintf(file, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03u,", phase,
            track->process, track->number + 1, time / 1000, (unsigned)(time % 1000));
}

static void write_message(FILE *file, const Event *event)
{
    const bool sends = event->kind == EVENT_SEND;
    begin(file, 'i', event->track, event->time);
    fprintf(file,
            "\"s\":\"t\",\"cat\":\"message\",\"name\":\"%s\",\"args\":{\"%s\":%u,\"tag\":%u,"
            "\"bytes\":%" PRIu64 "}}",
            sends ? "send" : "receive", sends ? "to" : "from", event->peer, event->tag,
            event->sent);
    if (!event->message)
        return;
    begin(file, sends ? 's' : 'f', event->track, event->time);
    fprintf(file, "\"cat\":\"message\",\"name\":\"message\",\"id\":%" PRIu64 "%s}", event->message,
            sends ? "" : ",\"bp\":\"e\"");
}

static void write_arguments(FILE *file, const ArgumentRow *row)
{
    if (!row || !row->values)
        return;
    json_t *all = json_object();
    for (size_t i = 0; i < json_array_size(row->values); i++)
        json_object_set(all, json_string_value(json_array_get(row->labels, i)),
                        json_array_get(row->values, i));
    fputs("\"args\":", file);
    json_dumpf(all, file, JSON_COMPACT);
    fputc(',', file);
    json_decref(all);
}

static void write_event(const Event *event, void *context)
{
    const Writer *writer = context;
    FILE *file = writer->file;
    GArray *starts = writer->starts->pdata[event->track->number];
    if (event->kind == EVENT_ENTER) {
        g_array_append_vals(starts, &(Start){event->time, event->place}, 1);
    } else if (event->kind == EVENT_LEAVE) {
        const Start entry = g_array_index(starts, Start, --starts->len);
        const uint64_t start = entry.time;
        begin(file, 'X', event->track, start);
        fprintf(file, "\"dur\":%" PRIu64 ".%03u,", (event->time - start) / 1000,
                (unsigned)((event->time - start) % 1000));
        write_arguments(
            file, g_hash_table_lookup(event->track->arguments, GUINT_TO_POINTER(entry.place)));
        fputs(writer->functions->pdata[event->node->function->number], file);
    } else if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE) {
        write_message(file, event);
    } else if (event->kind == EVENT_COLLECTIVE) {
        begin(file, 'i', event->track, event->time);
        fprintf(file,
                "\"s\":\"t\",\"cat\":\"message\",\"name\":\"collective\",\"args\":{\"bytes "
                "sent\":%" PRIu64 ",\"bytes received\":%" PRIu64 "}}",
                event->sent, event->received);
    }
    for (guint i = 0; event->kind == EVENT_COUNTERS && i < writer->counters->len; i++) {
        begin(file, 'C', event->track, event->time);
        fprintf(file, "\"cat\":\"counter\",\"name\":%s,\"args\":{\"thread %u\":%" PRIu64 "}}",
                (const char *)writer->counters->pdata[i], event->track->member.thread,
                event->counts[i]);
    }
}

static void write_names(FILE *file, const Trace *trace)
{
    for (guint i = 0; i < trace->tracks->len; i++) {
        const Track *track = trace->tracks->pdata[i];
        g_autofree char *process = name_of_process(trace->run, track->member, track->process);
        fprintf(file,
                "%s{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"ts\":0,\"cat\":\"__metadata\",\"name\":"
                "\"thread_name\",\"args\":{\"name\":\"thread %u\"}}",
                i ? ",\n" : "", track->process, track->number + 1, track->member.thread);
        if (track->sibling)
            continue;
        begin(file, 'M', track, 0);
        fprintf(file,
                "\"cat\":\"__metadata\",\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}",
                process);
    }
}

void export_chrome(Folder *folder, const ReadOptions *options, const char *output)
{
    g_autoptr(Trace) trace = trace_require(folder, options);
    const Run *run = trace->run;
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) counters = g_ptr_array_new_with_free_func(free);
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        g_autofree char *name = quote(function->name), *library = quote(function->library->name);
        g_ptr_array_add(functions, g_strdup_printf("\"cat\":%s,\"name\":%s}", library, name));
    }
    for (guint i = 0; i < run->counters->len; i++)
        g_ptr_array_add(counters, quote(run->counters->pdata[i]));
    g_autoptr(GPtrArray) starts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < trace->tracks->len; i++)
        g_ptr_array_add(starts, g_array_new(FALSE, FALSE, sizeof(Start)));

    Draft *draft = draft_open(output);
    Writer writer = {draft_stream(draft), functions, counters, starts};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", writer.file);
    write_names(writer.file, trace);
    progress_start("Writing", trace->size);
    trace_replay(trace, write_event, &writer);
    progress_end();
    fputs("\n]}\n", writer.file);
    draft_commit(draft, nullptr);
}
