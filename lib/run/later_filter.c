/* A process that started with no filter has not demangled the names in its shared libraries, nor
 * its own, and cannot safely call malloc for that in the middle of a call. So each rule by display
 * name is followed by the symbols that it stands for. */
#include "lib/run/later_filter.h"

#include "lib/basics/binary.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/choice/choice.h"
#include "lib/run/read.h"
#include "runtime/common/rules.h"

#include <inttypes.h>
#include <string.h>

static void add_names(GHashTable *names, Sites *sites, const GPtrArray *modules, uint32_t table)
{
    for (guint i = 0; i < modules->len; i++) {
        const char *path = sites_file(sites, modules->pdata[i]);
        if (!path)
            continue;
        g_autoptr(GBytes) bytes = file_map(path);
        g_autoptr(Elf) elf = binary_open(span_of_bytes(bytes));
        g_autoptr(GArray) symbols = binary_symbols(elf, table);
        for (guint j = 0; j < symbols->len; j++) {
            const BinarySymbol *symbol = &g_array_index(symbols, BinarySymbol, j);
            if (!binary_defines_function(symbol) || !g_str_has_prefix(symbol->name, "_Z"))
                continue;
            char *stem = g_strndup(
                symbol->name, strspn(symbol->name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$"));
            g_hash_table_replace(names, stem, symbol_display_name(stem));
        }
    }
}

/* The display name of each C++ symbol that the run's processes may know by that alone. */
static GHashTable *list_mangled(Folder *folder)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Run) run = run_read(folder, &(ReadOptions){.rank = ANY, .thread = ANY});
    for (guint i = 0; i < run->known_libraries->len; i++) {
        const Library *library = run->known_libraries->pdata[i];
        if (library->own)
            add_names(names, run->sites, sites_modules(run->sites), SHT_SYMTAB);
        else if (library_is_shared(library))
            add_names(names, run->sites, library->homes, SHT_DYNSYM);
    }
    return names;
}

static void add_symbols(GString *text, const char *pattern, GHashTable *names)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *symbol, *display; g_hash_table_iter_next(&each, &symbol, &display);)
        if (rules_match(pattern, display) && !rules_match(pattern, symbol))
            g_string_append_printf(text, " %s", (const char *)symbol);
}

GString *later_filter_make(Folder *folder, const char *path, uint64_t number)
{
    g_auto(Choice) choice;
    choice_init(&choice);
    choice_add_filter_file(&choice, path);
    g_autoptr(GHashTable) names = list_mangled(folder);
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "# %" PRIu64 "\nSCOREP_REGION_NAMES_BEGIN", number);
    for (const char *rule = choice.file_rules->str; *rule; rule += strlen(rule) + 1) {
        if (*rule == RULE_INCLUDE_FILE || *rule == RULE_EXCLUDE_FILE)
            continue;
        g_string_append_printf(text, "\n%s %s %s", rules_includes(*rule) ? "INCLUDE" : "EXCLUDE",
                               rules_by_symbol(*rule) ? "MANGLED" : "DEMANGLED", rule + 1);
        if (!rules_by_symbol(*rule))
            add_symbols(g_string_append(text, " MANGLED"), rule + 1, names);
    }
    if (text->len >= RULES_MAX_FILE_SIZE)
        die("%s: the symbols that it matches take over %d MiB; use MANGLED patterns", path,
            RULES_MAX_FILE_SIZE >> 20);
    return text;
}
