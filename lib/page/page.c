#include "lib/page/page.h"

#include "lib/basics/draft.h"
#include "lib/basics/files.h"
#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/page/lanes.h"
#include "lib/report/arguments.h"
#include "lib/report/figures.h"
#include "lib/report/formula.h"
#include "lib/report/keys.h"
#include "lib/report/rows.h"
#include "lib/report/sources.h"
#include "lib/report/summary.h"

#include <stdlib.h>
#include <string.h>

constexpr int MOST_MARKS = 120;

static json_t *libraries_to_json(const Run *run)
{
    json_t *rows = json_array();
    for (guint i = 0; i <= run->libraries->len; i++) {
        const Library *library = i ? run->libraries->pdata[i - 1] : run->program;
        json_array_append_new(rows, json_pack("{sssIsf}", "name", i ? library->name : OWN_CODE,
                                              "calls", (json_int_t)library->figures.calls, "self",
                                              library->figures.exclusive));
    }
    return rows;
}

static int place_of(const Run *run, const Library *library)
{
    return library == run->program ? 0 : (int)library->number + 1;
}

/* A region's colour is that of whoever its time belongs to. */
static json_t *functions_to_json(const Run *run, const ViewOptions *options)
{
    json_t *rows = json_array();
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        json_t *row = keys_add_figures(keys_add_function(json_object(), function), run, options,
                                       &function->figures, &function->spread);
        arguments_add_keys(row, run, options, function);
        json_object_set_new(row, "filterable",
                            json_boolean(!(function->flags & WRAP_FUNCTION_NAMED_BY_SITE)));
        json_array_append_new(
            rows, run->threads > run->processes ? keys_add_threads(row, &function->threads) : row);
    }
    for (guint i = run->nodes->len; --i;) {
        const Node *node = run->nodes->pdata[i];
        json_object_set_new(json_array_get(rows, node->function->number), "owner",
                            json_integer(place_of(run, node->owner)));
    }
    return rows;
}

/* Each row is [parent, function or caller's name, site, calls, total, self, least, most]. */
static json_t *tree_to_json(const Run *run)
{
    g_autoptr(GPtrArray) rows = rows_of_tree(run, &(ViewOptions){.sort = SORT_TOTAL});
    const Figures *all = &run_root(run)->figures;
    json_t *array =
        json_pack("[[issiff]]", -1, run->program_name, "", 0, all->inclusive, all->exclusive);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        g_autofree char *site =
            row->site && row->site->file ? format_site(row->site) : g_strdup("");
        json_t *item = json_pack("[iosIff]", row->parent ? (int)row->parent->number : 0,
                                 row->node ? json_integer(row->node->function->number)
                                           : json_string(row->name),
                                 site, (json_int_t)(row->node ? row->figures.calls : 0),
                                 row->figures.inclusive, row->node ? row->figures.exclusive : 0);
        if (row->node && row->node->spread.count > 1) {
            json_array_append_new(item, json_real(row->node->spread.of[MEASURE_INCLUSIVE].min));
            json_array_append_new(item, json_real(row->node->spread.of[MEASURE_INCLUSIVE].max));
        }
        json_array_append_new(array, item);
    }
    return array;
}

/* Only the lines near a call site are in the page. Each is [number, text, marks...]. */
static json_t *source_to_json(const Run *run, const ViewOptions *options, const SourceFile *file)
{
    json_t *lines = json_array();
    const Mark *marks = (const void *)file->marks->data;
    guint next = 0;
    for (int line = 0; (line = sources_next_line(file, line, options->context, &next));) {
        json_t *item = json_pack("[is]", line, sources_text(file, line));
        for (guint i = next; i < file->marks->len && marks[i].line == line; i++)
            json_array_append_new(item, keys_add_figures(json_pack("{sssb}", "name", marks[i].name,
                                                                   "inlined", !marks[i].function),
                                                         run, &(ViewOptions){}, &marks[i].figures,
                                                         marks[i].spread));
        json_array_append_new(lines, item);
    }
    return json_pack("{sssoso}", "name", file->name, "trouble", json_text(file->trouble), "lines",
                     lines);
}

static json_t *gather_data(const Trace *trace, const ViewOptions *options, const GPtrArray *threads)
{
    const Run *run = trace->run;
    json_t *sources = json_array();
    g_autoptr(GPtrArray) files = sources_gather(run, options);
    for (guint i = 0; i < files->len; i++)
        json_array_append_new(sources, source_to_json(run, options, files->pdata[i]));
    return json_pack("{ss so sI so so so so so so so so}", "program", run->program_name, "summary",
                     summary_to_json(run), "calls", (json_int_t)run->calls, "selection",
                     json_text(run->selection), "libraries", libraries_to_json(run), "functions",
                     functions_to_json(run, options), "tree", tree_to_json(run), "sources", sources,
                     "threads", lanes_to_json(run, threads), "matrix", lanes_matrix(run),
                     "timeline", lanes_timeline(trace));
}

/* In JSON, `<` is only ever in a string. Escaped, no text can end the script or open a comment. */
static int write_escaped(const char *text, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", file);
        else
            fputc(text[i], file);
    return 0;
}

static void copy_asset(FILE *file, const char *name)
{
    g_autofree char *relative = g_build_filename("share", "wrapcc", "page", name, nullptr),
                    *path = file_installed(relative);
    g_autoptr(GBytes) bytes = file_map(path);
    fwrite(span_of_bytes(bytes).data, 1, g_bytes_get_size(bytes), file);
}

int page_write(Folder *folder, const ReadOptions *read, ViewOptions view, const GPtrArray *formulas,
               const char *output)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Trace) trace = trace_read(
        folder, &(ReadOptions){read->rank, read->thread, SITES_ALL, lanes_keep_thread, threads});
    g_autoptr(GPtrArray) bound = formulas_for(trace->run, formulas);
    view.formulas = bound;
    view.limit = view.limit ? view.limit : MOST_MARKS;
    json_t *data = gather_data(trace, &view, threads);

    g_autofree char *usual = folder_name_with(folder, ".html"), *shown = words_printable(usual);
    Draft *draft = draft_open(output ? output : usual);
    FILE *file = draft_stream(draft);
    copy_asset(file, "head.html");
    fputs("<style>\n", file);
    copy_asset(file, "page.css");
    fputs("</style>\n<body>\n<noscript>This report is drawn by a script, which your browser has "
          "turned off.</noscript>\n"
          "<script id=\"data\" type=\"application/json\">",
          file);
    json_dump_callback(data, write_escaped, file, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputs("</script>\n<script>\n'use strict';\n", file);
    for (const char *const *name =
             WORDS("basics.js", "overview.js", "functions.js", "arguments.js", "calls.js",
                   "source.js", "ranks.js", "timeline.js", "start.js");
         *name; name++)
        copy_asset(file, *name);
    fputs("</script>\n", file);
    draft_commit(draft, nullptr);
    json_decref(data);
    if (!output)
        puts(shown);
    return folder->unreadable ? EXIT_FAILURE : EXIT_SUCCESS;
}
