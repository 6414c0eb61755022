#include "wrapgen/function.h"

#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "runtime/common/aliases.h"
#include "runtime/common/rules.h"

#include <string.h>

Function *function_new(void)
{
    Function *function = g_new0(Function, 1);
    function->symbols = words_new();
    function->names = g_string_new(NULL);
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

static int compare_aliases(const void *left, const void *right)
{
    return alias_compare(*(const char *const *)left, *(const char *const *)right);
}

void function_judge(Function *function, const char *rules, const char *inner_rules)
{
    g_ptr_array_sort(function->symbols, compare_aliases);
    for (guint i = 0; i < function->symbols->len; i++) {
        g_autofree char *symbol = symbol_without_version(function->symbols->pdata[i]);
        g_autofree char *display = symbol_display_name(symbol);
        g_string_append_printf(function->names, "%s%c%s%c", symbol, '\0', display, '\0');
        const Calling calling = alias_calling(symbol);
        if (calling == CALLING_SPECIAL)
            function_skip(function, "the compiler calls it by a convention of its own");
        if (calling == CALLING_BY_RETURN_ADDRESS && function->verdict == VERDICT_WRAPPED) {
            function->verdict = VERDICT_COUNTED;
            function->reason = "it depends on its return address";
        }
    }
    if (!rules_include(rules, function->names->str, true))
        function_skip(function, "excluded by the filter or the recipe");
    function->seen_inside = rules_include(inner_rules, function->names->str, false);
}
