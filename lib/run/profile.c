#include "lib/run/profile.h"

#include "lib/run/facts.h"
#include "lib/run/profile_check.h"

#include <string.h>

constexpr int UNIT = sizeof(WrapRecord);

/* A node as a file gives it. Several may be one line, and so one Node. */
typedef struct {
    Node *parent;
    RunFunction *function;
    RunModule *module;
    uint32_t address, flags;
    Node *node;
} Place;

struct Reader {
    Run *run;
    ReadOptions options;
    GHashTable *places;
    GPtrArray *touched, *touched_by_thread;

    /* Of the process being read: */
    Span profile;
    const WrapHeader *header;
    double tick;
    int counters[WRAP_MAX_COUNTERS];
    unsigned counter_count;
    GPtrArray *made; /* for each record's offset, what was made of it */
    GPtrArray *threads;
    GArray *nodes; /* never moves while a process is read */
};

static guint place_hash(const void *data)
{
    const Place *place = data;
    return (guint)((((uintptr_t)place->parent * 31 + (uintptr_t)place->function) * 31 +
                    place->address) *
                       0x9e3779b97f4a7c15U >>
                   32);
}

static gboolean place_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(Place, node)) == 0;
}

Reader *reader_new(Run *run, const ReadOptions *options)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){.run = run,
                       .options = *options,
                       .places = g_hash_table_new_full(place_hash, place_equal, g_free, nullptr),
                       .touched = g_ptr_array_new(),
                       .touched_by_thread = g_ptr_array_new(),
                       .made = g_ptr_array_new(),
                       .threads = g_ptr_array_new_with_free_func(g_free),
                       .nodes = g_array_new(FALSE, FALSE, sizeof(ThreadNode))};
    return reader;
}

void reader_free(Reader *reader)
{
    g_hash_table_unref(reader->places);
    g_ptr_array_unref(reader->touched);
    g_ptr_array_unref(reader->touched_by_thread);
    g_ptr_array_unref(reader->made);
    g_ptr_array_unref(reader->threads);
    g_array_unref(reader->nodes);
    g_free(reader);
}

static void *made_of(const Reader *reader, WrapReference reference)
{
    return reference ? reader->made->pdata[reference / UNIT] : nullptr;
}

static Node *make_node(const Reader *reader, const Place *place)
{
    Run *run = reader->run;
    RunFunction *function = place->function;
    const bool starts_thread = function->flags & WRAP_FUNCTION_SOURCE && !place->parent->function &&
                               place->module && sites_is_libc(place->module);
    const SitesWanted sites = reader->options.sites;
    const bool wanted =
        (sites == SITES_ALL || (sites == SITES_OBSERVED && function->library->observed)) &&
        !starts_thread;
    const Site *site = wanted && place->module
                           ? sites_resolve(run->sites, place->module, place->address)
                           : nullptr;
    if (!site && place->module && !starts_thread)
        sites_meet(place->module, place->address);
    if (site && site->inlined_at && place->flags & WRAP_NODE_INLINED)
        site = site->inlined_at;
    if (site && function->flags & WRAP_FUNCTION_NAMED_BY_SITE) {
        g_autofree char *position = sites_describe(site, place->module, place->address);
        g_autofree char *label = g_strconcat(function->symbol, " ", position, nullptr);
        function = run_function(run, function->library, label, function->flags);
    }
    return run_node(run, place->parent, function, site, place->flags);
}

/* In count mode it goes without saying that calls were only counted. */
static unsigned flags_of(const Reader *reader, const WrapNode *record)
{
    return record->record.flags &
           (reader->header->mode == WRAP_MODE_COUNT ? ~(unsigned)WRAP_NODE_COUNTING : ~0U);
}

static Node *find_node(const Reader *reader, Node *parent, const WrapNode *record)
{
    const Place key = {
        parent,       made_of(reader, record->function), made_of(reader, record->module),
        record->site, flags_of(reader, record),          nullptr};
    Place *place = g_hash_table_lookup(reader->places, &key);
    if (!place) {
        place = memcpy(g_new(Place, 1), &key, sizeof key);
        place->node = make_node(reader, place);
        g_hash_table_add(reader->places, place);
    }
    return place->node;
}

static bool is_selected(const Reader *reader, const ThreadView *thread)
{
    return reader->options.thread == ANY ||
           thread->member.thread == (uint32_t)reader->options.thread;
}

static ThreadNode *read_node(Reader *reader, const WrapNode *record)
{
    ThreadNode *node = &g_array_index(reader->nodes, ThreadNode, reader->nodes->len++);
    ThreadNode *parent = record->function ? made_of(reader, record->parent) : nullptr;
    ThreadView *thread = parent ? parent->thread : made_of(reader, record->parent);
    *node = (ThreadNode){
        .node = run_root(reader->run), .record = record, .parent = parent, .thread = thread};
    if (!is_selected(reader, thread))
        return node;
    if (parent) {
        const WrapRecord *function = (const void *)(reader->profile.data + record->function);
        node->node = find_node(reader, parent->node, record);
        node->lingers = function->flags & WRAP_FUNCTION_LINGERS;
        node->values[MEASURE_CALLS] = (double)record->calls;
    }
    node->values[MEASURE_EXCLUSIVE] = (double)record->self * reader->tick;
    *(thread->last ? &thread->last->next : &thread->first) = node;
    thread->last = node;
    thread->ticks += record->self;
    if (!thread->innermost ||
        (record->opened && record->opened >= thread->innermost->record->opened))
        thread->innermost = node;
    return node;
}

