/* Where the time went: by library, then by function. */
#include "lib/report/view.h"

#include "lib/basics/words.h"
#include "lib/report/figures.h"
#include "lib/report/summary.h"

#include <stdio.h>

static int compare_functions(const void *left, const void *right, void *key)
{
    const RunFunction *one = *(RunFunction *const *)left, *other = *(RunFunction *const *)right;
    return figures_compare(*(SortKey *)key, &one->figures, one->name, &other->figures, other->name);
}

static int compare_libraries(const void *left, const void *right, void *key)
{
    const Library *one = *(Library *const *)left, *other = *(Library *const *)right;
    return figures_compare(*(SortKey *)key, &one->figures, one->name, &other->figures, other->name);
}

/* The result borrows the items. */
static GPtrArray *sorted(const GPtrArray *items, GCompareDataFunc compare, SortKey key)
{
    GPtrArray *copy = g_ptr_array_new();
    for (guint i = 0; i < items->len; i++)
        g_ptr_array_add(copy, items->pdata[i]);
    g_ptr_array_sort_with_data(copy, compare, &key);
    return copy;
}

static void add_share(Table *table, const Run *run, const Terminal *terminal,
                      const Figures *figures, unsigned style)
{
    const double share = share_of(run, figures, figures->exclusive);
    table_add(table, STYLE_PLAIN, cell_seconds(run, terminal, figures, figures->exclusive));
    table_add(table, STYLE_DIM, cell_error(run, terminal, figures, figures->exclusive));
    table_add(table, STYLE_PLAIN, format_share(share));
    table_add(table, style, format_bar(terminal, share));
}

static void print_split(const Run *run, const Terminal *terminal, const GPtrArray *libraries)
{
    const Column columns[] = {
        {.title = run->mode == WRAP_MODE_COUNT ? "Where the calls went" : "Where the time went",
         .elastic = true},
        {.title = "calls", .right_aligned = true, .drop_rank = 1},
        {.title = "time", .right_aligned = true},
        {.title = "error", .right_aligned = true},
        {.title = "share", .right_aligned = true},
        {.title = "", .drop_rank = 2},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const Figures *own = run->mode == WRAP_MODE_COUNT ? NULL : &run_root(run)->figures;
    for (guint i = 0; i <= libraries->len; i++) {
        const Library *library = i < libraries->len ? libraries->pdata[i] : NULL;
        if (own && (!library || own->exclusive > library->figures.exclusive)) {
            table_add(table, STYLE_PLAIN, g_strdup("the program's own code"));
            table_add(table, STYLE_PLAIN, NULL);
            add_share(table, run, terminal, g_steal_pointer(&own), STYLE_DIM);
        }
        if (library) {
            table_add(table, STYLE_SERIES + library->number, g_strdup(library->name));
            table_add(table, STYLE_PLAIN, format_count(library->figures.calls));
            add_share(table, run, terminal, &library->figures, STYLE_SERIES + library->number);
        }
    }
    table_print(table, terminal);
    putchar('\n');
}

/* One row for each library that calls another: a matrix of Figures, the caller's number first. */
static Figures *sum_between_libraries(const Run *run)
{
    Figures *sums = g_new0(Figures, (gsize)run->libraries->len * run->libraries->len + 1);
    for (guint i = 1; i < run->nodes->len; i++) {
        const Node *node = run->nodes->pdata[i];
        const RunFunction *caller = node->parent->function;
        if (caller && caller->library != node->function->library)
            figures_add(&sums[caller->library->number * run->libraries->len +
                              node->function->library->number],
                        &node->figures);
    }
    return sums;
}

static json_t *between_libraries_to_json(const Run *run)
{
    g_autofree Figures *sums = sum_between_libraries(run);
    Library *const *libraries = (Library *const *)run->libraries->pdata;
    const guint count = run->libraries->len;
    json_t *rows = json_array();
    for (guint i = 0; i < count * count; i++)
        if (sums[i].calls)
            json_array_append_new(
                rows, figures_to_json(json_pack("{ssss}", "caller", libraries[i / count]->name,
                                                "callee", libraries[i % count]->name),
                                      run, &sums[i]));
    return rows;
}

static void print_between_libraries(const Run *run, const Terminal *terminal)
{
    static const Column columns[] = {
        {.title = "Library", .elastic = true},
        {.title = "calls into", .elastic = true},
        {.title = "calls", .right_aligned = true},
        {.title = "total", .right_aligned = true},
    };
    json_t *rows = between_libraries_to_json(run);
    if (json_array_size(rows)) {
        Table *table = table_new(columns, G_N_ELEMENTS(columns));
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const char *caller = NULL, *callee = NULL;
            json_int_t calls = 0;
            Figures figures = {0};
            json_unpack(json_array_get(rows, i), "{sssssIsf}", "caller", &caller, "callee", &callee,
                        "calls", &calls, "inclusive_seconds", &figures.inclusive);
            table_add(table, STYLE_PLAIN, g_strdup(caller));
            table_add(table, STYLE_PLAIN, g_strdup(callee));
            table_add(table, STYLE_PLAIN, format_count((uint64_t)calls));
            table_add(table, STYLE_PLAIN, cell_seconds(run, terminal, &figures, figures.inclusive));
        }
        putchar('\n');
        table_print(table, terminal);
    }
    json_decref(rows);
}

