#include "lib/report/rows.h"

#include "lib/report/figures.h"

#include <string.h>

static Row *row_new(RowKind kind, const Row *parent)
{
    Row *row = g_new0(Row, 1);
    row->kind = kind;
    row->depth = parent ? parent->depth + (kind == ROW_CALL) : 0;
    row->nodes = g_ptr_array_new();
    row->children = g_ptr_array_new();
    return row;
}

static void row_free(void *data)
{
    Row *row = data;
    for (guint i = 0; i < row->children->len; i++)
        row_free(row->children->pdata[i]);
    g_ptr_array_unref(row->children);
    g_ptr_array_unref(row->nodes);
    g_free(row);
}

/* Takes the key. */
static Row *child_for(GHashTable *index, Row *parent, RowKind kind, char *key)
{
    Row *row = g_hash_table_lookup(index, key);
    if (!row) {
        row = row_new(kind, parent);
        g_ptr_array_add(parent->children, row);
    }
    g_hash_table_replace(index, key, row);
    return row;
}

static void place(GHashTable *index, Row *parent, Sites *sites, Node *node)
{
    const Site *site = node->module ? sites_resolve(sites, node->module, node->site) : NULL;
    const bool recursive = node->figures.flags & WRAP_NODE_RECURSIVE;
    const bool from_parent = site && parent->function &&
                             (strcmp(site->caller, parent->function->name) == 0 ||
                              (recursive && strcmp(site->caller, node->function->name) == 0));
    if (site && !from_parent) {
        parent = child_for(index, parent, ROW_CALLER, g_strconcat("caller ", site->caller, NULL));
        parent->site = site;
        figures_add(&parent->figures, &node->figures);
    }
    Row *row = child_for(index, parent, ROW_CALL,
                         g_strdup_printf("%p %p %d %d %s", (void *)parent, (void *)node->function,
                                         recursive, site ? site->line : 0,
                                         site && site->file ? site->file : ""));
    row->function = node->function;
    row->site = site;
    figures_add(&row->figures, &node->figures);
    g_ptr_array_add(row->nodes, node);
}

static void find_children(Row *row, Sites *sites)
{
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < row->nodes->len; i++)
        for (Node *child = ((Node *)row->nodes->pdata[i])->first_child; child;
             child = child->next_sibling)
            place(index, row, sites, child);
}

static const char *name_of(const Row *row)
{
    return row->function ? row->function->name : row->site->caller;
}

static int compare_rows(const void *left, const void *right, void *key)
{
    const Row *one = *(Row *const *)left, *other = *(Row *const *)right;
    const int order = figures_compare(*(SortKey *)key, &one->figures, name_of(one), &other->figures,
                                      name_of(other));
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

static void push_children(GPtrArray *waiting, Row *row, Sites *sites, const ViewOptions *options)
{
    if (!options->depth || row->depth < options->depth)
        find_children(row, sites);
    sort_and_limit(row, options);
    for (bool is_last = true; row->children->len; is_last = false) {
        Row *child = g_ptr_array_remove_index(row->children, row->children->len - 1);
        child->parent = row->number ? row : NULL;
        child->is_last = is_last;
        g_ptr_array_add(waiting, child);
    }
}

GPtrArray *rows_of_tree(const Run *run, Sites *sites, const ViewOptions *options)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Row *root = row_new(ROW_CALL, NULL);
    g_ptr_array_add(root->nodes, run_root(run));
    push_children(waiting, root, sites, options);
    row_free(root);
    while (waiting->len) {
        Row *row = g_ptr_array_remove_index(waiting, waiting->len - 1);
        g_ptr_array_add(rows, row);
        row->number = rows->len;
        push_children(waiting, row, sites, options);
    }
    return rows;
}
