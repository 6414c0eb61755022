#include "lib/run/sites.h"

#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/run/kept.h"
#include "runtime/common/aliases.h"

#include <string.h>

struct RunModule {
    char *path;
    const char *key;
    Build build;
    bool is_open, is_noted;
    Locator *locator;      /* nullptr if no file can be trusted */
    GHashTable *sites;     /* by address; nullptr for one that has only been met */
    GHashTable *positions; /* what the locator has said, by address */
};

struct Sites {
    GHashTable *modules, *sites;
    GHashTable *kept; /* from kept_parse; nullptr until it is needed */
    GPtrArray *notes, *in_order;
    char *folder;
};

static void site_free(void *data)
{
    Site *site = data;
    g_free(site->caller);
    g_free(site->file);
    g_free(site->path);
    g_free(site);
}

static void module_free(void *data)
{
    RunModule *module = data;
    g_free(module->path);
    g_free(module->build.id);
    g_clear_pointer(&module->locator, locator_free);
    g_hash_table_unref(module->sites);
    g_hash_table_unref(module->positions);
    g_free(module);
}

Sites *sites_new(const char *folder)
{
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, site_free),
                     nullptr,
                     words_new(),
                     g_ptr_array_new(),
                     g_strdup(folder)};
    return sites;
}

void sites_free(Sites *sites)
{
    g_hash_table_unref(sites->modules);
    g_hash_table_unref(sites->sites);
    g_clear_pointer(&sites->kept, g_hash_table_unref);
    g_ptr_array_unref(sites->notes);
    g_ptr_array_unref(sites->in_order);
    g_free(sites->folder);
    g_free(sites);
}

RunModule *sites_module(Sites *sites, const WrapModule *record)
{
    const char *path = (const char *)(record + 1), *build_id = path + strlen(path) + 1;
    g_autofree char *key =
        g_strdup_printf("%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", build_id,
                        record->file_size, record->modified_unix_ns, path);
    RunModule *module = g_hash_table_lookup(sites->modules, key);
    if (module)
        return module;
    module = g_new(RunModule, 1);
    *module =
        (RunModule){.path = g_strdup(path),
                    .key = key,
                    .build = {g_strdup(build_id), record->file_size, record->modified_unix_ns},
                    .sites = g_hash_table_new(nullptr, nullptr),
                    .positions = g_hash_table_new_full(nullptr, nullptr, nullptr,
                                                       (GDestroyNotify)g_array_unref)};
    g_hash_table_insert(sites->modules, g_steal_pointer(&key), module);
    g_ptr_array_add(sites->in_order, module);
    return module;
}

const GPtrArray *sites_modules(const Sites *sites)
{
    return sites->in_order;
}

bool sites_is_libc(const RunModule *module)
{
    return span_is(library_short_name(module->path), "c");
}

const GPtrArray *sites_notes(const Sites *sites)
{
    return sites->notes;
}

const char *sites_file(const Sites *sites, RunModule *module)
{
    if (!module->is_open) {
        g_autofree char *copy =
            g_build_filename(sites->folder, string_basename(module->path), nullptr);
        module->is_open = true;
        module->locator = locator_open(module->path, &module->build);
        module->locator = module->locator ? module->locator : locator_open(copy, &module->build);
    }
    return module->locator ? locator_path(module->locator) : nullptr;
}

void sites_take_kept(Sites *sites, Span fields)
{
    g_clear_pointer(&sites->kept, g_hash_table_unref);
    sites->kept = kept_parse(fields);
}

static GArray *locate(const RunModule *module, uint32_t return_address)
{
    GArray *positions = g_hash_table_lookup(module->positions, GUINT_TO_POINTER(return_address));
    if (!positions) {
        positions = locator_find(module->locator, return_address);
        g_hash_table_insert(module->positions, GUINT_TO_POINTER(return_address), positions);
    }
    return g_array_ref(positions);
}