static void print_functions(const Run *run, const Terminal *terminal, const GPtrArray *functions)
{
    static const Column columns[] = {
        {.title = "Function", .elastic = true},
        {.title = "library", .elastic = true, .drop_rank = 2},
        {.title = "calls", .right_aligned = true},
        {.title = "per call", .right_aligned = true, .drop_rank = 4},
        {.title = "shortest", .right_aligned = true, .drop_rank = 6},
        {.title = "longest", .right_aligned = true, .drop_rank = 5},
        {.title = "total", .right_aligned = true, .drop_rank = 1},
        {.title = "self", .right_aligned = true},
        {.title = "error", .right_aligned = true},
        {.title = "share", .right_aligned = true},
        {.title = "", .drop_rank = 3},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < functions->len; i++) {
        const RunFunction *function = functions->pdata[i];
        const Figures *figures = &function->figures;
        const unsigned style = STYLE_SERIES + function->library->number;
        const bool ended = figures->longest > 0;
        table_add(table, STYLE_PLAIN, g_strdup(function->name));
        table_add(table, style, run->libraries->len > 1 ? g_strdup(function->library->name) : NULL);
        table_add(table, STYLE_PLAIN, format_count(figures->calls));
        table_add(table, STYLE_PLAIN,
                  cell_seconds(run, terminal, figures,
                               figures->inclusive / (double)MAX(figures->calls, 1)));
        table_add(table, STYLE_DIM, ended ? format_seconds(terminal, figures->shortest) : NULL);
        table_add(table, STYLE_DIM, ended ? format_seconds(terminal, figures->longest) : NULL);
        table_add(table, STYLE_PLAIN, cell_seconds(run, terminal, figures, figures->inclusive));
        add_share(table, run, terminal, figures, style);
    }
    table_print(table, terminal);
    if (functions->len < run->functions->len)
        printf("and %u more; --limit=0 shows all\n", run->functions->len - functions->len);
}

static json_t *functions_to_json(const Run *run, const GPtrArray *functions)
{
    json_t *rows = json_array();
    for (guint i = 0; i < functions->len; i++) {
        const RunFunction *function = functions->pdata[i];
        json_t *row = json_pack("{ssssss}", "library", function->library->name, "symbol",
                                function->symbol, "name", function->name);
        json_array_append_new(rows, figures_to_json(row, run, &function->figures));
    }
    return rows;
}

static json_t *libraries_to_json(const Run *run, const GPtrArray *libraries)
{
    json_t *rows = json_array();
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        json_t *row = json_pack("{ssss}", "name", library->name, "settings", library->settings);
        json_object_set_new(row, "unseen", json_words(library->unseen));
        json_array_append_new(rows, figures_to_json(row, run, &library->figures));
    }
    return rows;
}

void view_report(const Run *run, const ViewOptions *options)
{
    g_autoptr(GPtrArray) libraries = sorted(run->libraries, compare_libraries, SORT_SELF);
    g_autoptr(GPtrArray) functions = sorted(run->functions, compare_functions, options->sort);
    if (options->limit && options->limit < functions->len)
        g_ptr_array_set_size(functions, (int)options->limit);
    if (options->format == FORMAT_CSV) {
        print_csv(functions_to_json(run, functions),
                  WORDS("library", "symbol", "name", FIGURE_KEYS));
    } else if (options->format == FORMAT_JSON) {
        json_t *report = summary_to_json(run, NULL);
        json_object_set_new(report, "libraries", libraries_to_json(run, libraries));
        json_object_set_new(report, "functions", functions_to_json(run, functions));
        json_object_set_new(report, "between_libraries", between_libraries_to_json(run));
        print_json(report);
    } else {
        const Terminal terminal = terminal_detect();
        summary_print_header(run, &terminal);
        print_split(run, &terminal, libraries);
        print_functions(run, &terminal, functions);
        print_between_libraries(run, &terminal);
        summary_print_footer(run, &terminal, NULL);
    }
}
