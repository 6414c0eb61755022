#include "lib/run/usage.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "lib/choice/function.h"
#include "runtime/common/fields.h"

#include <string.h>

typedef struct {
    const Run *run;
    GPtrArray *libraries;
    GHashTable *imported; /* the symbols that the program's modules need from shared libraries */
    bool imports_are_known;
} Survey;

static void used_function_free(void *data)
{
    UsedFunction *function = data;
    if (function->name != function->symbol)
        g_free(function->name);
    g_free(function->symbol);
    g_free(function);
}

static void used_library_free(void *data)
{
    UsedLibrary *library = data;
    g_free(library->name);
    g_hash_table_unref(library->functions);
    g_free(library);
}

static UsedLibrary *library_named(const Survey *survey, const char *name)
{
    g_autofree char *printable = words_printable(name);
    for (guint i = 0; i < survey->libraries->len; i++)
        if (strcmp(((UsedLibrary *)survey->libraries->pdata[i])->name, printable) == 0)
            return survey->libraries->pdata[i];
    UsedLibrary *library = g_new(UsedLibrary, 1);
    *library =
        (UsedLibrary){g_steal_pointer(&printable),
                      false,
                      g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, used_function_free),
                      {}};
    g_ptr_array_add(survey->libraries, library);
    return library;
}

static UsedFunction *function_named(const UsedLibrary *library, const char *symbol)
{
    g_autofree char *printable = words_printable(symbol);
    UsedFunction *function = g_hash_table_lookup(library->functions, printable);
    if (!function) {
        g_autofree char *name = symbol_demangled(symbol);
        function = g_new(UsedFunction, 1);
        *function =
            (UsedFunction){.name = name ? words_printable(name) : printable, .usage = USAGE_UNUSED};
        function->symbol = g_steal_pointer(&printable);
        g_hash_table_insert(library->functions, function->symbol, function);
    }
    return function;
}

static void judge(UsedFunction *function, const char *alias, GHashTable *references, bool known)
{
    if (g_hash_table_contains(references, alias))
        function->usage = USAGE_REFERENCED;
    else if (!known && function->usage == USAGE_UNUSED)
        function->usage = USAGE_UNCALLED;
}

static void add_archive(const Survey *survey, Span fields, GHashTable *references, bool known)
{
    const char *name = fields_get(fields, "name");
    UsedLibrary *library = name ? library_named(survey, name) : nullptr;
    UsedFunction *function = nullptr;
    for (const char *field; library && (field = fields_take(&fields));) {
        const char *symbol = words_after(field, "function="),
                   *alias = symbol ? symbol : words_after(field, "alias=");
        function = symbol ? function_named(library, symbol) : function;
        if (function && alias)
            judge(function, alias, references, known);
        library->is_known = true;
    }
}

/* Each wrapped archive has left a note in the module, and so has a link by wrapcc. */
static void add_archives(const Survey *survey, Span file)
{
    g_autoptr(GPtrArray) notes = binary_notes(nullptr, file, WRAP_NOTE_INTERFACE);
    g_autoptr(GHashTable) references = g_hash_table_new(g_str_hash, g_str_equal);
    bool known = false;
    for (guint i = 0; i < notes->len; i++) {
        Span fields = span_of_bytes(notes->pdata[i]);
        known |= fields_get(fields, "references") != nullptr;
        for (const char *symbol; (symbol = fields_next(&fields, "reference"));)
            g_hash_table_add(references, (void *)(uintptr_t)symbol);
    }
    for (guint i = 0; i < notes->len; i++)
        add_archive(survey, span_of_bytes(notes->pdata[i]), references, known);
}

/* Any module but a measured shared library counts as the program's. */
static void read_module(Survey *survey, RunModule *module)
{
    for (guint i = 0; i < survey->run->known_libraries->len; i++) {
        const Library *library = survey->run->known_libraries->pdata[i];
        if (library_is_shared(library) && g_ptr_array_find(library->homes, module, nullptr))
            return;
    }
    const char *path = sites_file(survey->run->sites, module);
    survey->imports_are_known &= path != nullptr;
    if (!path)
        return;
    g_autoptr(GBytes) bytes = file_map(path);
    g_autoptr(Elf) elf = binary_open(span_of_bytes(bytes));
    g_autoptr(GArray) symbols = binary_symbols(elf, SHT_DYNSYM);
    for (guint i = 0; i < symbols->len; i++)
        if (g_array_index(symbols, BinarySymbol, i).entry.st_shndx == SHN_UNDEF)
            g_hash_table_add(survey->imported,
                             g_strdup(g_array_index(symbols, BinarySymbol, i).name));
    add_archives(survey, span_of_bytes(bytes));
}

typedef struct {
    const Survey *survey;
    const UsedLibrary *library;
} Exporter;

static void add_exported(const Function *function, void *context)
{
    const Exporter *exporter = context;
    const Survey *survey = exporter->survey;
    UsedFunction *row = function_is_counted(function)
                            ? function_named(exporter->library, function->names->str)
                            : nullptr;
    for (const char *alias = nullptr; row && (alias = function_next_symbol(function, alias));)
        judge(row, alias, survey->imported, survey->imports_are_known);
}

static void add_shared(const Survey *survey, const Library *library, UsedLibrary *used)
{
    g_auto(Rules) rules = rules_new();
    Span fields = span_of_bytes(library->fields);
    rules.bindings = fields_get(fields, "bindings");
    for (const char *rule; (rule = fields_next(&fields, "rule"));)
        g_string_append_len(rules.counted, rule, (gssize)strlen(rule) + 1);
    for (guint i = 0; i < library->homes->len; i++) {
        const char *path = sites_file(survey->run->sites, library->homes->pdata[i]);
        used->is_known = path && (!i || used->is_known);
        if (path)
            functions_each_exported(path, &rules, add_exported, &(Exporter){survey, used});
    }
}

static int compare_libraries(const void *left, const void *right)
{
    return strcmp((*(UsedLibrary *const *)left)->name, (*(UsedLibrary *const *)right)->name);
}

GPtrArray *usage_gather(const Run *run)
{
    g_autoptr(GHashTable) imported =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    Survey survey = {run, g_ptr_array_new_with_free_func(used_library_free), imported, true};
    const GPtrArray *modules = sites_modules(run->sites);
    for (guint i = 0; i < modules->len; i++)
        read_module(&survey, modules->pdata[i]);
    for (guint i = 0; i < run->known_libraries->len; i++) {
        const Library *library = run->known_libraries->pdata[i];
        if (library_is_shared(library))
            add_shared(&survey, library, library_named(&survey, library->name));
    }
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        if (function->flags & WRAP_FUNCTION_REGION || !function->figures.calls)
            continue;
        UsedFunction *used =
            function_named(library_named(&survey, function->library->name), function->symbol);
        used->usage = USAGE_CALLED;
        used->calls = function->figures.calls;
    }
    for (guint i = 0; i < survey.libraries->len; i++) {
        UsedLibrary *library = survey.libraries->pdata[i];
        GHashTableIter all;
        g_hash_table_iter_init(&all, library->functions);
        for (void *function; g_hash_table_iter_next(&all, nullptr, &function);)
            library->counts[((const UsedFunction *)function)->usage]++;
    }
    g_ptr_array_sort(survey.libraries, compare_libraries);
    return survey.libraries;
}
