/* wrapgen scan: a library's functions, with what wrapping does to each, and what it calls. */
#include "wrapgen/commands.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/formats.h"
#include "lib/basics/symbols.h"
#include "lib/basics/table.h"
#include "lib/basics/words.h"
#include "lib/link/search.h"
#include "wrapgen/callees.h"
#include "wrapgen/notes.h"
#include "wrapgen/scan.h"
#include "wrapgen/signatures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const verdicts[] = {"wrapped", "counted", "skipped"};

/* Each name for WRAP_ARGS, with the numbered argument that it stands for. */
static json_t *describe_parameters(const char *text)
{
    json_t *parameters = json_object();
    g_auto(GStrv) words = g_strsplit_set(text, " =", -1);
    for (char **word = words; word[0] && word[1]; word += 2)
        json_object_set_new(parameters, word[0], json_text(word[1]));
    return parameters;
}

/* `signatures` may be nullptr. */
static json_t *describe_function(const Function *function, GHashTable *signatures, Callees *callees)
{
    const Signature *signature = signatures ? signatures_find(signatures, function) : nullptr;
    const char *symbol = function->names->str;
    json_t *aliases = json_array();
    for (const char *alias = symbol; (alias = function_next_symbol(function, alias));)
        json_array_append_new(aliases, json_text(alias));
    g_autoptr(GPtrArray) calls = callees_of(callees, function);
    json_t *row =
        json_pack("{sosososssososo}", "symbol", json_text(symbol), "name",
                  json_text(symbol + strlen(symbol) + 1), "aliases", aliases, "status",
                  verdicts[function->verdict], "reason", json_text(function->reason), "calls",
                  json_words(calls), "signature", json_text(signature ? signature->text : nullptr));
    json_object_set_new(row, "parameters",
                        signature ? describe_parameters(signature->parameters) : json_null());
    json_object_set_new(row, "file", json_text(signature ? signature->file : nullptr));
    json_object_set_new(row, "line",
                        signature && signature->line ? json_integer(signature->line) : json_null());
    return row;
}

static json_t *list_archive(const char *path, const Choice *choice, const Recipe *recipe)
{
    g_autoptr(Archive) archive = archive_read(path);
    g_autoptr(GPtrArray) notes = notes_of_archive(archive);
    if (notes->len)
        die("%s: it is wrapped already; see `wrapgen check`, or scan the original", path);
    g_autoptr(Scan) scan = scan_archive(archive, choice, recipe);
    g_autoptr(GHashTable) signatures =
        scan_has_debug_information(scan) ? signatures_read(path) : nullptr;
    json_t *rows = json_array();
    g_autoptr(Callees) callees = nullptr;
    Function *const *functions = (Function *const *)scan->functions->pdata;
    for (guint i = 0; i < scan->functions->len; i++) {
        if (!i || functions[i]->member != functions[i - 1]->member) {
            g_clear_pointer(&callees, callees_free);
            callees = callees_in_object(scan->members[functions[i]->member].object);
        }
        json_t *row = describe_function(functions[i], signatures, callees);
        json_object_set_new(row, "member",
                            json_text(archive_member(archive, functions[i]->member)->name));
        json_array_append_new(rows, row);
    }
    g_autofree char *trouble = scan_describe_trouble(scan);
    if (trouble)
        warn("%s: %s", path, trouble);
    return rows;
}

static int compare_functions(const void *left, const void *right)
{
    return strcmp((*(const Function *const *)left)->names->str,
                  (*(const Function *const *)right)->names->str);
}

static json_t *list_shared(const char *path, const Choice *choice, const Recipe *recipe)
{
    g_auto(Rules) rules = choice_rules(choice, recipe);
    g_autoptr(GPtrArray) functions = functions_exported_by(path, &rules);
    if (!functions->len)
        die("%s: it exports no function, or is damaged", path);
    g_ptr_array_sort(functions, compare_functions);
    g_autoptr(GHashTable) signatures = signatures_read(path);
    g_autoptr(Callees) callees = callees_in_shared_library(path);
    json_t *rows = json_array();
    for (guint i = 0; i < functions->len; i++)
        json_array_append_new(rows, describe_function(functions->pdata[i], signatures, callees));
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
    return names->len ? words_join(names, ", ") : nullptr;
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
    size_t counts[G_N_ELEMENTS(verdicts)] = {};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (const char *const *key = WORDS("name", "member", "status", "reason"); *key; key++)
            table_add(table, STYLE_PLAIN, g_strdup(text_at(row, *key)));
        const char *file = text_at(row, "file");
        table_add(table, STYLE_DIM,
                  file ? g_strdup_printf("%s:%d", string_basename(file),
                                         (int)json_integer_value(json_object_get(row, "line")))
                       : nullptr);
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
