#include "wrapgen/shared_settings.h"

#include "lib/basics/diagnostics.h"
#include "lib/link/search.h"
#include "runtime/layout.h"

#include <string.h>

static void add_exact_name(GString *fields, const char *short_name)
{
    g_autoptr(GString) glob = g_string_new(nullptr);
    for (; *short_name; short_name++)
        g_string_append_printf(glob, strchr("*?[\\", *short_name) ? "\\%c" : "%c", *short_name);
    fields_add(fields, "shared", glob->str);
}

static void add_rules(GString *fields, const char *key, const GString *rules)
{
    for (const char *rule = rules->str; *rule; rule += strlen(rule) + 1)
        fields_add(fields, key, rule);
}

GString *shared_settings(const char *name, const GPtrArray *short_names, const Choice *choice)
{
    g_autofree char *label = search_short_name(name);
    if (strcmp(label, "c") == 0)
        die("%s: this is the C library, which the measurement itself runs on; wrap the libraries "
            "above it",
            name);
    const Recipe *named = recipe_named(name), *recipe = recipe_for_library(label);
    GString *fields = g_string_new(nullptr);
    fields_add(fields, "name", label);
    fields_add(fields, "release", WRAP_VERSION);
    choice_describe(choice, recipe, fields);
    add_exact_name(fields, label);
    for (guint i = 0; short_names && i < short_names->len; i++)
        add_exact_name(fields, short_names->pdata[i]);
    for (guint i = 0; named && i < named->libraries->len; i++)
        fields_add(fields, "shared", named->libraries->pdata[i]);
    g_auto(Rules) rules = choice_rules(choice, recipe);
    add_rules(fields, "rule", rules.counted);
    add_rules(fields, "inner", rules.seen_inside);
    add_rules(fields, "watch", rules.watched);
    return fields;
}
