/* wrapgen scan: a library's functions, with what wrapping does to each, and what it calls. */
#include "wrapgen/commands.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/table.h"
#include "lib/basics/words.h"
#include "lib/link/needed.h"
#include "lib/link/search.h"
#include "wrapgen/notes.h"
#include "wrapgen/scan.h"
#include "wrapgen/signatures.h"
#include "wrapgen/target.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const verdicts[] = {"wrapped", "counted", "skipped"};

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

static json_t *describe_function(const Function *function, const Signature *signature)
{
    const char *symbol = function->names->str, *name = next_string(symbol);
    json_t *aliases = json_array();
    for (const char *alias = next_string(name); alias < symbol + function->names->len;
         alias = next_string(next_string(alias)))
        json_array_append_new(aliases, json_text(alias));
    json_t *row = json_pack("{sosososssoso}", "symbol", json_text(symbol), "name", json_text(name),
                            "aliases", aliases, "status", verdicts[function->verdict], "reason",
                            json_text(function->reason), "signature",
                            json_text(signature ? signature->text : NULL));
    json_object_set_new(row, "file", json_text(signature ? signature->file : NULL));
    json_object_set_new(row, "line",
                        signature && signature->line ? json_integer(signature->line) : json_null());
    return row;
}

static uint64_t size_of(const Object *object, const Function *function)
{
    uint64_t size = 0;
    for (guint i = 0; i < object->symbols->len; i++) {
        const Symbol *symbol = object_symbol(object, i);
        if (symbol->section == function->section && symbol->entry.st_value == function->value)
            size = MAX(size, symbol->entry.st_size);
    }
    return size;
}

/* The global symbols that the function's own code calls directly, in the order of first use. */
static json_t *callees_of(const Object *object, const Function *function)
{
    g_autoptr(GPtrArray) callees = words_new();
    size_t count = 0;
    const Elf64_Rela *relocations = object_relocations(object, function->section, &count);
    const Span code = object_code(object, function->section);
    const uint64_t size = size_of(object, function);
    for (size_t i = 0; i < count; i++) {
        const Symbol *symbol = object_symbol(object, ELF64_R_SYM(relocations[i].r_info));
        if (relocations[i].r_offset - function->value < size &&
            symbol_binding(symbol) != STB_LOCAL &&
            TARGET->classify(&relocations[i], code).use == USE_CALL &&
            !words_contain(callees, symbol->name))
            words_add(callees, symbol->name);
    }
    return json_words(callees);
}

static bool has_debug_information(const Scan *scan)
{
    for (guint i = 0; i < scan->member_count; i++)
        if (scan->members[i].object && object_find_section(scan->members[i].object, ".debug_info"))
            return true;
    return false;
}

static json_t *list_archive(const char *path, const Choice *choice, const Recipe *recipe)
{
    g_autoptr(Archive) archive = archive_read(path);
    g_autoptr(GPtrArray) notes = notes_of_archive(archive);
    if (notes->len)
        die("%s: it is wrapped already; see `wrapgen check`, or scan the original", path);
    g_autoptr(Scan) scan = scan_archive(archive, choice, recipe);
    g_autoptr(GHashTable) signatures = has_debug_information(scan) ? signatures_read(path) : NULL;
    json_t *rows = json_array();
    for (guint i = 0; i < scan->functions->len; i++) {
        const Function *function = scan->functions->pdata[i];
        json_t *row = describe_function(
            function, signatures ? signatures_find(signatures, function->symbols, 0) : NULL);
        json_object_set_new(row, "member",
                            json_text(archive_member(archive, function->member)->name));
        json_object_set_new(row, "calls",
                            callees_of(scan->members[function->member].object, function));
        json_array_append_new(rows, row);
    }
    g_autofree char *trouble = scan_describe_trouble(scan);
    if (trouble)
        warn("%s: %s", path, trouble);
    return rows;
}

