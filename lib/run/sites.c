#include "lib/run/sites.h"

#include "lib/basics/debug.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "runtime/common/aliases.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Dwarf_Addr low, high, bias;
    const char *symbol;
    bool is_known, has_unit, has_scope; /* the first says that the others have been looked up */
    Dwarf_Die unit, scope;
} Caller;

struct RunModule {
    char *path, *build_id;
    uint64_t file_size, modified_unix_ns;
    Dwfl *session;     /* NULL until it is opened */
    Dwfl_Module *file; /* NULL if the file cannot be trusted */
    GHashTable *sites; /* by address */
    GArray *callers;   /* one for each function symbol, by address */
};

struct Sites {
    GHashTable *modules, *sites;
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
    g_free(module->build_id);
    dwfl_end(module->session);
    g_hash_table_unref(module->sites);
    g_array_unref(module->callers);
    g_free(module);
}

Sites *sites_new(const char *folder)
{
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, site_free), words_new(),
                     g_ptr_array_new(), g_strdup(folder)};
    return sites;
}

void sites_free(Sites *sites)
{
    g_hash_table_unref(sites->modules);
    g_hash_table_unref(sites->sites);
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
    *module = (RunModule){g_strdup(path),
                          g_strdup(build_id),
                          record->file_size,
                          record->modified_unix_ns,
                          NULL,
                          NULL,
                          g_hash_table_new(NULL, NULL),
                          g_array_new(FALSE, FALSE, sizeof(Caller))};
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

static bool open_file(RunModule *module, const char *path)
{
    dwfl_end(module->session);
    module->session = debug_begin();
    struct stat status;
    const bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    Dwfl_Module *file = exists ? dwfl_report_elf(module->session, path, path, -1, 0, true) : NULL;
    dwfl_report_end(module->session, NULL, NULL);
    module->file = file && is_same_build(file, &status, module) ? file : NULL;
    return module->file;
}

static int compare_callers(const void *left, const void *right)
{
    const Caller *one = left, *other = right;
    return one->low != other->low ? (one->low > other->low) - (one->low < other->low)
                                  : alias_compare(other->symbol, one->symbol);
}

/* libdw would go through all symbols for each address. */
static void list_callers(const RunModule *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module->file); i < count; i++) {
        GElf_Sym symbol;
        Caller caller = {0};
        GElf_Word section = SHN_UNDEF;
        caller.symbol =
            dwfl_module_getsym_info(module->file, i, &symbol, &caller.low, &section, NULL, NULL);
        if (!caller.symbol || !*caller.symbol || section == SHN_UNDEF || !symbol.st_size ||
            GELF_ST_TYPE(symbol.st_info) == STT_OBJECT || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        caller.high = caller.low + symbol.st_size;
        g_array_append_val(module->callers, caller);
    }
    g_array_sort(module->callers, compare_callers);
}

static void open_module(const Sites *sites, RunModule *module)
{
    g_autofree char *copy = g_build_filename(sites->folder, string_basename(module->path), NULL);
    if (open_file(module, module->path) || open_file(module, copy)) {
        list_callers(module);
        return;
    }
    g_autofree char *path = words_printable(module->path);
    g_ptr_array_add(sites->notes,
                    g_strdup_printf("%s %s, so its callers are shown as addresses. A copy in the "
                                    "run's folder would name them.",
                                    path,
                                    g_file_test(module->path, G_FILE_TEST_IS_REGULAR)
                                        ? "has changed since the run"
                                        : "is missing"));
}

