#include "lib/link/request.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"

#include <stdlib.h>
#include <string.h>

bool request_is_option(const char *word)
{
    const char *rest = words_after(word, "--wrap");
    return rest && (!*rest || *rest == '=' || *rest == '-');
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

static bool is_on(const char *name)
{
    return variable(name) && strcmp(variable(name), "0") != 0;
}

/* Commas or spaces separate names, but the path of a file that exists may hold either. */
static void add_names(Request *request, const char *list)
{
    g_auto(GStrv) parts = g_strsplit(list, ",", -1);
    if (strchr(list, '/') && g_file_test(list, G_FILE_TEST_IS_REGULAR)) {
        words_add(request->names, list);
        return;
    }
    for (char **part = parts; *part; part++)
        if (strchr(*part, '/') && g_file_test(*part, G_FILE_TEST_IS_REGULAR))
            words_add(request->names, *part);
        else
            words_add_split(request->names, *part, " \t\r\n");
}

/* Returns the value if `word` is `option=value`. */
static const char *value_of(const char *word, const char *option)
{
    const char *rest = words_after(word, option);
    if (rest && (!*rest || strcmp(rest, "=") == 0))
        die_of_usage("%s: needs a value; write %s=VALUE", word, option);
    return rest && *rest == '=' ? rest + 1 : nullptr;
}

static void take_option(Request *request, const char *word)
{
    const char *value = nullptr;
    if ((value = value_of(word, "--wrap")))
        add_names(request, value);
    else if ((value = value_of(word, "--wrap-scope")))
        choice_set_scope(&request->choice, "--wrap-scope", value);
    else if ((value = value_of(word, "--wrap-include")))
        words_add(request->choice.includes, value);
    else if ((value = value_of(word, "--wrap-exclude")))
        words_add(request->choice.excludes, value);
    else if ((value = value_of(word, "--wrap-filter")))
        words_add(request->filter_paths, value);
    else if (strcmp(word, "--wrap-verbose") == 0)
        request->verbose = true;
    else if (strcmp(word, "--wrap-source") == 0)
        request->source = true;
    else
        die_of_usage("%s: no such option; see --help", word);
}

void request_parse(Request *request, const GPtrArray *options)
{
    *request = (Request){.names = words_new(), .filter_paths = words_new()};
    choice_init(&request->choice);
    if (variable("WRAP_SCOPE"))
        choice_set_scope(&request->choice, "WRAP_SCOPE", variable("WRAP_SCOPE"));
    request->verbose = is_on("WRAP_VERBOSE");
    request->source = is_on("WRAP_SOURCE");
    for (guint i = 0; i < options->len; i++)
        take_option(request, options->pdata[i]);
    request->strict = request->names->len;
    if (!request->strict && variable("WRAP"))
        add_names(request, variable("WRAP"));
    if (!request->filter_paths->len && variable("WRAP_LINK_FILTER"))
        words_add(request->filter_paths, variable("WRAP_LINK_FILTER"));
}

void request_read_filters(Request *request)
{
    for (guint i = 0; i < request->filter_paths->len; i++)
        choice_add_filter_file(&request->choice, request->filter_paths->pdata[i]);
}

void request_clear(Request *request)
{
    g_ptr_array_unref(request->names);
    g_ptr_array_unref(request->filter_paths);
    choice_clear(&request->choice);
}
