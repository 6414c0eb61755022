#include "lib/run/sites.h"

#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be trusted */
    GHashTable *sites;
} Source;

struct Sites {
    GHashTable *sources;
    GPtrArray *notes;
};

static void site_free(void *data)
{
    Site *site = data;
    g_free(site->caller);
    g_free(site->file);
    g_free(site);
}

static void source_free(void *data)
{
    Source *source = data;
    dwfl_end(source->session);
    g_hash_table_unref(source->sites);
    g_free(source);
}

Sites *sites_new(void)
{
    unsetenv("DEBUGINFOD_URLS"); /* a report neither waits for a server nor tells it what ran */
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){g_hash_table_new_full(NULL, NULL, NULL, source_free), words_new()};
    return sites;
}

void sites_free(Sites *sites)
{
    g_hash_table_unref(sites->sources);
    g_ptr_array_unref(sites->notes);
    g_free(sites);
}

const GPtrArray *sites_notes(const Sites *sites)
{
    return sites->notes;
}

static bool is_same_build(Dwfl_Module *file, const struct stat *status, const RunModule *module)
{
    if (!*module->build_id)
        return (uint64_t)status->st_size == module->file_size &&
               (uint64_t)status->st_mtim.tv_sec * 1000000000U + (uint64_t)status->st_mtim.tv_nsec ==
                   module->modified_unix_ns;
    const unsigned char *bytes = NULL;
    GElf_Addr address = 0;
    const int size = dwfl_module_build_id(file, &bytes, &address);
    g_autoptr(GString) id = g_string_new(NULL);
    for (int i = 0; i < size; i++)
        g_string_append_printf(id, "%02x", bytes[i]);
    return g_str_has_prefix(id->str, module->build_id);
}

static Source *open_source(const Sites *sites, const RunModule *module)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    Source *source = g_new(Source, 1);
    *source =
        (Source){dwfl_begin(&callbacks), NULL, g_hash_table_new_full(NULL, NULL, NULL, site_free)};
    struct stat status;
    const bool exists = stat(module->path, &status) == 0 && S_ISREG(status.st_mode);
    Dwfl_Module *file =
        exists ? dwfl_report_elf(source->session, module->path, module->path, -1, 0, true) : NULL;
    dwfl_report_end(source->session, NULL, NULL);
    if (file && is_same_build(file, &status, module)) {
        source->module = file;
    } else {
        g_autofree char *path = words_printable(module->path);
        g_ptr_array_add(sites->notes,
                        g_strdup_printf("%s %s, so its callers are shown as addresses.", path,
                                        exists ? "has changed since the run" : "is missing"));
    }
    return source;
}

/* Compilers add `.cold`, `.part.0` and the like to a name, as wrapgen adds `.real`. */
static char *name_of_symbol(const char *symbol)
{
    g_autofree char *stem = g_strndup(symbol, 1 + strcspn(symbol + 1, ".@"));
    g_autofree char *name = symbol_display_name(stem);
    return words_printable(name);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* The line table speaks of the innermost inlined function, so that is the caller to name. */
static const char *inlined_function(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    const int count = dwarf_getscopes(unit, address, &scopes);
    const char *name = NULL;
    for (int i = 0; i < count && !name && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) {
            name = text_of(&scopes[i], DW_AT_linkage_name);
            name = name ? name : text_of(&scopes[i], DW_AT_name);
        }
    free(scopes);
    return name;
}

/* clang writes no .debug_aranges, which is all that libdw's own look-up goes by. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static void look_up(Dwfl_Module *module, Dwarf_Addr address, Site *site)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (file && dwarf_lineno(line, &site->line) == 0 && site->line)
        site->file = words_printable(file);

    const char *name = site->file ? inlined_function(unit, address - bias) : NULL;
    GElf_Off offset = 0;
    GElf_Sym symbol = {0};
    if (!name) {
        name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
        name = offset < symbol.st_size ? name : NULL;
    }
    if (name && *name)
        site->caller = name_of_symbol(name);
}

const Site *sites_resolve(Sites *sites, const RunModule *module, uint32_t return_address)
{
    Source *source = g_hash_table_lookup(sites->sources, module);
    if (!source) {
        source = open_source(sites, module);
        g_hash_table_insert(sites->sources, (void *)(uintptr_t)module, source);
    }
    Site *site = g_hash_table_lookup(source->sites, GUINT_TO_POINTER(return_address));
    if (site)
        return site;
    site = g_new0(Site, 1);
    if (source->module) /* the call is just before its return address */
        look_up(source->module, return_address - 1, site);
    if (!site->caller) {
        g_autofree char *name = words_printable(string_basename(module->path));
        site->caller = g_strdup_printf("%s+0x%x", name, return_address);
    }
    g_hash_table_insert(source->sites, GUINT_TO_POINTER(return_address), site);
    return site;
}
