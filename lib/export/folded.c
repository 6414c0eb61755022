/* Flame graphs' input: a line for each stack, with its self time in nanoseconds; or in count mode,
 * its calls. */
#include "lib/export/export.h"

#include "lib/basics/draft.h"
#include "lib/report/rows.h"

static void add_frame(GString *stack, const char *name)
{
    g_string_append(stack, stack->len ? ";" : "");
    for (; *name; name++)
        g_string_append_c(stack, *name == ';' ? ',' : *name);
}

static void write_stack(FILE *file, const Run *run, const GString *stack, const Figures *figures)
{
    const double weight =
        run->mode == WRAP_MODE_COUNT ? (double)figures->calls : 1e9 * figures->exclusive;
    if (weight >= 0.5)
        fprintf(file, "%s %.0f\n", stack->str, weight);
}

void export_folded(Folder *folder, const ReadOptions *options, const char *output)
{
    g_autoptr(Run) run = run_read(folder, options);
    g_autoptr(GPtrArray) rows = rows_of_tree(run, &(ViewOptions){.sort = SORT_NAME});
    g_autofree gsize *lengths = g_new(gsize, rows->len + 1);
    g_autoptr(GString) stack = g_string_new(nullptr);
    Draft *draft = draft_open(output);
    add_frame(stack, run->program_name);
    lengths[0] = stack->len;
    write_stack(draft_stream(draft), run, stack, &run_root(run)->figures);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        add_frame(g_string_truncate(stack, lengths[row->parent ? row->parent->number : 0]),
                  row->name);
        lengths[row->number] = stack->len;
        if (row->node)
            write_stack(draft_stream(draft), run, stack, &row->figures);
    }
    draft_commit(draft, nullptr);
}
