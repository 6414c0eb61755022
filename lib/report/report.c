/* Where the time went: by library, then by function. */
#include "lib/report/view.h"

#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/report/arguments.h"
#include "lib/report/balance.h"
#include "lib/report/figures.h"
#include "lib/report/formula.h"
#include "lib/report/keys.h"
#include "lib/report/messages.h"
#include "lib/report/summary.h"

#include <string.h>

static unsigned style_of(const Run *run, const Library *library)
{
    return library == run->program ? STYLE_DIM : STYLE_SERIES + library->number;
}

static void add_share(Table *table, const Run *run, const Terminal *terminal, const Line *line)
{
    const Figures *figures = line->figures;
    const double share = share_of(run, figures, figures->exclusive);
    table_add(table, STYLE_PLAIN, cell_seconds(run, terminal, figures, figures->exclusive));
    table_add(table, STYLE_DIM, cell_error(run, terminal, figures, figures->exclusive));
    table_add(table, STYLE_PLAIN, format_share(share));
    table_add(table, style_of(run, line->library), format_bar(terminal, share));
}

static void print_split(const Run *run, const Terminal *terminal)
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
    g_autoptr(GArray) lines = lines_of_libraries(run);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        const bool own = line->library == run->program;
        table_add(table, own ? STYLE_PLAIN : style_of(run, line->library), g_strdup(line->name));
        table_add(table, STYLE_PLAIN, own ? nullptr : format_count(line->figures->calls));
        add_share(table, run, terminal, line);
    }
    table_print(table, terminal);
}

static void print_functions(const Run *run, const Terminal *terminal, const GArray *lines,
                            Quota quota)
{
    static const Column columns[] = {
        LINE_COLUMNS("Function"),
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
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        const Figures *figures = line->figures;
        const bool ended = figures->longest > 0;
        if (!quota_admits(&quota))
            continue;
        line_add_cells(table, line);
        table_add(table, style_of(run, line->library),
                  run->libraries->len > 1 ? g_strdup(line->library->name) : nullptr);
        table_add(table, STYLE_PLAIN, format_count(figures->calls));
        table_add(table, STYLE_PLAIN, cell_per_call(run, terminal, figures));
        table_add(table, STYLE_DIM, ended ? format_seconds(terminal, figures->shortest) : nullptr);
        table_add(table, STYLE_DIM, ended ? format_seconds(terminal, figures->longest) : nullptr);
        table_add(table, STYLE_PLAIN, cell_seconds(run, terminal, figures, figures->inclusive));
        add_share(table, run, terminal, line);
    }
    table_print_section(table, terminal, quota.left_out);
}

static void add_counts(Table *table, const Run *run, const GPtrArray *formulas,
                       const Figures *figures, bool inclusive)
{
    for (guint i = 0; i < run->counters->len; i++)
        table_add(
            table, STYLE_PLAIN,
            format_count((inclusive ? figures->inclusive_counts : figures->exclusive_counts)[i]));
    for (guint i = 0; formulas && i < formulas->len; i++)
        table_add(table, STYLE_PLAIN,
                  format_number(formula_value(formulas->pdata[i], figures, inclusive)));
}

static void add_column(GArray *columns, const char *title)
{
    g_array_append_vals(columns, &(Column){.title = title, .right_aligned = true}, 1);
}

/* A row with calls under it has a second line, for its inclusive figures. */
static void print_counters(const Run *run, const Terminal *terminal, const GArray *lines,
                           const ViewOptions *options)
{
    const GPtrArray *formulas = options->formulas;
    const Column first[] = {LINE_COLUMNS("Counters"), {.title = ""}};
    g_autoptr(GArray) columns =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Column)), first, G_N_ELEMENTS(first));
    for (guint i = 0; i < run->counters->len; i++)
        add_column(columns, run->counters->pdata[i]);
    for (guint i = 0; formulas && i < formulas->len; i++)
        add_column(columns, ((const Formula *)formulas->pdata[i])->name);
    Table *table = table_new((const void *)columns->data, columns->len);
    Quota quota = {.limit = options->limit};
    for (guint i = 0; columns->len > G_N_ELEMENTS(first) && i < lines->len; i++) {
        const Figures *figures = line_at(lines, i)->figures;
        const bool has_callees = figures->inclusive > figures->exclusive * (1 + 1e-9);
        if (!quota_admits(&quota))
            continue;
        line_add_cells(table, line_at(lines, i));
        table_add(table, STYLE_DIM, g_strdup(has_callees ? "self" : nullptr));
        add_counts(table, run, formulas, figures, false);
        if (!has_callees)
            continue;
        line_add_cells(table, &(Line){});
        table_add(table, STYLE_DIM, g_strdup("total"));
        add_counts(table, run, formulas, figures, true);
    }
    table_print_section(table, terminal, quota.left_out);
}

typedef struct {
    const Library *caller, *callee;
    Figures figures;
} Crossing;

