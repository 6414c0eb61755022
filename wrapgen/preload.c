#include "wrapgen/preload.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "lib/link/needed.h"
#include "lib/link/search.h"
#include "runtime/common/fields.h"
#include "runtime/common/picks.h"
#include "wrapgen/cache.h"
#include "wrapgen/observer.h"
#include "wrapgen/shared_settings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME_FILE "libwrapcc-preload.so"
constexpr int LONGEST_VARIABLE = 128000; /* the kernel's limit is 128 KiB */

static void check_program(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return; /* running it will say why */
    if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getgid()))
        die("%s: it is set-uid or set-gid, so the loader lets nothing into it; run a copy without "
            "that bit",
            name);
    if (needed_is_static_program(path))
        die("%s: it is linked statically, so it loads no library; link it again with wrapcc", name);
}

/* Says whether WRAP_ARGS names a parameter of this function or, for nullptr, of any. */
static bool is_picked_by_name(const char *symbol)
{
    g_autofree char *display = symbol ? symbol_display_name(symbol) : nullptr;
    g_autofree char *names =
        symbol ? g_strdup_printf("%s%c%s%c", symbol, '\0', display, '\0') : nullptr;
    Picks picks;
    PicksError error;
    for (const char *text = getenv("WRAP_ARGS"); text && picks_next(&text, &picks, &error);)
        if (picks_have_names(&picks) && (!names || picks_match(&picks, names)))
            return true;
    return false;
}

static bool is_covered(const GString *settings, const char *path)
{
    g_autofree char *short_name = search_short_name(path);
    Span fields = {settings->str, settings->len};
    const char *glob;
    while ((glob = fields_next(&fields, "shared")) && fnmatch(glob, short_name, 0) != 0)
        continue;
    return glob;
}

/* The libraries that the user gave by their paths, and those that the program starts with. */
static void add_parameters(GString *settings, const char *name, const char *program)
{
    g_autoptr(GPtrArray) paths = words_new();
    g_ptr_array_add(paths, strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(program));
    g_autoptr(GPtrArray) no_folders = words_new();
    g_autoptr(GPtrArray) files =
        strchr(name, '/') ? g_ptr_array_ref(paths) : needed_by(paths, no_folders);
    g_autoptr(GString) picked = g_string_new(nullptr);
    for (guint i = 0; i < files->len; i++) {
        if (files != paths && !is_covered(settings, files->pdata[i]))
            continue;
        g_autofree char *all = cache_shared_parameters(files->pdata[i]);
        g_auto(GStrv) lines = g_strsplit(all, "\n", -1);
        for (char **line = lines; *line && **line; line++) {
            g_autofree char *symbol = g_strndup(*line, strcspn(*line, " "));
            if (is_picked_by_name(symbol))
                g_string_append_printf(picked, "%s\n", *line);
        }
    }
    fields_add(settings, "parameters", picked->str);
}

static void export_settings(const Request *request, const char *program)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint i = 0; i < request->names->len; i++) {
        const char *name = request->names->pdata[i];
        g_autoptr(GPtrArray) short_names = words_new();
        if (strchr(name, '/')) {
            g_autofree char *loaded_as = needed_name_of(name);
            g_ptr_array_add(short_names, search_short_name(loaded_as));
        }
        g_autoptr(GString) fields = shared_settings(name, short_names, &request->choice);
        g_autofree char *label = search_short_name(name);
        const Recipe *recipe = recipe_for_library(label);
        if (recipe && recipe->observer)
            observer_describe_files(recipe, fields);
        if (is_picked_by_name(nullptr))
            add_parameters(fields, name, program);
        for (gsize j = 0; j < fields->len; j++)
            g_string_append_c(text, fields->str[j] ? fields->str[j] : WRAP_FIELD_END);
        g_string_append_c(text, WRAP_LIBRARY_END);
    }
    if (text->len > LONGEST_VARIABLE)
        die("the filter is too long to hand to a program (%d bytes at most); name it in "
            "WRAP_FILTER instead",
            LONGEST_VARIABLE);
    setenv(WRAP_SETTINGS_VARIABLE, text->str, 1);
}

/* Children may start in another folder. */
static void make_absolute(const char *variable)
{
    const char *value = getenv(variable);
    g_autofree char *path = value && *value ? file_absolute(value) : nullptr;
    if (path)
        setenv(variable, path, 1);
}

static void export_launch(const char *program)
{
    g_autofree char *launch = g_uuid_string_random();
    g_autofree char *folder = g_get_current_dir();
    setenv(WRAP_LAUNCH_VARIABLE, launch, 1);
    setenv(WRAP_PROGRAM_VARIABLE, program, 1);
    setenv(WRAP_FOLDER_VARIABLE, folder, 1);
    make_absolute("WRAP_FILTER");
}

static void export_runtime()
{
    g_autofree char *path = target_installed(target_of_host(), RUNTIME_FILE);
    g_autofree char *folder = g_path_get_dirname(path);
    if (strchr(path, ':') || access(path, R_OK) != 0)
        die("%s: the loader cannot take it; install wrapcc under a path without a colon", path);
    if (strchr(path, ' ')) /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not */
        command_extend_variable("LD_LIBRARY_PATH", nullptr, folder);
    command_extend_variable("LD_PRELOAD", nullptr, strchr(path, ' ') ? RUNTIME_FILE : path);
    /* AddressSanitizer refuses to start behind any preloaded library. */
    command_extend_variable("ASAN_OPTIONS", nullptr, "verify_asan_link_order=0");
}

void preload_run(const Request *request, const GPtrArray *command)
{
    check_program(command->pdata[0]);
    export_settings(request, command->pdata[0]);
    export_launch(command->pdata[0]);
    export_runtime();
    if (request->verbose)
        command_show_all();
    command_become(command);
}
