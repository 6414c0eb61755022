/* Cube4: a tar archive with, for each metric, a row of all threads' values for each node. Threads
 * are read one by one, so their values wait in a scratch file. */
#include "lib/export/cube.h"

#include "lib/basics/draft.h"
#include "lib/basics/progress.h"
#include "lib/basics/words.h"
#include "lib/export/export.h"

#include <string.h>
#include <time.h>

constexpr int BLOCK = 512;
constexpr int BATCH_BYTES = 64 << 20;

typedef union {
    double real;
    uint64_t count;
} Cell;

typedef struct {
    uint32_t node, visit;
    Cell cells[CELL_COUNTERS + WRAP_MAX_COUNTERS];
} Entry;

typedef struct {
    Draft *draft;
    FILE *scratch;
    size_t entry_size; /* with as many counters as the first process has */
    GArray *locations;
    guint *columns; /* for each visit */
} Writer;

static void keep_thread(const Run *run, const ThreadView *thread, void *context)
{
    Writer *writer = context;
    const double tick = 1 / (double)thread->header->ticks_per_second;
    const Location location = {thread->member, run->processes - 1, writer->locations->len,
                               words_printable(thread->host)};
    g_array_append_val(writer->locations, location);
    if (!writer->entry_size)
        writer->entry_size =
            offsetof(Entry, cells) + (CELL_COUNTERS + run->counters->len) * sizeof(Cell);
    for (const ThreadNode *node = thread->first; node; node = node->next) {
        const WrapNode *record = node->record;
        const bool ended = record->shortest <= record->longest;
        Entry entry = {node->node->number,
                       location.visit,
                       {[CELL_VISITS].count = node->parent ? record->calls : 1,
                        [CELL_TIME].real = node->values[MEASURE_INCLUSIVE],
                        [CELL_SELF].real = node->values[MEASURE_EXCLUSIVE],
                        [CELL_MIN].real = ended ? (double)record->shortest * tick : 0,
                        [CELL_MAX].real = ended ? (double)record->longest * tick : 0,
                        [CELL_SENT].count = node->traffic ? node->traffic->bytes_sent : 0,
                        [CELL_RECEIVED].count = node->traffic ? node->traffic->bytes_received : 0}};
        for (guint i = 0; i < run->counters->len; i++)
            entry.cells[CELL_COUNTERS + i].count = thread_node_count(node, i);
        fwrite(&entry, writer->entry_size, 1, writer->scratch);
    }
}

static void metric_clear(void *data)
{
    g_free(((Metric *)data)->name);
    g_free(((Metric *)data)->title);
}

static void add_metric(GArray *metrics, const char *name, const char *title, Metric metric)
{
    metric.name = g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    metric.title = g_strdup(title);
    g_array_append_val(metrics, metric);
}

/* The first four are named as Score-P's, which other tools expect. */
static GArray *list_metrics(const Run *run, guint counters)
{
    GArray *metrics = g_array_new(FALSE, FALSE, sizeof(Metric));
    g_array_set_clear_func(metrics, metric_clear);
    add_metric(metrics, "visits", "Visits",
               (Metric){.type = "UINT64", .unit = "occ", .cell = CELL_VISITS});
    add_metric(metrics, "time", "Time",
               (Metric){.type = "DOUBLE", .unit = "sec", .cell = CELL_TIME});
    add_metric(metrics, "min_time", "Shortest call",
               (Metric){.type = "MINDOUBLE", .unit = "sec", .cell = CELL_MIN});
    add_metric(metrics, "max_time", "Longest call",
               (Metric){.type = "MAXDOUBLE", .unit = "sec", .cell = CELL_MAX});
    for (guint i = 0; i <= run->libraries->len; i++) {
        const Library *library = i < run->libraries->len ? run->libraries->pdata[i] : run->program;
        if (library->own)
            continue;
        g_autofree char *name = g_strconcat("time_", library->name, nullptr),
                        *title = g_strconcat("Time in ", library->name, nullptr);
        add_metric(metrics, name, title,
                   (Metric){.type = "DOUBLE", .unit = "sec", .cell = CELL_SELF, .owner = library});
    }
    if (traffic_exists(&run->traffic)) {
        add_metric(metrics, "bytes_sent", "Bytes sent",
                   (Metric){.type = "UINT64", .unit = "bytes", .cell = CELL_SENT});
        add_metric(metrics, "bytes_received", "Bytes received",
                   (Metric){.type = "UINT64", .unit = "bytes", .cell = CELL_RECEIVED});
    }
    for (guint i = 0; i < counters; i++)
        add_metric(metrics, run->counters->pdata[i], run->counters->pdata[i],
                   (Metric){.type = "UINT64", .unit = "occ", .cell = CELL_COUNTERS + i});
    return metrics;
}

