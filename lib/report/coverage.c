/* Each library's functions: called, referred to but never called, and not used. */
#include "lib/report/view.h"

#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/report/figures.h"
#include "lib/run/usage.h"
#include "runtime/common/text.h"

#include <stdio.h>
#include <string.h>

static const char *const phrases[USAGES] = {"called", "referred to but never called", "not used",
                                            "never called"};

static int compare_functions(const void *left, const void *right)
{
    const UsedFunction *one = left, *other = right;
    if (one->calls != other->calls)
        return one->calls < other->calls ? 1 : -1;
    const int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->symbol, other->symbol);
}

static void keep_first(GArray *functions, unsigned limit)
{
    g_array_sort(functions, compare_functions);
    if (limit && functions->len > limit)
        g_array_set_size(functions, limit);
}

/* The first `limit` of those with this usage, or all for 0: copies, which borrow their names. Of
 * thousands, most can be seen to come too late without being sorted. */
static GArray *first_functions(const UsedLibrary *library, Usage usage, unsigned limit)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(UsedFunction));
    UsedFunction last = {};
    GHashTableIter all;
    g_hash_table_iter_init(&all, library->functions);
    for (void *next; g_hash_table_iter_next(&all, nullptr, &next);) {
        const UsedFunction *function = next;
        if (function->usage == usage && (!last.name || compare_functions(function, &last) < 0))
            g_array_append_vals(functions, function, 1);
        if (limit && functions->len / 2 >= limit) {
            keep_first(functions, limit);
            last = g_array_index(functions, UsedFunction, limit - 1);
        }
    }
    keep_first(functions, limit);
    return functions;
}

static GPtrArray *collect_notes(const Run *run, const GPtrArray *libraries)
{
    GPtrArray *notes = words_new();
    for (guint i = 0; i < libraries->len; i++) {
        const UsedLibrary *library = libraries->pdata[i];
        if (!library->is_known)
            g_ptr_array_add(
                notes, g_strdup_printf("Not all functions of %s are listed: a file that holds them "
                                       "is missing, has changed, or is from an earlier wrapcc.",
                                       library->name));
        else if (library->counts[USAGE_UNCALLED])
            g_ptr_array_add(
                notes,
                g_strdup_printf(
                    "The program's references to %s are not known: for an archive they take a link "
                    "by wrapcc, with any LTO code of a kind that nm can read; and the program's "
                    "files must be at hand.",
                    library->name));
    }
    if (run->filters->len || run->refiltered || run->paused > 0)
        words_add(notes, "The run had a filter or a pause. Functions that were called unmeasured "
                         "are listed as never called.");
    if (!run_is_complete(run))
        words_add(notes, "The run is incomplete, so more functions may have been called.");
    return notes;
}

static void print_group(const Terminal *terminal, const UsedLibrary *library, Usage usage,
                        unsigned limit)
{
    g_autofree char *title = g_strconcat("  ", phrases[usage], nullptr);
    const Column columns[] = {{.title = title, .elastic = true},
                              {.title = "calls", .right_aligned = true}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) functions = first_functions(library, usage, limit);
    for (guint i = 0; i < functions->len; i++) {
        const UsedFunction *function = &g_array_index(functions, UsedFunction, i);
        table_add(table, STYLE_PLAIN, g_strconcat("  ", function->name, nullptr));
        table_add(table, STYLE_PLAIN,
                  usage == USAGE_CALLED ? format_count(function->calls) : nullptr);
    }
    table_print_section(table, terminal, library->counts[usage] - functions->len);
}

static void print_library(const Terminal *terminal, const UsedLibrary *library,
                          const ViewOptions *options)
{
    const unsigned *counts = library->counts;
    g_autoptr(GString) sentence = g_string_new(nullptr);
    g_string_printf(sentence, "%u of %u functions called", counts[USAGE_CALLED],
                    g_hash_table_size(library->functions));
    for (Usage usage = USAGE_REFERENCED; usage < USAGES; usage++)
        if (counts[usage])
            g_string_append_printf(sentence, ", %u %s", counts[usage], phrases[usage]);
    g_autofree char *label = g_strconcat(library->name, ": ", nullptr);
    terminal_paragraph(terminal, STYLE_BOLD, label, sentence->str);
    for (Usage usage = 0; usage < USAGES; usage++)
        if (counts[usage])
            print_group(terminal, library, usage,
                        usage < USAGE_UNUSED ? options->limit : options->side_limit);
}

static const char *const row_keys[] = {"library", "symbol", "name", "usage", "calls", nullptr};

/* As CSV, unless there is a list. */
static void print_row(const UsedLibrary *library, const UsedFunction *function, JsonList *list)
{
    char calls[sizeof "18446744073709551615"];
    Text text = text_in(calls, sizeof calls);
    text_add_number(&text, function->calls, 10, 1);
    const char *const *cells = WORDS(library->name, function->symbol, function->name,
                                     WORDS(USAGE_NAMES)[function->usage], calls);
    if (list)
        json_list_print_row(list, cells);
    else
        print_csv_line(cells);
}

/* There may be tens of thousands of rows, so each is printed as it is made. */
static void print_rows(const GPtrArray *libraries, JsonList *list)
{
    for (guint i = 0; i < libraries->len; i++)
        for (Usage usage = 0; usage < USAGES; usage++) {
            g_autoptr(GArray) functions = first_functions(libraries->pdata[i], usage, 0);
            for (guint j = 0; j < functions->len; j++)
                print_row(libraries->pdata[i], &g_array_index(functions, UsedFunction, j), list);
        }
}

static void print_as_json(const Run *run, const GPtrArray *libraries, const GPtrArray *notes)
{
    json_t *summaries = json_array();
    for (guint i = 0; i < libraries->len; i++) {
        const UsedLibrary *library = libraries->pdata[i];
        json_t *summary = json_pack("{ss}", "name", library->name);
        for (Usage usage = 0; usage < USAGES; usage++)
            json_object_set_new(summary, WORDS(USAGE_NAMES)[usage],
                                json_integer(library->counts[usage]));
        json_array_append_new(summaries, summary);
    }
    JsonList list =
        json_list_start(json_pack("{sisssosos[]}", "schema", 1, "run", run->path, "notes",
                                  json_words(notes), "libraries", summaries, "functions"),
                        row_keys);
    print_rows(libraries, &list);
    json_list_end();
}

void view_coverage(const Run *run, const ViewOptions *options)
{
    g_autoptr(GPtrArray) libraries = usage_gather(run);
    g_autoptr(GPtrArray) notes = collect_notes(run, libraries);
    if (options->format == FORMAT_CSV) {
        print_csv_line(row_keys);
        print_rows(libraries, nullptr);
        return;
    }
    if (options->format == FORMAT_JSON) {
        print_as_json(run, libraries, notes);
        return;
    }
    const Terminal terminal = terminal_detect();
    for (guint i = 0; i < libraries->len; i++) {
        fputs(i ? "\n" : "", stdout);
        print_library(&terminal, libraries->pdata[i], options);
    }
    if (!libraries->len)
        puts("The run called no function of a wrapped library.");
    for (guint i = 0; i < notes->len; i++) {
        fputs(i ? "" : "\n", stdout);
        terminal_paragraph(&terminal, STYLE_WARNING, "Note: ", notes->pdata[i]);
    }
}
