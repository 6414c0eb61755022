#include "lib/run/model.h"

#include "lib/basics/symbols.h"
#include "lib/basics/words.h"

#include <math.h>
#include <string.h>

/* Nodes that differ in these are different places in the tree. */
enum { PLACE_FLAGS = WRAP_NODE_RECURSIVE | WRAP_NODE_TAIL | WRAP_NODE_FOLDED };

static void library_free(void *data)
{
    Library *library = data;
    g_free(library->name);
    g_free(library->settings);
    g_ptr_array_unref(library->unseen);
    g_free(library);
}

static void function_free(void *data)
{
    RunFunction *function = data;
    g_free(function->symbol);
    g_free(function->name);
    g_free(function);
}

static void module_free(void *data)
{
    RunModule *module = data;
    g_free(module->path);
    g_free(module->build_id);
    g_free(module);
}

static guint node_hash(const void *data)
{
    const Node *node = data;
    return (guint)(((uintptr_t)node->parent * 31 + (uintptr_t)node->function) * 31 + node->site);
}

static gboolean node_equal(const void *left, const void *right)
{
    const Node *one = left, *other = right;
    return one->parent == other->parent && one->function == other->function &&
           one->module == other->module && one->site == other->site &&
           !((one->figures.flags ^ other->figures.flags) & PLACE_FLAGS);
}

Run *run_new(const char *path)
{
    Run *run = g_new0(Run, 1);
    run->path = words_printable(path);
    run->filters = words_new();
    run->mode = WRAP_MODE_PROFILE;
    run->launches = g_hash_table_new(NULL, NULL);
    run->libraries = g_ptr_array_new_with_free_func(library_free);
    run->functions = g_ptr_array_new_with_free_func(function_free);
    run->nodes = g_ptr_array_new_with_free_func(g_free);
    run->open_calls = g_array_new(FALSE, FALSE, sizeof(OpenCall));
    run->function_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    run->module_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free);
    run->node_index = g_hash_table_new(node_hash, node_equal);
    g_ptr_array_add(run->nodes, g_new0(Node, 1));
    return run;
}

void run_free(Run *run)
{
    g_free(run->path);
    g_free(run->command);
    g_free(run->host);
    g_free(run->job);
    g_ptr_array_unref(run->filters);
    g_hash_table_unref(run->launches);
    g_ptr_array_unref(run->libraries);
    g_ptr_array_unref(run->functions);
    g_ptr_array_unref(run->nodes);
    g_array_unref(run->open_calls);
    g_hash_table_unref(run->function_index);
    g_hash_table_unref(run->module_index);
    g_hash_table_unref(run->node_index);
    g_free(run);
}

Library *run_library(Run *run, const char *name, const char *settings)
{
    g_autofree char *printable = words_printable(name);
    for (guint i = 0; i < run->libraries->len; i++)
        if (strcmp(((Library *)run->libraries->pdata[i])->name, printable) == 0)
            return run->libraries->pdata[i];
    Library *library = g_new0(Library, 1);
    library->name = g_steal_pointer(&printable);
    library->settings = words_printable(settings);
    library->unseen = words_new();
    library->number = run->libraries->len;
    g_ptr_array_add(run->libraries, library);
    return library;
}

RunFunction *run_function(Run *run, Library *library, const char *symbol)
{
    g_autofree char *key = g_strdup_printf("%u %s", library->number, symbol);
    RunFunction *function = g_hash_table_lookup(run->function_index, key);
    if (function)
        return function;
    g_autofree char *name = symbol_display_name(symbol);
    function = g_new(RunFunction, 1);
    *function = (RunFunction){library, words_printable(symbol), words_printable(name), {0}};
    g_ptr_array_add(run->functions, function);
    g_hash_table_insert(run->function_index, g_steal_pointer(&key), function);
    return function;
}

const RunModule *run_module(Run *run, const RunModule *module)
{
    g_autofree char *key =
        g_strdup_printf("%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", module->build_id,
                        module->file_size, module->modified_unix_ns, module->path);
    RunModule *known = g_hash_table_lookup(run->module_index, key);
    if (known)
        return known;
    known = g_new(RunModule, 1);
    *known = (RunModule){g_strdup(module->path), g_strdup(module->build_id), module->file_size,
                         module->modified_unix_ns};
    g_hash_table_insert(run->module_index, g_steal_pointer(&key), known);
    return known;
}

Node *run_node(Run *run, const Node *key)
{
    Node *node = g_hash_table_lookup(run->node_index, key);
    if (node)
        return node;
    node = g_new(Node, 1);
    *node = *key;
    node->figures = (Figures){.flags = key->figures.flags};
    node->depth = key->parent->depth + 1;
    node->next_sibling = key->parent->first_child;
    key->parent->first_child = node;
    g_ptr_array_add(run->nodes, node);
    g_hash_table_add(run->node_index, node);
    return node;
}

void figures_add(Figures *sum, const Figures *part)
{
    sum->calls += part->calls;
    sum->inclusive += part->inclusive;
    sum->exclusive += part->exclusive;
    if (part->longest > 0)
        sum->shortest = sum->longest > 0 ? MIN(sum->shortest, part->shortest) : part->shortest;
    sum->longest = MAX(sum->longest, part->longest);
    sum->flags |= part->flags;
}

/* Only the outermost call of a function, or into a library, adds to its inclusive time. */
static void add_node(const Node *node)
{
    Figures for_function = node->figures, for_library = node->figures;
    for (const Node *above = node->parent; above->function; above = above->parent) {
        if (above->function->library == node->function->library)
            for_library.inclusive = 0;
        if (above->function == node->function)
            for_function.inclusive = 0;
    }
    figures_add(&node->function->figures, &for_function);
    figures_add(&node->function->library->figures, &for_library);
}

void run_add_up(Run *run)
{
    for (guint i = run->nodes->len; i--;) {
        Node *node = run->nodes->pdata[i];
        node->figures.inclusive += node->figures.exclusive;
        if (node->parent) {
            node->parent->figures.inclusive += node->figures.inclusive;
            add_node(node);
        }
    }
}

/* A call shorter than the step catches a tick or none, so the variance is at most its length times
 * the step; a longer one is off only at its two ends. A sum that caught no tick is not exact. */
double run_error(const Run *run, double seconds, uint64_t calls)
{
    return sqrt(
        MIN(MAX(seconds, run->tick) * run->tick, (double)calls * run->tick * run->tick / 2));
}