/* Compilers add `.cold`, `.part.0` and the like to a name, as wrapgen adds `.real`. */
static char *name_of_symbol(const char *symbol)
{
    g_autofree char *stem = g_strndup(symbol, 1 + strcspn(symbol + 1, ".@"));
    g_autofree char *name = symbol_display_name(stem);
    return words_printable(name);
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

/* Takes the caller. `file` may be NULL. */
static Site *intern(const Sites *sites, char *caller, Dwarf_Die *unit, const char *file, int line,
                    const Site *inlined_at)
{
    const char *folder = file && *file != '/' ? debug_text(unit, DW_AT_comp_dir) : NULL;
    Site *site = g_new(Site, 1);
    *site = (Site){.caller = caller, .inlined_at = inlined_at, .anywhere = site};
    if (inlined_at)
        site->anywhere = intern(sites, g_strdup(caller), unit, file, line, NULL);
    if (file && line > 0) {
        site->file = words_printable(file);
        site->line = line;
        site->path = g_build_filename(folder ? folder : "", file, NULL);
    }
    char *key = g_strdup_printf("%p %d %s\n%s", (const void *)inlined_at, site->line, caller,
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

static int number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (int)number;
}

/* The outermost entry with this tag under `scope` that holds the address. Only `everywhere` does
 * it look inside other functions, where GCC puts nested ones and OpenMP's regions. */
static bool find_scope(Dwarf_Die *scope, Dwarf_Addr address, int wanted, bool everywhere,
                       Dwarf_Die *found)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool holds =
            (tag == wanted || dwarf_haschildren(&child)) && dwarf_haspc(&child, address) > 0;
        if (holds && tag == wanted) {
            *found = child;
            return true;
        }
        if ((holds || everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
            find_scope(&child, address, wanted, everywhere, found))
            return true;
    }
    return false;
}

/* The last that starts at or before the address, if it holds it. */
static Caller *caller_at(const RunModule *module, Dwarf_Addr address)
{
    guint low = 0;
    for (guint high = module->callers->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (g_array_index(module->callers, Caller, middle).low <= address)
            low = middle + 1;
        else
            high = middle;
    }
    Caller *caller = low ? &g_array_index(module->callers, Caller, low - 1) : NULL;
    return caller && address < caller->high ? caller : NULL;
}

/* Searching the debug information is slow, and most functions have several sites. */
static Caller find_caller(const RunModule *module, Dwarf_Addr call)
{
    Caller nameless = {0}, *named = caller_at(module, call), *caller = named ? named : &nameless;
    const Dwarf_Die *unit = caller->is_known ? NULL : unit_at(module->file, call, &caller->bias);
    caller->is_known = true;
    if (unit) {
        const Dwarf_Addr address = call - caller->bias;
        caller->unit = *unit;
        caller->has_unit = true;
        caller->has_scope =
            find_scope(&caller->unit, address, DW_TAG_subprogram, false, &caller->scope) ||
            find_scope(&caller->unit, address, DW_TAG_subprogram, true, &caller->scope);
    }
    return *caller;
}

static char *name_address(const RunModule *module, uint32_t return_address)
{
    g_autofree char *file = words_printable(string_basename(module->path));
    return g_strdup_printf("%s+0x%x", file, return_address);
}

/* The line table speaks of the innermost inlined function, so that is the caller to name. */
static const Site *look_up(const Sites *sites, const RunModule *module, uint32_t return_address)
{
    Caller found = module->file ? find_caller(module, return_address - 1) : (Caller){0};
    const Dwarf_Addr call = return_address - 1 - found.bias;
    Dwarf_Die *unit = &found.unit;
    Dwarf_Line *line = found.has_unit ? dwarf_getsrc_die(unit, call) : NULL;
    Dwarf_Files *files = NULL;
    int number = 0;
    char *caller =
        found.symbol ? name_of_symbol(found.symbol) : name_address(module, return_address);
    if (!line || dwarf_lineno(line, &number) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0) {
        Site *site = intern(sites, caller, NULL, NULL, 0, NULL);
        site->nameless = !found.symbol;
        return site;
    }

    const Site *outer = NULL;
    for (Dwarf_Die inner; found.has_scope &&
                          find_scope(&found.scope, call, DW_TAG_inlined_subroutine, false, &inner);
         found.scope = inner) {
        const char *name = debug_text(&inner, DW_AT_linkage_name);
        name = name ? name : debug_text(&inner, DW_AT_name);
        if (!name || !*name)
            continue;
        outer = intern(sites, caller, unit,
                       dwarf_filesrc(files, (size_t)number_of(&inner, DW_AT_call_file), NULL, NULL),
                       number_of(&inner, DW_AT_call_line), outer);
        caller = name_of_symbol(name);
    }
    return intern(sites, caller, unit, dwarf_linesrc(line, NULL, NULL), number, outer);
}

const char *sites_file(Sites *sites, RunModule *module)
{
    if (!module->session)
        open_module(sites, module);
    return dwfl_module_info(module->file, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
}

const Site *sites_resolve(Sites *sites, RunModule *module, uint32_t return_address)
{
    sites_file(sites, module);
    const Site *site = g_hash_table_lookup(module->sites, GUINT_TO_POINTER(return_address));
    if (!site) {
        site = look_up(sites, module, return_address);
        g_hash_table_insert(module->sites, GUINT_TO_POINTER(return_address),
                            (void *)(uintptr_t)site);
    }
    return site;
}

char *sites_describe(const Site *site, const RunModule *module, uint32_t return_address)
{
    if (site->file)
        return g_strdup_printf("%s:%d", string_basename(site->file), site->line);
    g_autofree char *address = name_address(module, return_address);
    return site->nameless ? g_strdup(address) : g_strdup_printf("%s (%s)", site->caller, address);
}
