#include "lib/report/arguments.h"

#include "lib/basics/words.h"
#include "lib/report/figures.h"
#include "lib/report/keys.h"
#include "lib/run/arguments.h"

#include <string.h>

static double weight(const Figures *figures, SortKey sort)
{
    return sort == SORT_CALLS     ? (double)figures->calls
           : sort == SORT_LONGEST ? figures->longest
           : sort == SORT_NAME    ? 0
                                  : figures->inclusive;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const ArgumentRow *one = *(const ArgumentRow *const *)left,
                      *other = *(const ArgumentRow *const *)right;
    const SortKey sort = *(const SortKey *)context;
    const double first = weight(&one->figures, sort), second = weight(&other->figures, sort);
    if (first != second)
        return first < second ? 1 : -1;
    g_autofree char *text = arguments_describe(one), *other_text = arguments_describe(other);
    return strverscmp(text, other_text);
}

/* Inclusive counts are not added up by arguments. */
static json_t *add_figures(json_t *object, const Run *run, const ViewOptions *options,
                           const ArgumentRow *row)
{
    keys_add_figures(object, run, options, &row->figures, nullptr);
    json_object_del(object, "counters");
    json_object_del(object, "derived");
    return object;
}

static GPtrArray *rows_of(const Run *run, const RunFunction *function, SortKey sort)
{
    GPtrArray *rows = g_ptr_array_new();
    g_autoptr(GList) all =
        function->by_arguments ? g_hash_table_get_values(function->by_arguments) : nullptr;
    for (const GList *next = all; next; next = next->next)
        g_ptr_array_add(rows, next->data);
    if (run->mode == WRAP_MODE_COUNT && sort != SORT_NAME)
        sort = SORT_CALLS;
    g_ptr_array_sort_with_data(rows, compare_rows, &sort);
    return rows;
}

static void print_function(const Run *run, const Terminal *terminal, const RunFunction *function,
                           const ViewOptions *options)
{
    g_autofree char *title = g_strconcat(function->name, " by arguments", nullptr);
    const Column columns[] = {
        {.title = title, .elastic = true},
        {.title = "calls", .right_aligned = true},
        {.title = "per call", .right_aligned = true, .drop_rank = 2},
        {.title = "total", .right_aligned = true},
        {.title = "share", .right_aligned = true},
        {.title = "", .drop_rank = 1},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) rows = rows_of(run, function, options->sort);
    Quota quota = {.limit = options->side_limit};
    for (guint i = 0; i < rows->len; i++) {
        const ArgumentRow *row = rows->pdata[i];
        const Figures *figures = &row->figures;
        const double share = share_of(run, figures, figures->inclusive);
        if (!quota_admits(&quota))
            continue;
        table_add(table, STYLE_PLAIN, arguments_describe(row));
        table_add(table, STYLE_PLAIN, format_count(figures->calls));
        table_add(table, STYLE_PLAIN, cell_per_call(run, terminal, figures));
        table_add(table, STYLE_PLAIN, cell_seconds(run, terminal, figures, figures->inclusive));
        table_add(table, STYLE_PLAIN, format_share(share));
        table_add(table, STYLE_SERIES + function->library->number, format_bar(terminal, share));
    }
    table_print_section(table, terminal, quota.left_out);
}

void arguments_print(const Run *run, const Terminal *terminal, const GArray *lines,
                     const ViewOptions *options)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(nullptr, nullptr);
    Quota quota = {.limit = options->side_limit};
    for (guint i = 0; i < lines->len; i++) {
        const RunFunction *function = line_at(lines, i)->function;
        if (function->by_arguments && g_hash_table_add(shown, function->by_arguments) &&
            quota_admits(&quota))
            print_function(run, terminal, function, options);
    }
}

void arguments_add_keys(json_t *object, const Run *run, const ViewOptions *options,
                        const RunFunction *function)
{
    g_autoptr(GPtrArray) rows = rows_of(run, function, options->sort);
    if (!rows->len)
        return;
    json_t *array = json_array();
    for (guint i = 0; i < rows->len; i++) {
        const ArgumentRow *row = rows->pdata[i];
        json_array_append_new(
            array, add_figures(json_pack("{sOsO?}", "labels", row->labels, "values", row->values),
                               run, options, row));
    }
    json_object_set_new(object, "by_arguments", array);
}

void arguments_print_csv(const Run *run, const ViewOptions *options)
{
    json_t *array = json_array();
    g_autoptr(GArray) lines = lines_of_functions(run, options->sort);
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(GPtrArray) rows = rows_of(run, line_at(lines, i)->function, options->sort);
        for (guint j = 0; j < rows->len; j++) {
            const ArgumentRow *row = rows->pdata[j];
            g_autofree char *text = arguments_describe(row);
            json_array_append_new(
                array,
                add_figures(keys_add_function(json_pack("{ss}", "arguments", text), row->function),
                            run, options, row));
        }
    }
    keys_print_csv(array, run, options, WORDS(FUNCTION_KEYS, "arguments"));
}
