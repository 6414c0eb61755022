#include "lib/report/rows.h"

#include "lib/report/figures.h"

#include <string.h>

static Row *row_new(RowKind kind, const Row *parent)
{
    Row *row = g_new0(Row, 1);
    row->kind = kind;
    row->depth = parent ? parent->depth + (kind == ROW_CALL) : 0;
    row->children = g_ptr_array_new();
    return row;
}

static void row_free(void *data)
{
    Row *row = data;
    for (guint i = 0; i < row->children->len; i++)
        row_free(row->children->pdata[i]);
    g_ptr_array_unref(row->children);
    g_free(row);
}

/* Says whether a caller's row would add nothing. A region's work is named by its place already, and
 * its code is its function's. A bare address under a measured call is somewhere in that call. */
static bool is_made_by(const Site *site, const Node *caller, const Node *node)
{
    const bool in_region = caller->function && flags_are_of_label(caller->function->flags);
    if (node->function->flags & WRAP_FUNCTION_NAMED_BY_SITE || (site->nameless && caller->function))
        return true;
    for (const Site *own = in_region ? caller->site : nullptr; own; own = own->inlined_at)
        if (strcmp(site->caller, own->caller) == 0)
            return true;
    return (in_region && g_str_has_prefix(site->caller, ".omp")) ||
           (caller->function && strcmp(site->caller, caller->function->name) == 0) ||
           (node->figures.flags & WRAP_NODE_RECURSIVE &&
            strcmp(site->caller, node->function->name) == 0);
}

/* Returns the row of the function that `site` is in, made if need be. */
static Row *caller_row(GHashTable *index, Row *top, const Site *site, const Node *node)
{
    if (!site || is_made_by(site, top->node, node))
        return top;
    Row *parent = caller_row(index, top, site->inlined_at, node);
    char *key =
        g_strdup_printf("%p %p %s", (void *)parent, (const void *)site->inlined_at, site->caller);
    Row *row = g_hash_table_lookup(index, key);
    if (!row) {
        row = row_new(ROW_CALLER, parent);
        row->name = site->caller;
        row->site = site->inlined_at;
        row->body = site;
        g_ptr_array_add(parent->children, row);
    }
    g_hash_table_replace(index, key, row);
    figures_add(&row->figures, &node->figures);
    return row;
}

static void find_children(Row *row)
{
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (const Node *node = row->node ? row->node->first_child : nullptr; node;
         node = node->next_sibling) {
        Row *parent = caller_row(index, row, node->site, node), *child = row_new(ROW_CALL, parent);
        child->node = node;
        child->name = node->function->name;
        child->site = node->site;
        child->figures = node->figures;
        g_ptr_array_add(parent->children, child);
    }
}

static int compare_rows(const void *left, const void *right, void *key)
{
    const Row *one = *(Row *const *)left, *other = *(Row *const *)right;
    const int order =
        figures_compare(*(SortKey *)key, &one->figures, one->name, &other->figures, other->name);
    return order || !one->site || !other->site ? order : one->site->line - other->site->line;
}

static void sort_and_limit(Row *row, const ViewOptions *options)
{
    SortKey key = options->sort;
    g_ptr_array_sort_with_data(row->children, compare_rows, &key);
    if (!options->limit || row->children->len <= options->limit)
        return;
    Row *rest = row_new(ROW_REST, row);
    for (; row->children->len > options->limit; rest->left_out++) {
        Row *child = g_ptr_array_remove_index(row->children, row->children->len - 1);
        figures_add(&rest->figures, &child->figures);
        row_free(child);
    }
    g_ptr_array_add(row->children, rest);
}

static void push_children(GPtrArray *waiting, Row *row, const ViewOptions *options)
{
    if (!options->depth || row->depth < options->depth)
        find_children(row);
    sort_and_limit(row, options);
    for (bool is_last = true; row->children->len; is_last = false) {
        Row *child = g_ptr_array_remove_index(row->children, row->children->len - 1);
        child->parent = row->number ? row : nullptr;
        child->is_last = is_last;
        g_ptr_array_add(waiting, child);
    }
}

GPtrArray *rows_of_tree(const Run *run, const ViewOptions *options)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Row *root = row_new(ROW_CALL, nullptr);
    root->node = run_root(run);
    push_children(waiting, root, options);
    row_free(root);
    while (waiting->len) {
        Row *row = g_ptr_array_remove_index(waiting, waiting->len - 1);
        g_ptr_array_add(rows, row);
        row->number = rows->len;
        push_children(waiting, row, options);
    }
    return rows;
}
