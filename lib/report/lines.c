#include "lib/report/lines.h"

#include "lib/report/figures.h"

static int compare_lines(const void *left, const void *right, void *key)
{
    const Line *one = left, *other = right;
    const int order =
        figures_compare(*(SortKey *)key, one->figures, one->name, other->figures, other->name);
    return order || !one->site || !other->site ? order : one->site->line - other->site->line;
}

static GArray *sorted(GArray *lines, SortKey key)
{
    g_array_sort_with_data(lines, compare_lines, &key);
    return lines;
}

static void add(GArray *lines, Line line)
{
    g_array_append_val(lines, line);
}

GArray *lines_of_functions(const Run *run, SortKey key)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        add(lines, (Line){function->name, function->library, function, nullptr, &function->figures,
                          &function->spread});
    }
    return sorted(lines, key);
}

GArray *lines_of_sites(const Run *run, SortKey key)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    for (guint i = 0; i < run->call_sites->len; i++) {
        const CallSite *site = run->call_sites->pdata[i];
        add(lines, (Line){site->function->name, site->function->library, site->function, site->site,
                          &site->figures, &site->spread});
    }
    return sorted(lines, key);
}

GArray *lines_of_libraries(const Run *run)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    for (guint i = 0; i < run->libraries->len; i++) {
        const Library *library = run->libraries->pdata[i];
        if (!library->own)
            add(lines, (Line){library->name, library, nullptr, nullptr, &library->figures,
                              &library->spread});
    }
    if (run->mode != WRAP_MODE_COUNT)
        add(lines, (Line){OWN_CODE, run->program, nullptr, nullptr, &run->program->figures,
                          &run->program->spread});
    return sorted(lines, SORT_SELF);
}

void line_add_cells(Table *table, const Line *line)
{
    table_add(table, STYLE_PLAIN, g_strdup(line->name));
    table_add(table, STYLE_DIM, format_site(line->site));
}

bool quota_admits(Quota *quota)
{
    const bool admitted = !quota->limit || quota->shown < quota->limit;
    ++*(admitted ? &quota->shown : &quota->left_out);
    return admitted;
}