/* One for each library that calls another. */
static GArray *find_crossings(const Run *run)
{
    GArray *crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
    for (guint i = 1; i < run->nodes->len; i++) {
        const Node *node = run->nodes->pdata[i];
        const Crossing key = {.caller = node->parent->owner, .callee = node->function->library};
        if (key.caller == run->program || key.caller == key.callee ||
            node->function->flags & WRAP_FUNCTION_REGION)
            continue;
        guint j = 0;
        while (j < crossings->len && memcmp(&g_array_index(crossings, Crossing, j), &key,
                                            offsetof(Crossing, figures)) != 0)
            j++;
        if (j == crossings->len)
            g_array_append_val(crossings, key);
        figures_add(&g_array_index(crossings, Crossing, j).figures, &node->figures);
    }
    return crossings;
}

static void print_crossings(const Run *run, const Terminal *terminal)
{
    static const Column columns[] = {
        {.title = "Library", .elastic = true},
        {.title = "calls into", .elastic = true},
        {.title = "calls", .right_aligned = true},
        {.title = "total", .right_aligned = true},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) crossings = find_crossings(run);
    for (guint i = 0; i < crossings->len; i++) {
        const Crossing *crossing = &g_array_index(crossings, Crossing, i);
        table_add(table, STYLE_PLAIN, g_strdup(crossing->caller->name));
        table_add(table, STYLE_PLAIN, g_strdup(crossing->callee->name));
        table_add(table, STYLE_PLAIN, format_count(crossing->figures.calls));
        table_add(table, STYLE_PLAIN,
                  cell_seconds(run, terminal, &crossing->figures, crossing->figures.inclusive));
    }
    table_print_section(table, terminal, 0);
}

static json_t *crossings_to_json(const Run *run, const ViewOptions *options)
{
    json_t *rows = json_array();
    g_autoptr(GArray) crossings = find_crossings(run);
    for (guint i = 0; i < crossings->len; i++) {
        const Crossing *crossing = &g_array_index(crossings, Crossing, i);
        json_t *row =
            json_pack("{ssss}", "caller", crossing->caller->name, "callee", crossing->callee->name);
        json_array_append_new(rows,
                              keys_add_figures(row, run, options, &crossing->figures, nullptr));
    }
    return rows;
}

static json_t *lines_to_json(const Run *run, const ViewOptions *options, bool by_site)
{
    g_autoptr(GArray) lines = (by_site ? lines_of_sites : lines_of_functions)(run, options->sort);
    json_t *rows = json_array();
    Quota quota = {.limit = options->limit};
    for (guint i = 0; i < lines->len && quota_admits(&quota); i++) {
        const Line *line = line_at(lines, i);
        json_t *row = keys_add_function(json_object(), line->function);
        if (by_site)
            keys_add_site(row, line->site);
        json_array_append_new(rows,
                              keys_add_figures(row, run, options, line->figures, line->spread));
        if (!by_site)
            arguments_add_keys(row, run, options, line->function);
        if (!by_site && run->threads > run->processes)
            keys_add_threads(row, &line->function->threads);
    }
    return rows;
}

static json_t *report_to_json(const Run *run, const ViewOptions *options)
{
    json_t *report = summary_to_json(run), *libraries = json_array();
    g_autoptr(GArray) lines = lines_of_libraries(run);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        const Library *library = line->library;
        json_t *row = library == run->program
                          ? json_object()
                          : json_pack("{ssssso}", "name", library->name, "settings",
                                      library->settings, "unseen", json_words(library->unseen));
        keys_add_figures(row, run, options, line->figures, line->spread);
        if (library == run->program)
            json_object_set_new(report, "program", row);
        else
            json_array_append_new(libraries, row);
    }
    json_object_set_new(report, "libraries", libraries);
    json_object_set_new(report, "functions", lines_to_json(run, options, false));
    json_object_set_new(report, "call_sites", lines_to_json(run, options, true));
    json_object_set_new(report, "between_libraries", crossings_to_json(run, options));
    json_object_set_new(report, "between_ranks", messages_flows_to_json(run));
    return report;
}

void view_report(const Run *run, const ViewOptions *options)
{
    if (options->format == FORMAT_CSV && options->by_arguments) {
        arguments_print_csv(run, options);
        return;
    }
    if (options->format == FORMAT_CSV) {
        keys_print_csv(lines_to_json(run, options, options->by_site), run, options,
                       options->by_site ? WORDS(FUNCTION_KEYS, SITE_KEYS) : WORDS(FUNCTION_KEYS));
        return;
    }
    if (options->format == FORMAT_JSON) {
        print_json(report_to_json(run, options));
        return;
    }
    const Terminal terminal = terminal_detect();
    g_autoptr(GArray) lines =
        (options->by_site ? lines_of_sites : lines_of_functions)(run, options->sort);
    summary_print_header(run, &terminal);
    print_split(run, &terminal);
    print_functions(run, &terminal, lines, (Quota){.limit = options->limit});
    arguments_print(run, &terminal, lines, options);
    print_counters(run, &terminal, lines, options);
    print_crossings(run, &terminal);
    balance_print(run, &terminal, lines, options->side_limit);
    messages_print(run, &terminal, options, options->side_limit);
    summary_print_footer(run, &terminal);
}
