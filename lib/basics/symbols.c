#include "lib/basics/symbols.h"

#include "lib/basics/words.h"

#include <demangle.h>
#include <string.h>

char *symbol_without_version(const char *symbol)
{
    return g_strndup(symbol, strcspn(symbol, "@"));
}

static bool has_capitals(const char *text)
{
    return strpbrk(text, G_CSET_A_2_Z);
}

/* Fortran compilers write names in lower case, which is what sets their markers apart. */
static char *module_procedure(const char *symbol, const char *prefix, const char *marker)
{
    const char *module = words_after(symbol, prefix);
    const char *middle = module ? strstr(module, marker) : nullptr;
    if (!middle || middle == module)
        return nullptr;
    g_autofree char *name =
        g_strdup_printf("%.*s::%s", (int)(middle - module), module, middle + strlen(marker));
    return has_capitals(name) || g_str_has_suffix(name, ":") ? nullptr : g_steal_pointer(&name);
}

char *symbol_demangled(const char *symbol)
{
    if (*symbol != '_' && !strstr(symbol, "_mp_"))
        return nullptr;
    char *name = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);
    if (!name) /* gfortran */
        name = module_procedure(symbol, "__", "_MOD_");
    if (!name) /* flang */
        name = module_procedure(symbol, "_QM", "P");
    if (!name && g_str_has_suffix(symbol, "_") && (name = module_procedure(symbol, "", "_mp_")))
        name[strlen(name) - 1] = '\0'; /* Intel */
    return name;
}

char *symbol_display_name(const char *symbol)
{
    char *name = symbol_demangled(symbol);
    return name ? name : g_strdup(symbol);
}