/* Pre-order; or for an inclusive metric, each node's children side by side before any of theirs. */
static GPtrArray *walk(const Run *run, bool inclusive)
{
    GPtrArray *order = g_ptr_array_new();
    if (inclusive)
        g_ptr_array_add(order, run_root(run));
    for (Node *node = run_root(run); node;) {
        if (!inclusive)
            g_ptr_array_add(order, node);
        for (Node *child = node->first_child; inclusive && child; child = child->next_sibling)
            g_ptr_array_add(order, child);
        Node *next = node->first_child;
        for (; !next && node; node = node->parent)
            next = node->next_sibling;
        node = next;
    }
    return order;
}

static bool has_row(const Metric *metric, const Node *node)
{
    const Figures *figures = &node->figures;
    const bool present[CELL_COUNTERS] = {figures->calls || !node->function,
                                         figures->inclusive > 0,
                                         figures->exclusive > 0 && node->owner == metric->owner,
                                         figures->longest > 0,
                                         figures->longest > 0,
                                         figures->traffic.bytes_sent,
                                         figures->traffic.bytes_received};
    return metric->cell < CELL_COUNTERS ? present[metric->cell]
                                        : figures->exclusive_counts[metric->cell - CELL_COUNTERS];
}

static void begin_member(const Writer *writer, const char *name, uint64_t size)
{
    if (size >= UINT64_C(1) << 33)
        draft_abandon(writer->draft,
                      "Cube's format ends at 8 GiB a metric; choose ranks with --rank");
    char header[BLOCK] = {};
    g_strlcpy(header, name, 100);
    g_snprintf(header + 100, 57, "0000644%c0000000%c0000000%c%011jo%c%011jo%c        ", 0, 0, 0,
               (uintmax_t)size, 0, (uintmax_t)time(nullptr), 0);
    header[156] = '0';
    g_snprintf(header + 257, 9, "ustar%c00", 0);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += (unsigned char)header[i];
    g_snprintf(header + 148, 7, "%06o", sum);
    fwrite(header, sizeof header, 1, draft_stream(writer->draft));
}

static void pad(const Writer *writer, size_t size)
{
    static const char zeros[2 * BLOCK];
    fwrite(zeros, 1, size, draft_stream(writer->draft));
}

static void add_member(const Writer *writer, const char *name, GString *contents)
{
    begin_member(writer, name, contents->len);
    fwrite(contents->str, 1, contents->len, draft_stream(writer->draft));
    pad(writer, -contents->len % BLOCK);
    g_string_free(contents, TRUE);
}

static void combine(Cell *sum, Cell part, const Metric *metric)
{
    if (metric->cell == CELL_MIN || metric->cell == CELL_MAX)
        sum->real = sum->real > 0 && (part.real <= 0 ||
                                      (metric->cell == CELL_MIN) == (sum->real < part.real))
                        ? sum->real
                        : part.real;
    else if (metric->cell == CELL_TIME || metric->cell == CELL_SELF)
        sum->real += part.real;
    else
        sum->count += part.count;
}