/* nullptr if they are not known. The caller frees them. */
static GArray *positions_at(Sites *sites, RunModule *module, uint32_t return_address)
{
    if (sites_file(sites, module))
        return locate(module, return_address);
    if (!sites->kept) {
        g_autofree char *path = g_build_filename(sites->folder, KEPT_FILE, nullptr);
        const char *why = nullptr;
        g_autoptr(GBytes) bytes = file_try_map(path, &why);
        sites_take_kept(sites, bytes ? span_of_bytes(bytes) : span_of(""));
    }
    GHashTable *by_address = g_hash_table_lookup(sites->kept, module->key);
    GArray *positions =
        by_address ? g_hash_table_lookup(by_address, GUINT_TO_POINTER(return_address)) : nullptr;
    return positions && positions->len ? g_array_ref(positions) : nullptr;
}

static void note_loss(const Sites *sites, RunModule *module)
{
    if (module->is_noted)
        return;
    module->is_noted = true;
    g_autofree char *path = words_printable(module->path);
    g_ptr_array_add(sites->notes,
                    g_strdup_printf("%s %s, so its callers are shown as addresses. A copy in the "
                                    "run's folder would name them.",
                                    path,
                                    g_file_test(module->path, G_FILE_TEST_IS_REGULAR)
                                        ? "has changed since the run"
                                        : "is missing"));
}

static char *name_address(const RunModule *module, uint32_t return_address)
{
    g_autofree char *file = words_printable(string_basename(module->path));
    return g_strdup_printf("%s+0x%x", file, return_address);
}

/* `address` stands for a caller that has no name. */
static const Site *intern(const Sites *sites, const Position *position, const char *address,
                          const Site *inlined_at)
{
    Site *site = g_new(Site, 1);
    *site =
        (Site){.caller = position->caller ? words_printable(position->caller) : g_strdup(address),
               .file = position->file ? words_printable(position->file) : nullptr,
               .line = position->line,
               .nameless = !position->caller && !position->file,
               .path = g_strdup(position->path),
               .inlined_at = inlined_at,
               .anywhere = inlined_at ? intern(sites, position, address, nullptr) : site};
    char *key = g_strdup_printf("%p %d %s\n%s", (const void *)inlined_at, site->line, site->caller,
                                site->path ? site->path : "");
    Site *known = g_hash_table_lookup(sites->sites, key);
    if (known) {
        site_free(site);
        g_free(key);
        return known;
    }
    g_hash_table_insert(sites->sites, key, site);
    return site;
}

void sites_meet(RunModule *module, uint32_t return_address)
{
    if (!g_hash_table_contains(module->sites, GUINT_TO_POINTER(return_address)))
        g_hash_table_insert(module->sites, GUINT_TO_POINTER(return_address), nullptr);
}

const Site *sites_resolve(Sites *sites, RunModule *module, uint32_t return_address)
{
    const Site *site = g_hash_table_lookup(module->sites, GUINT_TO_POINTER(return_address));
    if (site)
        return site;
    g_autoptr(GArray) positions = positions_at(sites, module, return_address);
    g_autofree char *address = name_address(module, return_address);
    for (guint i = 0; positions && i < positions->len; i++)
        site = intern(sites, &g_array_index(positions, Position, i), address, site);
    if (!site) {
        note_loss(sites, module);
        site = intern(sites, &(Position){}, address, nullptr);
    }
    g_hash_table_insert(module->sites, GUINT_TO_POINTER(return_address), (void *)(uintptr_t)site);
    return site;
}

GString *sites_to_keep(Sites *sites)
{
    GString *fields = g_string_new(nullptr);
    for (guint i = 0; i < sites->in_order->len; i++) {
        RunModule *module = sites->in_order->pdata[i];
        bool any = false;
        GHashTableIter each;
        g_hash_table_iter_init(&each, module->sites);
        for (void *address; g_hash_table_iter_next(&each, &address, nullptr);) {
            g_autoptr(GArray) positions = positions_at(sites, module, GPOINTER_TO_UINT(address));
            if (positions && !any)
                kept_add_module(fields, module->key);
            if (positions)
                kept_add_site(fields, GPOINTER_TO_UINT(address), positions);
            any |= positions != nullptr;
        }
    }
    return fields;
}

char *sites_describe(const Site *site, const RunModule *module, uint32_t return_address)
{
    if (site->file)
        return g_strdup_printf("%s:%d", string_basename(site->file), site->line);
    g_autofree char *address = name_address(module, return_address);
    return site->nameless ? g_strdup(address) : g_strdup_printf("%s (%s)", site->caller, address);
}