/* The main thread is 0, if it has made a call. The others follow in the order of their first. */
static ThreadView *read_thread(const Reader *reader, const WrapThread *record, uint32_t rank,
                               int main_place)
{
    const int place = (int)reader->threads->len;
    const int number = place == main_place ? 0 : place + (place < main_place);
    ThreadView *thread = g_new(ThreadView, 1);
    *thread = (ThreadView){.member = {rank, (uint32_t)number},
                           .header = reader->header,
                           .record = record,
                           .host = facts_host(reader->profile),
                           .counters = reader->counters,
                           .counter_count = reader->counter_count};
    g_ptr_array_add(reader->threads, thread);
    return thread;
}

static Library *read_home(const Reader *reader, const WrapFunction *record)
{
    Library *library = made_of(reader, record->library);
    RunModule *home = made_of(reader, record->module);
    if (home && !g_ptr_array_find(library->homes, home, nullptr))
        g_ptr_array_add(library->homes, home);
    return library;
}

static RunFunction *read_function(const Reader *reader, const WrapFunction *record)
{
    return run_function(reader->run, read_home(reader, record), (const char *)(record + 1),
                        record->record.flags);
}

static int find_main_thread(Span profile)
{
    int place = 0;
    for (const WrapRecord *record = nullptr; (record = profile_next(profile, record));)
        if (record->type == WRAP_RECORD_THREAD) {
            if (((const WrapThread *)(const void *)record)->tid ==
                ((const WrapHeader *)(const void *)profile.data)->pid)
                return place;
            place++;
        }
    return -1;
}

static void read_records(Reader *reader, uint32_t rank)
{
    const int main_place = find_main_thread(reader->profile);
    for (const WrapRecord *record = nullptr; (record = profile_next(reader->profile, record));) {
        const void *whole = record;
        const WrapTraffic *traffic = whole;
        void **made = &reader->made->pdata[((const char *)record - reader->profile.data) / UNIT];
        if (record->type == WRAP_RECORD_NODE)
            *made = read_node(reader, whole);
        else if (record->type == WRAP_RECORD_FUNCTION)
            *made = read_function(reader, whole);
        else if (record->type == WRAP_RECORD_HOME)
            read_home(reader, whole);
        else if (record->type == WRAP_RECORD_THREAD)
            *made = read_thread(reader, whole, rank, main_place);
        else if (record->type == WRAP_RECORD_EVENTS)
            ((ThreadView *)made_of(reader, ((const WrapEvents *)whole)->thread))->events = whole;
        else if (record->type == WRAP_RECORD_TRAFFIC)
            ((ThreadNode *)made_of(reader, traffic->node))->traffic = traffic;
        else if (record->type == WRAP_RECORD_ARGUMENTS)
            ((ThreadNode *)made_of(reader, ((const WrapArguments *)whole)->node))->arguments =
                whole;
        else
            *made = facts_read_record(reader->run, record, rank);
    }
}

/* The time from a thread's last event to its end belongs to wherever it was then. Returns the
 * time of that event. */
static uint64_t end_thread(const Reader *reader, ThreadView *thread)
{
    const uint64_t last = thread->record->start + thread->ticks;
    ThreadNode *innermost = thread->innermost;
    const bool is_open = thread->is_in_call =
        innermost->parent && !(innermost->lingers && thread->record->end);
    const bool goes_on = !(reader->header->flags & WRAP_FILE_FINISHED) &&
                         (is_open || thread->record->tid == reader->header->pid);
    thread->end = MAX(last, goes_on ? reader->header->end : thread->record->end);
    if (reader->header->mode != WRAP_MODE_COUNT)
        innermost->values[MEASURE_EXCLUSIVE] += (double)(thread->end - last) * reader->tick;
    const OpenCall call = {
        innermost->node, reader->header->pid, thread->record->tid, reader->header->rank,
        (double)(thread->end - MIN(thread->end, innermost->record->opened)) * reader->tick};
    if (is_open)
        g_array_append_val(reader->run->open_calls, call);
    reader->run->threads += thread->record->threads;
    reader->run->merged_threads += thread->record->threads ? thread->record->threads - 1 : 0;
    return last;
}

