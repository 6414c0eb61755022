#include "wrapgen/preload.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/choice/shared.h"
#include "lib/link/needed.h"
#include "lib/link/search.h"
#include "runtime/layout.h"
#include "wrapgen/observer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME_FOLDER "lib/wrapcc/x86_64"
#define RUNTIME_FILE "libwrapcc-preload.so"
enum { LONGEST_VARIABLE = 128000 }; /* the kernel's limit is 128 KiB */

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

static void export_settings(const Request *request)
{
    g_autoptr(GString) text = g_string_new(NULL);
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
    g_autofree char *path = value && *value ? file_absolute(value) : NULL;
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

static void append_to_variable(const char *name, const char *value)
{
    const char *before = getenv(name);
    g_autofree char *joined =
        before && *before ? g_strconcat(before, ":", value, NULL) : g_strdup(value);
    setenv(name, joined, 1);
}

static void export_runtime(void)
{
    g_autofree char *folder = file_installed(RUNTIME_FOLDER);
    g_autofree char *path = g_build_filename(folder, RUNTIME_FILE, NULL);
    if (strchr(path, ':') || access(path, R_OK) != 0)
        die("%s: the loader cannot take it; install wrapcc under a path without a colon", path);
    if (strchr(path, ' ')) /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not */
        append_to_variable("LD_LIBRARY_PATH", folder);
    append_to_variable("LD_PRELOAD", strchr(path, ' ') ? RUNTIME_FILE : path);
    /* AddressSanitizer refuses to start behind any preloaded library. */
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void preload_run(const Request *request, const GPtrArray *command)
{
    check_program(command->pdata[0]);
    export_settings(request);
    export_launch(command->pdata[0]);
    export_runtime();
    if (request->verbose)
        command_show_all();
    command_become(command);
}
