/* Who called what. */
#include "lib/report/view.h"

#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/report/balance.h"
#include "lib/report/figures.h"
#include "lib/report/keys.h"
#include "lib/report/rows.h"
#include "lib/report/summary.h"

static char *label_of(const Row *row, const Terminal *terminal)
{
    constexpr int DEEPEST_DRAWN = 40;
    static const char *const lines[2][4] = {{"|- ", "`- ", "|  ", "   "},
                                            {"├─ ", "└─ ", "│  ", "   "}};
    GString *label = g_string_new(row->name);
    if (row->kind == ROW_REST)
        g_string_printf(label, "%u more; see --limit", row->left_out);
    if (row->kind == ROW_CALL && row->figures.flags & WRAP_NODE_RECURSIVE)
        g_string_append(label, " (recursive)");
    if (row->kind == ROW_CALL && row->figures.flags & WRAP_NODE_FOLDED)
        g_string_append(label, " (folded)");
    unsigned drawn = 0;
    for (const Row *above = row; above->parent && drawn++ < DEEPEST_DRAWN; above = above->parent)
        g_string_prepend(label, lines[terminal->unicode][2 * (above != row) + above->is_last]);
    return g_string_free(label, FALSE);
}

static char *position_of(const Row *row)
{
    if (row->site && (row->site->file || (row->site->nameless && row->parent && row->parent->node)))
        return format_site(row->site);
    return row->node && row->figures.flags & WRAP_NODE_TAIL && !row->site ? g_strdup("(tail call)")
                                                                          : nullptr;
}

static void print_rows(const Run *run, const Terminal *terminal, const GPtrArray *rows)
{
    static const Column columns[] = {
        {.title = "Caller and function", .elastic = true},
        {.title = "called at", .elastic = true, .drop_rank = 1},
        {.title = "calls", .right_aligned = true},
        {.title = "self", .right_aligned = true, .drop_rank = 3},
        {.title = "total", .right_aligned = true},
        {.title = "error", .right_aligned = true},
        {.title = "least (rank)", .right_aligned = true, .drop_rank = 5},
        {.title = "most (rank)", .right_aligned = true, .drop_rank = 4},
        {.title = "share", .right_aligned = true},
        {.title = "", .drop_rank = 2},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        const Figures *figures = &row->figures;
        const bool is_call = row->kind == ROW_CALL;
        const unsigned style = is_call ? STYLE_PLAIN : STYLE_DIM;
        const double share = share_of(run, figures, figures->inclusive);
        table_add(table, row->kind == ROW_CALLER ? STYLE_BOLD : style, label_of(row, terminal));
        table_add(table, STYLE_DIM, position_of(row));
        table_add(table, style, row->kind == ROW_CALLER ? nullptr : format_count(figures->calls));
        table_add(table, style,
                  is_call ? cell_seconds(run, terminal, figures, figures->exclusive) : nullptr);
        table_add(table, style, cell_seconds(run, terminal, figures, figures->inclusive));
        table_add(table, STYLE_DIM, cell_error(run, terminal, figures, figures->inclusive));
        const Spread *spread = is_call && row->node->spread.count > 1 && is_timed(run, figures)
                                   ? &row->node->spread
                                   : nullptr;
        table_add(table, STYLE_DIM,
                  spread ? balance_extreme(terminal, spread, MEASURE_INCLUSIVE, false) : nullptr);
        table_add(table, STYLE_DIM,
                  spread ? balance_extreme(terminal, spread, MEASURE_INCLUSIVE, true) : nullptr);
        table_add(table, style, format_share(share));
        table_add(table, is_call ? STYLE_SERIES + row->node->function->library->number : style,
                  format_bar(terminal, share));
    }
    table_print(table, terminal);
}

/* For programs a row is always a call, and its caller one of its fields. */
static json_t *rows_to_json(const Run *run, const ViewOptions *options, const GPtrArray *rows)
{
    json_t *array = json_array();
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i], *parent = row->parent;
        if (row->kind != ROW_CALL)
            continue;
        while (parent && parent->kind == ROW_CALLER)
            parent = parent->parent;
        json_t *object = json_pack("{sisosi}", "id", (int)row->number, "parent",
                                   parent ? json_integer(parent->number) : json_null(), "depth",
                                   (int)row->depth);
        keys_add_function(object, row->node->function);
        keys_add_site(object, row->site);
        json_object_set_new(object, "recursive",
                            json_boolean(row->figures.flags & WRAP_NODE_RECURSIVE));
        json_array_append_new(
            array, keys_add_figures(object, run, options, &row->figures, &row->node->spread));
    }
    return array;
}

void view_tree(const Run *run, const ViewOptions *options)
{
    g_autoptr(GPtrArray) rows = rows_of_tree(run, options);
    if (options->format == FORMAT_CSV) {
        keys_print_csv(rows_to_json(run, options, rows), run, options,
                       WORDS("id", "parent", "depth", FUNCTION_KEYS, SITE_KEYS, "recursive"));
    } else if (options->format == FORMAT_JSON) {
        json_t *tree = summary_to_json(run);
        json_object_set_new(tree, "nodes", rows_to_json(run, options, rows));
        print_json(tree);
    } else {
        const Terminal terminal = terminal_detect();
        summary_print_header(run, &terminal);
        print_rows(run, &terminal, rows);
        summary_print_footer(run, &terminal);
    }
}
