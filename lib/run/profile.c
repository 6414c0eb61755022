#include "lib/run/profile.h"

#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "lib/run/profile_check.h"
#include "runtime/common/fields.h"

#include <string.h>

typedef struct {
    const WrapThread *record;
    uint64_t ticks; /* in all its nodes */
    uint64_t latest_opened;
    Node *innermost;
} ThreadState;

typedef struct {
    Node *node;
    ThreadState *thread;
} NodeState;

typedef struct {
    Run *run;
    const WrapHeader *header;
    GHashTable *made; /* for each record's offset, what was made of it */
    GPtrArray *threads, *nodes;
    uint64_t calls, end;
} Reader;

static double seconds(const Reader *reader, uint64_t ticks)
{
    return (double)ticks / (double)reader->header->ticks_per_second;
}

static void *made_of(const Reader *reader, WrapReference reference)
{
    return g_hash_table_lookup(reader->made, GUINT_TO_POINTER(reference));
}

static Span fields_of(const WrapRecord *record)
{
    return (Span){(const char *)(record + 1), record->size - sizeof *record};
}

static void set_text(char **text, const char *value)
{
    g_free(*text);
    *text = value ? words_printable(value) : NULL;
}

/* The process that started first speaks for the run. */
static void read_process(const Reader *reader, Span fields)
{
    Run *run = reader->run;
    g_autofree char *filter = NULL;
    set_text(&filter, fields_get(fields, "filter"));
    if (filter && !words_contain(run->filters, filter))
        words_add(run->filters, filter);
    if (reader->header->start_unix_ns != run->start_unix_ns)
        return;
    set_text(&run->host, fields_get(fields, "host"));
    set_text(&run->job, fields_get(fields, "job"));
    g_autoptr(GPtrArray) arguments = words_new();
    for (const char *argument; (argument = fields_next(&fields, "argument"));)
        words_add(arguments, argument);
    g_autofree char *command = words_quote(arguments);
    set_text(&run->command, command);
}

static Library *read_library(const Reader *reader, Span fields)
{
    g_autoptr(GPtrArray) parts = words_new();
    for (const char *const *key = WORDS("scope", "recipe", "include", "exclude", "filter"); *key;
         key++) {
        Span rest = fields;
        for (const char *value; (value = fields_next(&rest, *key));)
            g_ptr_array_add(parts, g_strconcat(*key, " ", value, NULL));
    }
    g_autofree char *settings = words_join(parts, ", ");
    const char *name = fields_get(fields, "name");
    Library *library = run_library(reader->run, name ? name : "?", settings);
    for (const char *symbol; (symbol = fields_next(&fields, "unseen"));) {
        g_autofree char *display = symbol_display_name(symbol);
        g_autofree char *printable = words_printable(display);
        if (!words_contain(library->unseen, printable))
            words_add(library->unseen, printable);
    }
    return library;
}

static void *read_module(const Reader *reader, const WrapModule *record)
{
    char *path = (char *)(uintptr_t)(record + 1);
    const RunModule module = {path, path + strlen(path) + 1, record->file_size,
                              record->modified_unix_ns};
    return (void *)(uintptr_t)run_module(reader->run, &module);
}

static ThreadState *read_thread(const Reader *reader, const WrapThread *record)
{
    ThreadState *thread = g_new0(ThreadState, 1);
    thread->record = record;
    thread->innermost = run_root(reader->run);
    g_ptr_array_add(reader->threads, thread);
    reader->run->threads += record->threads;
    reader->run->merged_threads += record->threads ? record->threads - 1 : 0;
    return thread;
}

static NodeState *read_node(Reader *reader, const WrapNode *record)
{
    NodeState *state = g_new(NodeState, 1);
    g_ptr_array_add(reader->nodes, state);
    Figures figures = {.exclusive = seconds(reader, record->self)};
    if (record->function) {
        const NodeState *parent = made_of(reader, record->parent);
        figures.calls = record->calls;
        figures.flags = record->record.flags;
        const Node key = {.parent = parent->node,
                          .function = made_of(reader, record->function),
                          .module = made_of(reader, record->module),
                          .site = record->site,
                          .figures = figures};
        *state = (NodeState){run_node(reader->run, &key), parent->thread};
    } else {
        *state = (NodeState){run_root(reader->run), made_of(reader, record->parent)};
    }
    if (record->shortest <= record->longest) {
        figures.shortest = seconds(reader, record->shortest);
        figures.longest = seconds(reader, record->longest);
    }
    figures_add(&state->node->figures, &figures);
    reader->calls += figures.calls;
    state->thread->ticks += record->self;
    if (record->opened && record->opened >= state->thread->latest_opened) {
        state->thread->latest_opened = record->opened;
        state->thread->innermost = state->node;
    }
    return state;
}

