/* The source around each call site, with the figures beside the line. */
#include "lib/report/view.h"

#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/report/balance.h"
#include "lib/report/figures.h"
#include "lib/report/keys.h"
#include "lib/report/sources.h"
#include "lib/report/summary.h"

#include <stdio.h>

static void add_row(Table *table, const Run *run, const Terminal *terminal, const Mark *mark,
                    int line, const char *text)
{
    const Figures *figures = mark ? &mark->figures : nullptr;
    const double share = mark ? share_of(run, figures, figures->inclusive) : 0;
    const Spread *spread = mark && mark->spread && mark->spread->count > 1 ? mark->spread : nullptr;
    const Measure measure = run->mode == WRAP_MODE_COUNT ? MEASURE_CALLS : MEASURE_INCLUSIVE;
    const unsigned style = share >= 0.1 ? STYLE_BOLD : mark ? STYLE_PLAIN : STYLE_DIM;
    table_add(table,
              mark && mark->function ? STYLE_SERIES + mark->function->library->number : STYLE_DIM,
              !mark            ? nullptr
              : mark->function ? g_strdup(mark->name)
                               : g_strconcat("in ", mark->name, nullptr));
    table_add(table, style, mark ? format_count(figures->calls) : nullptr);
    table_add(table, style,
              mark ? cell_seconds(run, terminal, figures, figures->inclusive) : nullptr);
    table_add(table, style, mark ? format_share(share) : nullptr);
    table_add(table, style,
              mark && traffic_exists(&figures->traffic)
                  ? format_bytes(figures->traffic.bytes_sent + figures->traffic.bytes_received)
                  : nullptr);
    table_add(table, STYLE_DIM,
              spread ? balance_extreme(terminal, spread, measure, false) : nullptr);
    table_add(table, STYLE_DIM,
              spread ? balance_extreme(terminal, spread, measure, true) : nullptr);
    table_add(table, STYLE_DIM, line ? g_strdup_printf("%d", line) : nullptr);
    table_add(table, style, g_strdup(text));
}

static void print_file(const Run *run, const Terminal *terminal, const SourceFile *file,
                       unsigned context)
{
    const Column columns[] = {
        {.title = "Function", .elastic = true, .drop_rank = 2},
        {.title = "calls", .right_aligned = true},
        {.title = "total", .right_aligned = true},
        {.title = "share", .right_aligned = true, .drop_rank = 5},
        {.title = "bytes", .right_aligned = true, .drop_rank = 1},
        {.title = "least (rank)", .right_aligned = true, .drop_rank = 4},
        {.title = "most (rank)", .right_aligned = true, .drop_rank = 3},
        {.title = "line", .right_aligned = true},
        {.title = "source", .elastic = true},
    };
    terminal_print(terminal, STYLE_BOLD, file->name);
    putchar('\n');
    if (file->trouble)
        terminal_paragraph(terminal, STYLE_WARNING, "Note: ", file->trouble);
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const Mark *marks = (const void *)file->marks->data;
    guint next = 0;
    for (int before = 0, line; (line = sources_next_line(file, before, context, &next));
         before = line) {
        if (before && line > before + 1 && file->lines->len)
            add_row(table, run, terminal, nullptr, 0, "...");
        const bool marked = next < file->marks->len && marks[next].line == line;
        add_row(table, run, terminal, marked ? &marks[next] : nullptr, line,
                sources_text(file, line));
        for (guint i = next + 1; marked && i < file->marks->len && marks[i].line == line; i++)
            add_row(table, run, terminal, &marks[i], 0, "");
    }
    table_print(table, terminal);
}

static json_t *marks_to_json(const Run *run, const ViewOptions *options, const GPtrArray *files)
{
    json_t *rows = json_array();
    for (guint i = 0; i < files->len; i++) {
        const SourceFile *file = files->pdata[i];
        for (guint j = 0; j < file->marks->len; j++) {
            const Mark *mark = &g_array_index(file->marks, Mark, j);
            json_t *row =
                keys_add_site(json_pack("{sssssb}", "text", sources_text(file, mark->line), "name",
                                        mark->name, "inlined", !mark->function),
                              mark->site);
            if (mark->function)
                keys_add_function(row, mark->function);
            json_array_append_new(
                rows, keys_add_figures(row, run, options, &mark->figures, mark->spread));
        }
    }
    return rows;
}

void view_source(const Run *run, const ViewOptions *options)
{
    g_autoptr(GPtrArray) files = sources_gather(run, options);
    if (options->format == FORMAT_CSV) {
        keys_print_csv(marks_to_json(run, options, files), run, options,
                       WORDS(SITE_KEYS, "text", FUNCTION_KEYS, "inlined"));
        return;
    }
    if (options->format == FORMAT_JSON) {
        json_t *view = summary_to_json(run);
        json_object_set_new(view, "lines", marks_to_json(run, options, files));
        print_json(view);
        return;
    }
    const Terminal terminal = terminal_detect();
    summary_print_header(run, &terminal);
    guint left_out = 0;
    for (guint i = 0; i < run->call_sites->len; i++) {
        const Site *site = ((const CallSite *)run->call_sites->pdata[i])->site;
        left_out += site && site->file;
    }
    for (guint i = 0; i < files->len; i++) {
        fputs(i ? "\n" : "", stdout);
        print_file(run, &terminal, files->pdata[i], options->context);
    }
    if (!files->len)
        puts("No call site has a source line; compile the program with -g.");
    if (options->limit && left_out > options->limit)
        printf("and %u more call sites; --limit=0 shows all\n", left_out - options->limit);
    summary_print_footer(run, &terminal);
}