static void add_figures(const Reader *reader, const ThreadNode *node, Figures *figures)
{
    const WrapNode *record = node->record;
    const unsigned flags = node->parent ? flags_of(reader, record) : 0;
    figures->calls += node->parent ? record->calls : 0;
    figures->untimed_calls += flags & WRAP_NODE_COUNTING ? record->calls : 0;
    figures->exclusive += node->values[MEASURE_EXCLUSIVE];
    figures->flags |= flags;
    if (record->shortest <= record->longest) {
        const double shortest = (double)record->shortest * reader->tick;
        figures->shortest = figures->longest > 0 ? MIN(figures->shortest, shortest) : shortest;
        figures->longest = MAX(figures->longest, (double)record->longest * reader->tick);
    }
    for (guint i = 0; i < reader->run->counters->len; i++)
        figures->exclusive_counts[i] += thread_node_count(node, i);
    const WrapTraffic *traffic = node->traffic;
    if (traffic)
        traffic_add(&figures->traffic,
                    &(Traffic){traffic->messages_sent, traffic->bytes_sent,
                               traffic->messages_received, traffic->bytes_received,
                               traffic->smallest, traffic->largest});
}

uint64_t thread_node_count(const ThreadNode *node, unsigned counter)
{
    const int place = node->thread->counters[counter];
    const size_t stored = (node->record->record.size - sizeof(WrapNode)) / sizeof(uint64_t);
    return place >= 0 && (size_t)place < stored ? ((const uint64_t *)(node->record + 1))[place] : 0;
}

/* A node with no calls stands for a call in another thread. */
static double time_as_helper(const ThreadNode *node)
{
    return node->parent && !node->record->calls ? node->values[MEASURE_INCLUSIVE] : 0;
}

static void add_by_arguments(const Reader *reader, ThreadNode *node)
{
    ArgumentRow *row = arguments_row(node->node->function, node->arguments);
    node->by_arguments = row;
    add_figures(reader, node, &row->figures);
    if (node->node->opens_function) {
        row->figures.inclusive += node->values[MEASURE_INCLUSIVE];
        row->figures.helpers += time_as_helper(node);
    }
}

/* Returns its calls, and adds those that were only counted to `untimed`. */
static uint64_t add_thread(const Reader *reader, const ThreadView *thread, uint64_t *untimed)
{
    uint64_t calls = 0;
    for (ThreadNode *node = thread->first; node; node = node->next) {
        add_figures(reader, node, &node->node->figures);
        node->node->figures.helpers += time_as_helper(node);
        if (node->arguments && node->parent &&
            (node->record->calls || node->values[MEASURE_INCLUSIVE] > 0))
            add_by_arguments(reader, node);
        if (thread->member.rank != WRAP_NO_RANK)
            spread_add(&node->node->spread, reader->touched, node->values);
        if (!node->parent || !node->record->calls)
            continue;
        calls += node->record->calls;
        *untimed += flags_of(reader, node->record) & WRAP_NODE_COUNTING ? node->record->calls : 0;
        spread_add(
            &node->node->function->threads, reader->touched_by_thread,
            (const double[]){node->values[MEASURE_CALLS],
                             node->node->opens_function ? node->values[MEASURE_INCLUSIVE] : 0,
                             node->values[MEASURE_EXCLUSIVE]});
    }
    spreads_commit(reader->touched_by_thread, thread->member);
    if (reader->options.visit)
        reader->options.visit(reader->run, thread, reader->options.context);
    return calls;
}

static int compare_threads(const void *left, const void *right)
{
    return (int)(*(ThreadView *const *)left)->member.thread -
           (int)(*(ThreadView *const *)right)->member.thread;
}

void reader_add(Reader *reader, Span profile, uint32_t rank)
{
    reader->profile = profile;
    reader->header = (const void *)profile.data;
    reader->tick = 1 / (double)reader->header->ticks_per_second;
    if (reader->made->len < profile.size / UNIT)
        g_ptr_array_set_size(reader->made, (int)(profile.size / UNIT));
    g_ptr_array_set_size(reader->threads, 0);
    g_array_set_size(reader->nodes, (guint)(profile.size / sizeof(WrapNode)));
    reader->nodes->len = 0;
    reader->counter_count = facts_begin_process(reader->run, profile, reader->counters);
    read_records(reader, rank);
    g_ptr_array_sort(reader->threads, compare_threads);

    uint64_t end = reader->header->end, calls = 0, untimed = 0;
    for (guint i = 0; i < reader->threads->len; i++) {
        ThreadView *thread = reader->threads->pdata[i];
        const uint64_t last = thread->first ? end_thread(reader, thread) : 0;
        end = MAX(end, last);
    }
    for (guint i = reader->nodes->len; i--;) {
        ThreadNode *node = &g_array_index(reader->nodes, ThreadNode, i);
        node->values[MEASURE_INCLUSIVE] += node->values[MEASURE_EXCLUSIVE];
        if (node->parent)
            node->parent->values[MEASURE_INCLUSIVE] += node->values[MEASURE_INCLUSIVE];
    }
    for (guint i = 0; i < reader->threads->len; i++)
        if (((const ThreadView *)reader->threads->pdata[i])->first)
            calls += add_thread(reader, reader->threads->pdata[i], &untimed);
    reader->run->calls += calls;
    facts_end_process(reader->run, reader->header, calls - untimed, end);
}

void reader_end_rank(Reader *reader, uint32_t rank)
{
    run_end_member(reader->run, reader->touched, rank);
}