static void *read_record(Reader *reader, const WrapRecord *record)
{
    const void *whole = record;
    const WrapFunction *function = whole;
    switch (record->type) {
    case WRAP_RECORD_PROCESS:
        read_process(reader, fields_of(record));
        return NULL;
    case WRAP_RECORD_LIBRARY:
        return read_library(reader, fields_of(record));
    case WRAP_RECORD_FUNCTION:
        return run_function(reader->run, made_of(reader, function->library),
                            (const char *)(function + 1));
    case WRAP_RECORD_MODULE:
        return read_module(reader, whole);
    case WRAP_RECORD_THREAD:
        return read_thread(reader, whole);
    case WRAP_RECORD_NODE:
        return read_node(reader, whole);
    default:
        return NULL;
    }
}

/* The time from a thread's last event to the exit belongs to wherever it was then. */
static void finish_threads(Reader *reader)
{
    for (guint i = 0; i < reader->threads->len; i++) {
        const ThreadState *thread = reader->threads->pdata[i];
        const uint64_t last = thread->record->start + thread->ticks;
        if (thread->record->end > last && reader->header->mode != WRAP_MODE_COUNT)
            thread->innermost->figures.exclusive += seconds(reader, thread->record->end - last);
        reader->end = MAX(reader->end, last);
        const OpenCall call = {thread->innermost, reader->header->pid, thread->record->tid};
        if (thread->innermost->function)
            g_array_append_val(reader->run->open_calls, call);
    }
}

/* What a call adds, in reads of the clock: see `make bench`. Count and light modes time the
 * monotonic clock, which costs about two reads of the counter. */
static double cost_of_call(const Reader *reader)
{
    static const double reads[] = {
        [WRAP_MODE_COUNT] = 0.08, [WRAP_MODE_LIGHT] = 0.2, [WRAP_MODE_PROFILE] = 2.2};
    const WrapHeader *header = reader->header;
    return reads[header->mode] * seconds(reader, header->clock_cost) / WRAP_CLOCK_COST_READS;
}

static void note_process(const Reader *reader)
{
    Run *run = reader->run;
    const WrapHeader *header = reader->header;
    const double length = seconds(reader, reader->end - MIN(reader->end, header->start));
    run->end_unix_ns =
        MAX(run->end_unix_ns, header->start_unix_ns + (uint64_t)MIN(length * 1e9, 1e18));
    run->mode = MIN(run->mode, (WrapMode)header->mode);
    run->unfinished += !(header->flags & WRAP_FILE_FINISHED);
    run->stunted += !!(header->flags & WRAP_FILE_STUNTED);
    run->calls += reader->calls;
    run->overhead += (double)reader->calls * cost_of_call(reader);
    if (header->mode == WRAP_MODE_LIGHT)
        run->tick = MAX(run->tick, 1e-6 * (double)header->step_squares_us /
                                       (double)MAX(header->step_sum_us, 1));
    g_hash_table_add(run->launches, (void *)(uintptr_t)header->launch);
}

char *profile_add(Run *run, Span file)
{
    char *why = profile_check(file);
    if (why)
        return why;
    const WrapHeader *header = (const void *)file.data;
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {run, header, made, threads, nodes, 0, header->end};
    if (!run->processes++ || header->start_unix_ns < run->start_unix_ns)
        run->start_unix_ns = header->start_unix_ns;
    for (uint32_t offset = header->first_record; offset < header->used;) {
        const WrapRecord *record = (const void *)(file.data + offset);
        g_hash_table_insert(made, GUINT_TO_POINTER(offset), read_record(&reader, record));
        offset += record->size;
    }
    finish_threads(&reader);
    note_process(&reader);
    return NULL;
}
