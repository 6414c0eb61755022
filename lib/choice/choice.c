#include "lib/choice/choice.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/options.h"
#include "lib/basics/words.h"
#include "runtime/common/rules.h"

void choice_init(Choice *choice)
{
    *choice = (Choice){SCOPE_API, words_new(), words_new(), words_new(), g_string_new(nullptr)};
}

void choice_clear(Choice *choice)
{
    g_ptr_array_unref(choice->includes);
    g_ptr_array_unref(choice->excludes);
    g_ptr_array_unref(choice->filter_files);
    g_string_free(choice->file_rules, TRUE);
}

void choice_set_scope(Choice *choice, const char *option, const char *value)
{
    choice->scope = (Scope)options_choose(option, value, WORDS(SCOPE_NAMES));
}

void choice_add_filter_file(Choice *choice, const char *path)
{
    g_autoptr(GString) file = file_read(path, RULES_MAX_FILE_SIZE);
    g_autofree char *buffer = g_malloc(rules_capacity(file->len));
    Text rules = text_in(buffer, rules_capacity(file->len));
    RulesError error;
    if (!rules_compile((Span){file->str, file->len}, &rules, &error)) {
        if (!error.word.size)
            die("%s: %s", path, error.why);
        die("%s:%u: '%.*s' %s", path, error.line, (int)MIN(error.word.size, 80), error.word.data,
            error.why);
    }
    g_string_append_len(choice->file_rules, rules.data, (gssize)rules.size);
    g_ptr_array_add(choice->filter_files, g_path_get_basename(path));
}

bool choice_is_default(const Choice *choice)
{
    return choice->scope == SCOPE_API && !choice->includes->len && !choice->excludes->len &&
           !choice->filter_files->len;
}

static void add_rule(GString *rules, char letter, const char *pattern, const char *ending)
{
    g_string_append_printf(rules, "%c%s%s%c", letter, pattern, ending, '\0');
}

static void add_rules(GString *rules, char letter, const GPtrArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++)
        add_rule(rules, letter, patterns->pdata[i], "");
}

/* A glob matches the symbol, the display name, or that without its parameters. */
static void add_globs(GString *rules, char by_symbol, char by_name, const GPtrArray *globs)
{
    add_rules(rules, by_symbol, globs);
    add_rules(rules, by_name, globs);
    for (guint i = 0; i < globs->len; i++)
        add_rule(rules, by_name, globs->pdata[i], "(*");
}

static GString *counted_rules(const Choice *choice, const Recipe *recipe)
{
    GString *rules = g_string_new(nullptr);
    if (choice->includes->len) {
        add_rule(rules, RULE_EXCLUDE_SYMBOL, "*", "");
        add_globs(rules, RULE_INCLUDE_SYMBOL, RULE_INCLUDE, choice->includes);
    } else if (recipe && choice->scope == SCOPE_API) {
        g_string_append_len(rules, recipe->rules->str, (gssize)recipe->rules->len);
    }
    g_string_append_len(rules, choice->file_rules->str, (gssize)choice->file_rules->len);
    add_globs(rules, RULE_EXCLUDE_SYMBOL, RULE_EXCLUDE, choice->excludes);
    return rules;
}

static GString *inner_rules(const Choice *choice, const Recipe *recipe)
{
    GString *rules = g_string_new(nullptr);
    if (choice->scope == SCOPE_ALL)
        add_rule(rules, RULE_INCLUDE_SYMBOL, "*", "");
    else if (recipe)
        add_rules(rules, RULE_INCLUDE_SYMBOL, recipe->seen_inside);
    return rules;
}

Rules rules_new()
{
    return (Rules){g_string_new(nullptr), g_string_new(nullptr), g_string_new(nullptr), nullptr};
}

Rules choice_rules(const Choice *choice, const Recipe *recipe)
{
    const Rules rules = {counted_rules(choice, recipe), inner_rules(choice, recipe),
                         g_string_new(nullptr), recipe ? recipe->bindings : nullptr};
    if (recipe)
        add_rules(rules.watched, RULE_INCLUDE_SYMBOL, recipe->watched);
    return rules;
}

void rules_clear(Rules *rules)
{
    g_string_free(rules->counted, TRUE);
    g_string_free(rules->seen_inside, TRUE);
    g_string_free(rules->watched, TRUE);
}

void fields_add(GString *fields, const char *key, const char *value)
{
    g_string_append_printf(fields, "%s=%s%c", key, value, '\0');
}

static void add_each(GString *fields, const char *key, const GPtrArray *values)
{
    for (guint i = 0; i < values->len; i++)
        fields_add(fields, key, values->pdata[i]);
}

void choice_describe(const Choice *choice, const Recipe *recipe, GString *fields)
{
    fields_add(fields, "scope", WORDS(SCOPE_NAMES)[choice->scope]);
    if (recipe && choice->scope == SCOPE_API)
        fields_add(fields, "recipe", recipe->name);
    if (recipe && recipe->observer)
        fields_add(fields, "observer", recipe->observer);
    if (recipe && recipe->bindings)
        fields_add(fields, "bindings", recipe->bindings);
    g_autofree char *arguments = recipe ? words_join(recipe->arguments, " ") : nullptr;
    if (arguments && *arguments)
        fields_add(fields, "arguments", arguments);
    add_each(fields, "include", choice->includes);
    add_each(fields, "exclude", choice->excludes);
    add_each(fields, "filter", choice->filter_files);
}
