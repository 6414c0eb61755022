#include "lib/choice/recipe.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "runtime/common/picks.h"
#include "runtime/common/rules.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".recipe"

void recipe_free(Recipe *recipe)
{
    g_free(recipe->name);
    g_free(recipe->path);
    g_free(recipe->about);
    g_ptr_array_unref(recipe->libraries);
    g_string_free(recipe->rules, TRUE);
    g_ptr_array_unref(recipe->seen_inside);
    g_ptr_array_unref(recipe->watched);
    g_ptr_array_unref(recipe->arguments);
    g_free(recipe->observer);
    g_free(recipe->bindings);
    g_free(recipe);
}

/* Returns false for an unknown keyword. */
static bool take_line(Recipe *recipe, const char *keyword, const GPtrArray *words)
{
    const bool internal = strcmp(keyword, "internal") == 0;
    const int text = words_index(WORDS("about", "observer", "bindings"), keyword);
    if (internal || strcmp(keyword, "public") == 0) {
        for (guint i = 0; i < words->len; i++)
            g_string_append_printf(recipe->rules, "%c%s%c",
                                   internal ? RULE_EXCLUDE_SYMBOL : RULE_INCLUDE_SYMBOL,
                                   (const char *)words->pdata[i], '\0');
    } else if (strcmp(keyword, "libraries") == 0) {
        words_add_all(recipe->libraries, words);
    } else if (strcmp(keyword, "see") == 0) {
        words_add_all(recipe->seen_inside, words);
    } else if (strcmp(keyword, "watch") == 0) {
        words_add_all(recipe->watched, words);
    } else if (strcmp(keyword, "arguments") == 0) {
        words_add_all(recipe->arguments, words);
    } else if (text >= 0) {
        char **const places[] = {&recipe->about, &recipe->observer, &recipe->bindings};
        g_free(*places[text]);
        *places[text] = words_join(words, " ");
    } else {
        return false;
    }
    return true;
}

Recipe *recipe_parse(const char *text, size_t size, char **error)
{
    if (strlen(text) != size) {
        *error = g_strdup("1: the file is binary or UTF-16; save it as UTF-8 text");
        return nullptr;
    }
    Recipe *recipe = g_new(Recipe, 1);
    *recipe = (Recipe){nullptr,     nullptr,     g_strdup(""), words_new(), g_string_new(nullptr),
                       words_new(), words_new(), words_new(),  nullptr,     nullptr};
    const char *after_mark = words_after(text, "\xef\xbb\xbf");
    g_auto(GStrv) lines =
        g_regex_split_simple("\r\n|\r|\n", after_mark ? after_mark : text, G_REGEX_RAW, 0);
    for (unsigned i = 0; lines[i]; i++) {
        lines[i][strcspn(lines[i], "#")] = '\0';
        g_autoptr(GPtrArray) words = words_new();
        words_add_split(words, lines[i], " \t");
        if (!words->len)
            continue;
        g_autofree char *keyword = g_strdup(words->pdata[0]);
        g_ptr_array_remove_index(words, 0);
        g_autofree char *rest = words_join(words, " ");
        const PicksError bad = picks_check(strcmp(keyword, "arguments") == 0 ? rest : "");
        if (bad.why || !take_line(recipe, keyword, words)) {
            *error = bad.why
                         ? g_strdup_printf("%u: '%.*s' %s", i + 1, (int)MIN(bad.word.size, 80),
                                           bad.word.data, bad.why)
                         : g_strdup_printf("%u: '%.80s' is no keyword; start each line with about, "
                                           "libraries, internal, public, see, arguments, bindings, "
                                           "observer or watch",
                                           i + 1, keyword);
            recipe_free(recipe);
            return nullptr;
        }
    }
    return recipe;
}

static const Recipe *find(const GPtrArray *recipes, const char *name)
{
    for (guint i = 0; i < recipes->len; i++)
        if (strcmp(((const Recipe *)recipes->pdata[i])->name, name) == 0)
            return recipes->pdata[i];
    return nullptr;
}

static void read_folder(GPtrArray *recipes, const char *folder)
{
    g_autoptr(GPtrArray) files = folder_list(folder);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (file[0] == '.' || !g_str_has_suffix(file, SUFFIX))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));
        if (find(recipes, name))
            continue;
        char *path = g_build_filename(folder, file, nullptr), *error = nullptr;
        g_autoptr(GString) text = file_read(path, RULES_MAX_FILE_SIZE);
        Recipe *recipe = recipe_parse(text->str, text->len, &error);
        if (!recipe)
            die("%s:%s", path, error);
        if (!recipe->libraries->len)
            words_add(recipe->libraries, name);
        recipe->name = g_steal_pointer(&name);
        recipe->path = path;
        g_ptr_array_add(recipes, recipe);
    }
}

const GPtrArray *recipes_all()
{
    static GPtrArray *recipes;
    if (recipes)
        return recipes;
    recipes = g_ptr_array_new();
    g_autoptr(GPtrArray) folders = words_new();
    const char *extra = getenv("WRAP_RECIPES");
    words_add_split(folders, extra ? extra : "", ":");
    g_ptr_array_add(folders, file_installed("share/wrapcc/recipes"));
    for (guint i = 0; i < folders->len; i++)
        read_folder(recipes, folders->pdata[i]);
    return recipes;
}

const Recipe *recipe_named(const char *name)
{
    return find(recipes_all(), name);
}

bool recipe_covers(const Recipe *recipe, const char *short_name)
{
    for (guint i = 0; i < recipe->libraries->len; i++)
        if (fnmatch(recipe->libraries->pdata[i], short_name, 0) == 0)
            return true;
    return false;
}

const Recipe *recipe_for_library(const char *short_name)
{
    const Recipe *recipe = recipe_named(short_name);
    const GPtrArray *recipes = recipes_all();
    for (guint i = 0; !recipe && i < recipes->len; i++)
        if (recipe_covers(recipes->pdata[i], short_name))
            recipe = recipes->pdata[i];
    return recipe;
}
