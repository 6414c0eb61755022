/* Callgrind's format. A measured function's file is its library. The program's functions that made
 * the calls have their source files, and each call its line. */
#include "lib/export/export.h"

#include "lib/basics/draft.h"
#include "lib/basics/words.h"
#include "lib/report/rows.h"

#include <inttypes.h>

typedef struct {
    FILE *file;
    const Run *run;
    GHashTable *files, *functions;
} Writer;

/* Numbering every name also keeps one that starts with `(` from being taken for a number. */
static void write_name(const Writer *writer, const char *key, GHashTable *numbers, const char *name)
{
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (!known)
        g_hash_table_insert(numbers, g_strdup(name),
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    fprintf(writer->file, "%s=(%u)%s%s\n", key, known ? known : g_hash_table_size(numbers),
            known ? "" : " ", known ? "" : name);
}

/* For nullptr, the program as a whole. */
static void write_function(const Writer *writer, const Row *row, bool is_callee)
{
    g_autofree char *source =
        row && row->body && row->body->path ? words_printable(row->body->path) : nullptr;
    write_name(writer, is_callee ? "cfl" : "fl", writer->files,
               row && row->node ? row->node->function->library->name
               : source         ? source
                                : "???");
    write_name(writer, is_callee ? "cfn" : "fn", writer->functions,
               row ? row->name : writer->run->program_name);
}

static void write_costs(const Writer *writer, int line, double seconds, uint64_t calls,
                        const uint64_t *counts)
{
    fprintf(writer->file, "%d %.0f %" PRIu64, line, 1e9 * seconds, calls);
    for (guint i = 0; i < writer->run->counters->len; i++)
        fprintf(writer->file, " %" PRIu64, counts[i]);
    fputc('\n', writer->file);
}

static void write_header(const Writer *writer)
{
    const Run *run = writer->run;
    fprintf(writer->file,
            "# callgrind format\nversion: 1\ncreator: wrapcc " WRAP_VERSION
            "\ncmd: %s\npositions: line\n"
            "event: ns : Time in nanoseconds\nevent: Calls : Measured calls\n",
            run->command);
    for (guint i = 0; i < run->counters->len; i++)
        fprintf(writer->file, "event: C%u : %s\n", i + 1, (const char *)run->counters->pdata[i]);
    fputs("events: ns Calls", writer->file);
    for (guint i = 0; i < run->counters->len; i++)
        fprintf(writer->file, " C%u", i + 1);
    fputs("\n\n", writer->file);
}

void export_callgrind(Folder *folder, const ReadOptions *options, const char *output)
{
    g_autoptr(Run) run = run_read(folder, options);
    g_autoptr(GPtrArray) rows = rows_of_tree(run, &(ViewOptions){.sort = SORT_NAME});
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree uint64_t *calls_under = g_new0(uint64_t, rows->len + 1);
    for (guint i = rows->len; i--;) {
        const Row *row = rows->pdata[i];
        calls_under[row->number] += row->node ? row->figures.calls : 0;
        calls_under[row->parent ? row->parent->number : 0] += calls_under[row->number];
    }

    Draft *draft = draft_open(output);
    const Writer writer = {draft_stream(draft), run, files, functions};
    const Figures *all = &run_root(run)->figures;
    write_header(&writer);
    write_function(&writer, nullptr, false);
    write_costs(&writer, 0, all->exclusive, 0, all->exclusive_counts);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        const Figures *figures = &row->figures;
        const bool has_line = row->site && row->parent && row->parent->body &&
                              g_strcmp0(row->site->path, row->parent->body->path) == 0;
        write_function(&writer, row->parent, false);
        if (has_line) /* callgrind_annotate shows only the lines that have a cost of their own */
            fprintf(writer.file, "%d 0\n", row->site->line);
        write_function(&writer, row, true);
        fprintf(writer.file, "calls=%" PRIu64 " 0\n", row->node ? MAX(figures->calls, 1) : 1);
        write_costs(&writer, has_line ? row->site->line : 0, figures->inclusive,
                    calls_under[row->number], figures->inclusive_counts);
        if (row->node) {
            write_function(&writer, row, false);
            write_costs(&writer, 0, figures->exclusive, figures->calls, figures->exclusive_counts);
        }
    }
    draft_commit(draft, nullptr);
}
