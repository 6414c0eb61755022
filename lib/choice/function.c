#include "lib/choice/function.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "runtime/common/aliases.h"
#include "runtime/common/rules.h"

#include <string.h>

Function *function_new()
{
    Function *function = g_new0(Function, 1);
    function->symbols = words_new();
    function->names = g_string_new(nullptr);
    return function;
}

void function_free(void *data)
{
    Function *function = data;
    g_ptr_array_unref(function->symbols);
    g_string_free(function->names, TRUE);
    g_free(function);
}

void function_skip(Function *function, const char *reason)
{
    if (function->verdict == VERDICT_SKIPPED)
        return;
    function->verdict = VERDICT_SKIPPED;
    function->reason = reason;
}

void function_leave_untimed(Function *function)
{
    if (function->verdict != VERDICT_WRAPPED)
        return;
    function->verdict = VERDICT_COUNTED;
    function->flags |= WRAP_FUNCTION_COUNT_ONLY;
    function->reason = "it depends on its return address";
}

static int compare_aliases(const void *left, const void *right)
{
    return alias_compare(*(const char *const *)left, *(const char *const *)right);
}

void function_judge(Function *function, const Rules *rules)
{
    if (function->symbols->len > 1)
        g_ptr_array_sort(function->symbols, compare_aliases);
    char buffer[256];
    Text c_name = text_in(buffer, sizeof buffer);
    for (guint i = 0; !c_name.size && i < function->symbols->len; i++)
        if (alias_add_c_name(&c_name, rules->bindings, function->symbols->pdata[i]))
            function->flags |= WRAP_FUNCTION_BINDING;
    g_string_append_len(function->names, c_name.data, (gssize)c_name.size);
    for (guint i = 0; i < function->symbols->len; i++) {
        const char *symbol = function->symbols->pdata[i];
        g_autofree char *plain = strchr(symbol, '@') ? symbol_without_version(symbol) : nullptr;
        symbol = plain ? plain : symbol;
        g_autofree char *demangled = symbol_demangled(symbol);
        const char *display = demangled ? demangled : symbol;
        g_string_append_len(function->names, symbol, (gssize)strlen(symbol) + 1);
        g_string_append_len(function->names, display, (gssize)strlen(display) + 1);
        const Calling calling = alias_calling(symbol);
        if (calling == CALLING_SPECIAL)
            function_skip(function, "the compiler calls it by a convention of its own");
        if (calling == CALLING_BY_RETURN_ADDRESS)
            function_leave_untimed(function);
    }
    if (!rules_include(rules->counted->str, function->names->str, true))
        function->flags |= WRAP_FUNCTION_UNCOUNTED;
    if (function->flags & WRAP_FUNCTION_UNCOUNTED &&
        !rules_include(rules->watched->str, function->names->str, false))
        function_skip(function, "excluded by the filter or the recipe");
    function->seen_inside = rules_include(rules->seen_inside->str, function->names->str, false);
}

/* Symbols at one address are one function. Returns, for each symbol, the next one there or 0. */
static guint *chain_aliases(const GArray *symbols)
{
    guint *next = g_new0(guint, symbols->len);
    g_autoptr(GHashTable) by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = symbols->len; i--;) {
        BinarySymbol *symbol = &g_array_index(symbols, BinarySymbol, i);
        if (!binary_defines_function(symbol))
            continue;
        next[i] = GPOINTER_TO_UINT(g_hash_table_lookup(by_address, &symbol->entry.st_value));
        g_hash_table_insert(by_address, &symbol->entry.st_value, GUINT_TO_POINTER(i));
    }
    return next;
}

void functions_each_exported(const char *path, const Rules *rules, FunctionVisitor *visit,
                             void *context)
{
    g_autoptr(GBytes) bytes = file_map(path);
    g_autoptr(Elf) elf = binary_open(span_of_bytes(bytes));
    g_autoptr(GArray) symbols = binary_symbols(elf, SHT_DYNSYM);
    g_autofree guint *next = chain_aliases(symbols);
    g_autofree bool *is_taken = g_new0(bool, symbols->len);
    Function *function = function_new();
    for (guint first = 1; first < symbols->len; first++) {
        const BinarySymbol *symbol = &g_array_index(symbols, BinarySymbol, first);
        if (is_taken[first] || !binary_defines_function(symbol))
            continue;
        g_ptr_array_set_size(function->symbols, 0);
        *function = (Function){.symbols = function->symbols,
                               .names = g_string_truncate(function->names, 0),
                               .value = symbol->entry.st_value,
                               .indirect = GELF_ST_TYPE(symbol->entry.st_info) == STT_GNU_IFUNC};
        for (guint i = first; i; i = next[i]) {
            const char *name = g_array_index(symbols, BinarySymbol, i).name;
            if (!words_contain(function->symbols, name))
                words_add(function->symbols, name);
            is_taken[i] = true;
        }
        function_judge(function, rules);
        visit(function, context);
    }
    function_free(function);
}

static void keep(const Function *function, void *functions)
{
    Function *copy = g_new(Function, 1);
    *copy = *function;
    copy->symbols = words_new();
    words_add_all(copy->symbols, function->symbols);
    copy->names = g_string_new_len(function->names->str, (gssize)function->names->len);
    g_ptr_array_add(functions, copy);
}

GPtrArray *functions_exported_by(const char *path, const Rules *rules)
{
    GPtrArray *functions = g_ptr_array_new_with_free_func(function_free);
    functions_each_exported(path, rules, keep, functions);
    return functions;
}

const char *function_next_symbol(const Function *function, const char *symbol)
{
    if (!symbol)
        return function->names->str;
    for (int i = 0; i < 2; i++)
        symbol += strlen(symbol) + 1;
    return *symbol ? symbol : nullptr;
}
