#include "wrapgen/wanted.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"

#include <stdlib.h>
#include <string.h>

Wanted wanted_start(const Request *request)
{
    return (Wanted){request, words_new(), words_new()};
}

static bool means(const char *name, const char *short_name, const char *path)
{
    if (strchr(name, '/'))
        return path && file_same(name, path);
    g_autofree char *shortened = search_short_name(name);
    const Recipe *recipe = recipe_named(name);
    return strcmp(name, short_name) == 0 || strcmp(shortened, short_name) == 0 ||
           (recipe && recipe_covers(recipe, short_name));
}

bool wanted_is_satisfied(const Wanted *wanted)
{
    for (guint i = 0; i < wanted->request->names->len; i++)
        if (!words_contain(wanted->used, wanted->request->names->pdata[i]))
            return false;
    return true;
}

const char *wanted_match(Wanted *wanted, const char *short_name, const char *path)
{
    if (!words_contain(wanted->met, short_name))
        words_add(wanted->met, short_name);
    const char *matched = nullptr;
    const GPtrArray *names = wanted->request->names;
    for (guint i = 0; i < names->len; i++)
        if (means(names->pdata[i], short_name, path)) {
            words_add(wanted->used, names->pdata[i]);
            matched = matched ? matched : names->pdata[i];
        }
    return matched;
}

static bool exists_anywhere(const char *name, Search *search)
{
    if (strchr(name, '/'))
        return g_file_test(name, G_FILE_TEST_EXISTS);
    if (recipe_named(name))
        return true;
    search_add_built_in_folders(search);
    g_autofree char *short_name = search_short_name(name);
    g_autofree char *path = search_library(search, short_name, false);
    return path;
}

/* wrap.mk learns from this folder which names any link has used. */
static void log_use(const GPtrArray *used)
{
    const char *folder = getenv("WRAPCC_USED");
    g_autofree char *linked = folder ? g_strconcat(folder, "/linked", nullptr) : nullptr;
    if (linked)
        g_file_set_contents(linked, "", 0, nullptr);
    for (guint i = 0; folder && i < used->len; i++) {
        g_autofree char *name = g_strdelimit(g_strdup(used->pdata[i]), "/", '_');
        g_autofree char *path = g_strconcat(folder, "/used-", name, nullptr);
        g_file_set_contents(path, "", 0, nullptr);
    }
}

void wanted_finish(Wanted *wanted, Search *search)
{
    const Request *request = wanted->request;
    for (guint i = 0; i < request->names->len; i++) {
        const char *name = request->names->pdata[i];
        if (words_contain(wanted->used, name) ||
            (!request->strict && exists_anywhere(name, search)))
            continue;
        g_autofree char *short_name = search_short_name(name);
        const char *nearest = words_nearest(short_name, wanted->met);
        g_autofree char *advice = nearest
                                      ? g_strdup_printf("the nearest on the line is %s", nearest)
                                      : g_strdup("add it to the line");
        if (request->strict)
            die("--wrap=%s: this link uses no such library; %s", name, advice);
        warn("WRAP=%s: no such library or recipe; %s", name, advice);
    }
    log_use(wanted->used);
    g_ptr_array_unref(wanted->used);
    g_ptr_array_unref(wanted->met);
}
