#include "lib/report/comparison.h"

#include <math.h>
#include <string.h>

bool comparison_is_timed(const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++)
        if (((const Run *)runs->pdata[i])->mode == WRAP_MODE_COUNT)
            return false;
    return true;
}

/* An address does not outlast a rebuild, so only its module is kept. */
static char *group_of(const Line *line)
{
    const char *caller = line->site ? line->site->caller : "";
    const char *end =
        line->site && line->site->nameless ? strrchr(caller, '+') : caller + strlen(caller);
    const bool has_place = line->function && line->function->flags & WRAP_FUNCTION_NAMED_BY_SITE;
    const char *symbol = line->function ? line->function->symbol : "";
    return g_strdup_printf("%s\n%.*s\n%.*s", line->library->name,
                           (int)(has_place && line->site ? strcspn(symbol, ":") : strlen(symbol)),
                           symbol, (int)(end - caller), caller);
}

static int line_number(const Line *line)
{
    return line->site ? line->site->line : 0;
}

static int compare_places(const void *left, const void *right)
{
    return line_number(left) - line_number(right);
}

/* For each group, how many different lines each run has in it. */
static GHashTable *count_lines(const GPtrArray *lists)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint run = 0; run < lists->len; run++) {
        const GArray *lines = lists->pdata[run];
        for (guint i = 0; i < lines->len; i++) {
            g_autofree char *group = group_of(line_at(lines, i));
            if (!g_hash_table_contains(counts, group))
                g_hash_table_insert(counts, g_strdup(group), g_new0(guint, lists->len + 1));
            ((guint *)g_hash_table_lookup(counts, group))[run]++;
        }
    }
    return counts;
}

/* Edits move lines. So where every run has as many calls of a function from a caller, the nth is
 * the nth; else the lines must agree. The last count numbers those met so far. */
static char *key_of(const Line *line, GHashTable *counts, guint runs, guint run)
{
    g_autofree char *group = group_of(line);
    guint *count = g_hash_table_lookup(counts, group);
    bool alike = line_number(line);
    for (guint i = 0; i < runs; i++)
        alike &= count[i] == count[run];
    const guint place = count[runs];
    count[runs] = (place + 1) % count[run];
    return g_strdup_printf("%s\n%d", group, alike ? -1 - (int)place : line_number(line));
}

/* A site without a name would look gone, and its named twin new. So a function that has such a site
 * in one run, and none in another, is compared only as a whole. */
static void drop_unmatchable_sites(const GPtrArray *lists)
{
    constexpr int SOME_NAMELESS = 1;
    constexpr int ALL_NAMED = 2;
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint run = 0; run < lists->len; run++) {
        const GArray *lines = lists->pdata[run];
        g_autoptr(GHashTable) nameless = g_hash_table_new(nullptr, nullptr);
        for (guint i = 0; i < lines->len; i++)
            if (line_at(lines, i)->site && line_at(lines, i)->site->nameless)
                g_hash_table_add(nameless, (void *)(uintptr_t)line_at(lines, i)->function);
        for (guint i = 0; i < lines->len; i++) {
            char *key = run_function_key(line_at(lines, i)->function);
            const guint kind = g_hash_table_contains(nameless, line_at(lines, i)->function)
                                   ? SOME_NAMELESS
                                   : ALL_NAMED;
            g_hash_table_replace(
                kinds, key,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(kinds, key)) | kind));
        }
    }
    for (guint run = 0; run < lists->len; run++) {
        GArray *lines = lists->pdata[run];
        for (guint i = lines->len; i--;) {
            g_autofree char *key = run_function_key(line_at(lines, i)->function);
            if (GPOINTER_TO_UINT(g_hash_table_lookup(kinds, key)) == (SOME_NAMELESS | ALL_NAMED))
                g_array_remove_index(lines, i);
        }
    }
}

typedef struct {
    guint last;
    bool timed;
} Order;

static int compare_changes(const void *left, const void *right, void *context)
{
    const Order *order = context;
    const Compared *one = *(Compared *const *)left, *other = *(Compared *const *)right;
    const double first = fabs(sample_value(one->samples[order->last], order->timed) -
                              sample_value(one->samples[0], order->timed));
    const double second = fabs(sample_value(other->samples[order->last], order->timed) -
                               sample_value(other->samples[0], order->timed));
    return first != second ? (first < second) - (first > second)
                           : strcmp(one->line.name, other->line.name);
}

GPtrArray *comparison_of(const GPtrArray *runs, Level level)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        GArray *lines =
            level == BY_LIBRARY
                ? lines_of_libraries(run)
                : (level == BY_SITE ? lines_of_sites : lines_of_functions)(run, SORT_NAME);
        g_array_sort(lines, compare_places);
        g_ptr_array_add(lists, lines);
    }
    if (level == BY_SITE)
        drop_unmatchable_sites(lists);
    g_autoptr(GHashTable) counts = count_lines(lists);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        const GArray *lines = lists->pdata[i];
        const double ranks = run->ranks ? MAX(run->members->len, 1) : 1;
        for (guint j = 0; j < lines->len; j++) {
            char *key = key_of(line_at(lines, j), counts, runs->len, i);
            Compared *row = g_hash_table_lookup(by_key, key);
            if (!row) {
                row = g_malloc0(sizeof *row + runs->len * sizeof(Sample));
                g_ptr_array_add(rows, row);
            }
            g_hash_table_replace(by_key, key, row);
            row->line = *line_at(lines, j);
            row->samples[i].calls += (double)row->line.figures->calls / ranks;
            row->samples[i].seconds += row->line.figures->exclusive / ranks;
        }
    }
    g_ptr_array_sort_with_data(rows, compare_changes,
                               &(Order){runs->len - 1, comparison_is_timed(runs)});
    return rows;
}