/* `rows` has, for each node, 1 more than its row; or 0. */
static void write_rows(const Writer *writer, const Metric *metric, const guint *rows, guint count)
{
    const size_t width = writer->locations->len, batch = MAX(BATCH_BYTES / sizeof(Cell) / width, 1);
    for (size_t first = 0; first < count; first += batch) {
        const size_t height = MIN(batch, count - first);
        g_autofree Cell *cells = g_new0(Cell, height * width);
        fseek(writer->scratch, 0, SEEK_SET);
        for (Entry entry; fread(&entry, writer->entry_size, 1, writer->scratch);)
            if (rows[entry.node] > first && rows[entry.node] <= first + height)
                combine(
                    &cells[(rows[entry.node] - 1 - first) * width + writer->columns[entry.visit]],
                    entry.cells[metric->cell], metric);
        fwrite(cells, sizeof(Cell), height * width, draft_stream(writer->draft));
    }
}

static void write_metric(const Writer *writer, const Run *run, const Metric *metric, guint id)
{
    static const char start[] = "CUBEX.INDEX\1\0\0\0\0\0\1"; /* little-endian, version 0, sparse */
    g_autoptr(GPtrArray) order = walk(run, metric->cell == CELL_TIME);
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree guint *rows = g_new0(guint, order->len);
    for (guint i = 0; i < order->len; i++)
        if (has_row(metric, order->pdata[i]))
            rows[((const Node *)order->pdata[i])->number] = g_array_append_val(positions, i)->len;
    if (!positions->len)
        return;
    g_autofree char *index_name = g_strdup_printf("%u.index", id),
                    *data_name = g_strdup_printf("%u.data", id);
    GString *index = g_string_new_len(start, sizeof start - 1);
    g_string_append_len(index, (const char *)&positions->len, sizeof(guint));
    add_member(
        writer, index_name,
        g_string_append_len(index, positions->data, (gssize)(positions->len * sizeof(guint))));

    const uint64_t size =
        strlen("CUBEX.DATA") + sizeof(Cell) * positions->len * writer->locations->len;
    begin_member(writer, data_name, size);
    fputs("CUBEX.DATA", draft_stream(writer->draft));
    write_rows(writer, metric, rows, positions->len);
    pad(writer, -size % BLOCK);
}

static int compare_hosts(const void *left, const void *right)
{
    return strcmp(((const Location *)left)->host, ((const Location *)right)->host);
}

static void location_clear(void *data)
{
    g_free(((Location *)data)->host);
}

/* The anchor goes last: CubeLib misses whatever follows a member that fills its last block. */
void export_cube(Folder *folder, const ReadOptions *options, const char *output)
{
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(Location));
    g_array_set_clear_func(locations, location_clear);
    Writer writer = {.draft = draft_open(output), .locations = locations};
    writer.scratch = draft_scratch(writer.draft);
    g_autoptr(Run) run = run_read(
        folder, &(ReadOptions){options->rank, options->thread, SITES_ALL, keep_thread, &writer});
    if (!locations->len)
        draft_abandon(writer.draft, "the run has no calls");
    g_array_sort(locations, compare_hosts);
    g_autofree guint *columns = writer.columns = g_new(guint, locations->len);
    for (guint i = 0; i < locations->len; i++)
        columns[g_array_index(locations, Location, i).visit] = i;

    g_autoptr(GArray) metrics = list_metrics(
        run, (guint)((writer.entry_size - offsetof(Entry, cells)) / sizeof(Cell) - CELL_COUNTERS));
    progress_start("Writing", metrics->len);
    for (guint i = 0; i < metrics->len; i++, progress_add(1))
        write_metric(&writer, run, &g_array_index(metrics, Metric, i), i);
    progress_end();
    g_autoptr(GPtrArray) nodes = walk(run, false);
    add_member(&writer, "anchor.xml", cube_anchor(run, metrics, locations, nodes));
    pad(&writer, (size_t)2 * BLOCK);
    draft_commit(writer.draft, nullptr);
}
