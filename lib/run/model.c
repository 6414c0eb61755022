#include "lib/run/model.h"

#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "runtime/common/fields.h"

#include <string.h>

/* Nodes that differ in these are different places in the tree. */
constexpr int PLACE_FLAGS = WRAP_NODE_RECURSIVE | WRAP_NODE_TAIL | WRAP_NODE_FOLDED;

static Library *library_new(const char *name, const char *settings)
{
    Library *library = g_new0(Library, 1);
    library->name = words_printable(name);
    library->settings = words_printable(settings);
    library->unseen = words_new();
    library->homes = g_ptr_array_new();
    library->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    return library;
}

static void library_free(void *data)
{
    Library *library = data;
    g_free(library->name);
    g_free(library->settings);
    g_ptr_array_unref(library->unseen);
    g_ptr_array_unref(library->homes);
    g_bytes_unref(library->fields);
    g_hash_table_unref(library->functions);
    g_free(library);
}

static void function_free(void *data)
{
    RunFunction *function = data;
    g_free(function->symbol);
    g_free(function->name);
    g_clear_pointer(&function->by_arguments, g_hash_table_unref);
    g_free(function);
}

static guint node_hash(const void *data)
{
    const Node *node = data;
    return (guint)(((uintptr_t)node->parent * 31 + (uintptr_t)node->function) * 31 +
                   (uintptr_t)node->site);
}

static gboolean node_equal(const void *left, const void *right)
{
    const Node *one = left, *other = right;
    return one->parent == other->parent && one->function == other->function &&
           one->site == other->site && !((one->figures.flags ^ other->figures.flags) & PLACE_FLAGS);
}

static guint site_hash(const void *data)
{
    const CallSite *site = data;
    return (guint)((uintptr_t)site->function * 31 + (uintptr_t)site->site);
}

static gboolean site_equal(const void *left, const void *right)
{
    const CallSite *one = left, *other = right;
    return one->function == other->function && one->site == other->site;
}

Run *run_new(const char *path)
{
    Run *run = g_new0(Run, 1);
    run->path = words_printable(path);
    run->filters = words_new();
    run->notes = words_new();
    run->counters = words_new();
    run->mode = WRAP_MODE_TRACE;
    run->launches = g_hash_table_new(nullptr, nullptr);
    run->members = g_array_new(FALSE, FALSE, sizeof(Participant));
    run->program = library_new("program", "");
    run->known_libraries = g_ptr_array_new_with_free_func(library_free);
    run->libraries = g_ptr_array_new();
    run->functions = g_ptr_array_new_with_free_func(function_free);
    run->call_sites = g_ptr_array_new_with_free_func(g_free);
    run->nodes = g_ptr_array_new_with_free_func(g_free);
    run->open_calls = g_array_new(FALSE, FALSE, sizeof(OpenCall));
    run->flows = g_array_new(FALSE, FALSE, sizeof(Flow));
    run->sites = sites_new(path);
    run->node_index = g_hash_table_new(node_hash, node_equal);
    run->site_index = g_hash_table_new(site_hash, site_equal);
    g_ptr_array_add(run->nodes, g_new0(Node, 1));
    run_root(run)->owner = run->program;
    run_root(run)->opens_library = true;
    return run;
}

void run_free(Run *run)
{
    char *const texts[] = {run->path, run->command,      run->host,
                           run->job,  run->program_name, run->selection};
    GPtrArray *const lists[] = {run->filters,   run->notes,          run->counters,
                                run->libraries, run->functions,      run->call_sites,
                                run->nodes,     run->known_libraries};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    library_free(run->program);
    g_array_unref(run->members);
    g_array_unref(run->open_calls);
    g_array_unref(run->flows);
    sites_free(run->sites);
    g_hash_table_unref(run->launches);
    g_hash_table_unref(run->node_index);
    g_hash_table_unref(run->site_index);
    g_free(run);
}

Library *run_library(Run *run, const char *name, const char *settings)
{
    g_autofree char *printable = words_printable(name);
    for (guint i = 0; i < run->known_libraries->len; i++)
        if (strcmp(((Library *)run->known_libraries->pdata[i])->name, printable) == 0)
            return run->known_libraries->pdata[i];
    Library *library = library_new(name, settings);
    g_ptr_array_add(run->known_libraries, library);
    return library;
}

bool library_is_shared(const Library *library)
{
    return library->fields && fields_get(span_of_bytes(library->fields), "shared");
}

RunFunction *run_function(Run *run, Library *library, const char *symbol, unsigned flags)
{
    RunFunction *function = g_hash_table_lookup(library->functions, symbol);
    if (function)
        return function;
    if (!g_hash_table_size(library->functions)) {
        library->number = run->libraries->len;
        g_ptr_array_add(run->libraries, library);
    }
    g_autofree char *name =
        flags_are_of_label(flags) ? g_strdup(symbol) : symbol_display_name(symbol);
    function = g_new(RunFunction, 1);
    *function = (RunFunction){.library = library,
                              .symbol = words_printable(symbol),
                              .name = words_printable(name),
                              .number = run->functions->len,
                              .flags = flags};
    g_ptr_array_add(run->functions, function);
    g_hash_table_insert(library->functions, g_strdup(symbol), function);
    return function;
}

static CallSite *call_site_of(Run *run, const Node *node)
{
    const CallSite key = {.function = node->function,
                          .site = node->site ? node->site->anywhere : nullptr};
    CallSite *site = g_hash_table_lookup(run->site_index, &key);
    if (!site) {
        site = memcpy(g_new(CallSite, 1), &key, sizeof key);
        g_ptr_array_add(run->call_sites, site);
        g_hash_table_add(run->site_index, site);
    }
    return site;
}

static bool is_overhead_region(const RunFunction *function)
{
    return function && !function->library->own &&
           (function->flags & (WRAP_FUNCTION_REGION | WRAP_FUNCTION_WORK)) == WRAP_FUNCTION_REGION;
}

static void find_owner(const Run *run, Node *node)
{
    const Node *above = node->parent;
    while (is_overhead_region(above->function))
        above = above->parent;
    node->owner = node->function->library->own                 ? run->program
                  : node->function->flags & WRAP_FUNCTION_WORK ? above->owner
                                                               : node->function->library;
    node->opens_function = node->opens_site = node->opens_library = true;
    for (above = node->parent; above; above = above->parent) {
        node->opens_function &= above->function != node->function;
        node->opens_site &= above->call_site != node->call_site;
        node->opens_library &= above->owner != node->owner;
    }
}

Node *run_node(Run *run, Node *parent, RunFunction *function, const Site *site, unsigned flags)
{
    const Node key = {.parent = parent, .function = function, .site = site, .figures.flags = flags};
    Node *node = g_hash_table_lookup(run->node_index, &key);
    if (node)
        return node;
    node = memcpy(g_new(Node, 1), &key, sizeof key);
    node->number = run->nodes->len;
    node->depth = parent->depth + 1;
    node->call_site = call_site_of(run, node);
    find_owner(run, node);
    node->next_sibling = parent->first_child;
    parent->first_child = node;
    g_ptr_array_add(run->nodes, node);
    g_hash_table_add(run->node_index, node);
    return node;
}