/* Symbols at one address are one function. */
static void add_exports(Elf *elf, Elf_Scn *table, size_t strings, GPtrArray *functions)
{
    g_autoptr(GHashTable) by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, &symbol); i++) {
        const unsigned type = GELF_ST_TYPE(symbol.st_info);
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
            (type != STT_FUNC && type != STT_GNU_IFUNC))
            continue;
        Function *function = g_hash_table_lookup(by_address, &symbol.st_value);
        if (!function) {
            function = function_new();
            function->value = symbol.st_value;
            function->indirect = type == STT_GNU_IFUNC;
            g_ptr_array_add(functions, function);
            g_hash_table_insert(by_address, &function->value, function);
        }
        if (!words_contain(function->symbols, name))
            words_add(function->symbols, name);
    }
}

static int compare_functions(const void *left, const void *right)
{
    return strcmp((*(const Function *const *)left)->names->str,
                  (*(const Function *const *)right)->names->str);
}

static json_t *list_shared(const char *path, const Choice *choice, const Recipe *recipe)
{
    g_autoptr(GBytes) bytes = file_map(path);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(function_free);
    Elf *elf = needed_open_elf(bytes);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
            add_exports(elf, section, header.sh_link, functions);
    elf_end(elf);
    if (!functions->len)
        die("%s: it exports no function, or is damaged", path);
    g_auto(Rules) rules = choice_rules(choice, recipe);
    for (guint i = 0; i < functions->len; i++)
        function_judge(functions->pdata[i], &rules);
    g_ptr_array_sort(functions, compare_functions);
    g_autoptr(GHashTable) signatures = signatures_read(path);
    json_t *rows = json_array();
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        /* An IFUNC's address is its resolver's. */
        json_array_append_new(
            rows, describe_function(function, function->indirect
                                                  ? NULL
                                                  : signatures_find(signatures, function->symbols,
                                                                    function->value)));
    }
    return rows;
}

static const char *text_at(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static char *join_callees(const json_t *row)
{
    g_autoptr(GPtrArray) names = words_new();
    const json_t *callees = json_object_get(row, "calls");
    for (size_t i = 0; i < json_array_size(callees); i++)
        g_ptr_array_add(names, symbol_display_name(json_string_value(json_array_get(callees, i))));
    return names->len ? words_join(names, ", ") : NULL;
}

static void print_table(const json_t *rows)
{
    static const Column columns[] = {
        {.title = "function", .elastic = true},
        {.title = "member", .elastic = true, .drop_rank = 3},
        {.title = "status"},
        {.title = "reason", .elastic = true},
        {.title = "source", .elastic = true, .drop_rank = 2},
        {.title = "signature", .elastic = true, .drop_rank = 1},
        {.title = "calls", .elastic = true, .drop_rank = 4},
    };
    const Terminal terminal = terminal_detect();
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    size_t counts[G_N_ELEMENTS(verdicts)] = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (const char *const *key = WORDS("name", "member", "status", "reason"); *key; key++)
            table_add(table, STYLE_PLAIN, g_strdup(text_at(row, *key)));
        const char *file = text_at(row, "file");
        table_add(table, STYLE_DIM,
                  file ? g_strdup_printf("%s:%d", string_basename(file),
                                         (int)json_integer_value(json_object_get(row, "line")))
                       : NULL);
        table_add(table, STYLE_PLAIN, g_strdup(text_at(row, "signature")));
        table_add(table, STYLE_DIM, join_callees(row));
        for (size_t j = 0; j < G_N_ELEMENTS(verdicts); j++)
            counts[j] += strcmp(text_at(row, "status"), verdicts[j]) == 0;
    }
    table_print(table, &terminal);
    printf("\n%zu wrapped, %zu counted only, %zu skipped\n", counts[VERDICT_WRAPPED],
           counts[VERDICT_COUNTED], counts[VERDICT_SKIPPED]);
}

int command_scan(const char *path, const Choice *choice, Format format)
{
    g_autofree char *name = search_short_name(path);
    json_t *rows = (search_kind_of(path) == FILE_SHARED ? list_shared : list_archive)(
        path, choice, recipe_for_library(name));
    if (format == FORMAT_JSON) {
        print_json(
            json_pack("{sisoso}", "schema", 1, "library", json_text(name), "functions", rows));
    } else if (format == FORMAT_CSV) {
        print_csv(rows, WORDS("symbol", "name", "member", "status", "reason", "file", "line",
                              "signature"));
    } else {
        print_table(rows);
        json_decref(rows);
    }
    return EXIT_SUCCESS;
}
