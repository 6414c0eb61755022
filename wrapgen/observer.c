#include "wrapgen/observer.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/choice/choice.h"
#include "lib/link/needed.h"
#include "lib/link/search.h"
#include "wrapgen/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOURCE_FOLDER "share/wrapcc/runtime/observers/mpi"
#define ADVICE "set WRAP_MPICC to the C compiler wrapper of this MPI"

static bool is_compiled_here(const Recipe *recipe)
{
    return strcmp(recipe->observer, "mpi") == 0;
}

static void add_wrapper(GPtrArray *wrappers, const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    g_autofree char *target = path ? realpath(path, nullptr) : nullptr;
    for (guint i = 0; path && i < wrappers->len; i++)
        if (file_same(wrappers->pdata[i], path))
            return;
    if (target && !g_str_has_prefix(string_basename(target), "wrap"))
        g_ptr_array_add(wrappers, file_absolute(path));
}

/* The likeliest first. `library` is a path, or nullptr. */
static GPtrArray *find_wrappers(const char *library)
{
    GPtrArray *wrappers = words_new();
    const char *chosen = getenv("WRAP_MPICC");
    if (chosen && *chosen) {
        add_wrapper(wrappers, chosen);
        if (!wrappers->len)
            die("WRAP_MPICC=%s: no such program; name an MPI's C compiler wrapper", chosen);
        return wrappers;
    }
    g_autofree char *folder = library ? g_path_get_dirname(library) : nullptr;
    g_autofree char *beside =
        folder ? g_build_filename(folder, "..", "bin", "mpicc", nullptr) : nullptr;
    if (beside)
        add_wrapper(wrappers, beside);
    for (const char *const *name = WORDS("mpicc", "mpicc.openmpi", "mpicc.mpich"); *name; name++)
        add_wrapper(wrappers, *name);
    if (getenv("CRAYPE_VERSION"))
        add_wrapper(wrappers, "cc");
    return wrappers;
}

/* This may be deep in a wrapped link, and must not be wrapped itself. */
static bool run_wrapper(const char *wrapper, const char *const *arguments, const char *log)
{
    g_autoptr(GPtrArray) command = words_new();
    words_add_split(
        command,
        "env -u WRAP -u WRAPCC_LINK_OPTIONS -u WRAPCC_LINK_RECEIPT -u WRAPCC_LINK_LINKER "
        "-u COMPILER_PATH -u GCC_EXEC_PREFIX -u COLLECT_GCC_OPTIONS -u MPICH_RECURSION_CHECK",
        " ");
    words_add(command, wrapper);
    for (; *arguments; arguments++)
        words_add(command, *arguments);
    return command_wait(command_start(command, log)) == 0;
}

/* Returns the cache's entry, with observer.o and observer.so in it; or nullptr. */
static char *compile_with(const Target *target, const char *wrapper)
{
    g_autofree char *folder = file_installed(SOURCE_FOLDER);
    g_autofree char *source = g_build_filename(folder, "observer.c", nullptr);
    g_autoptr(GString) key = g_string_new(wrapper);
    cache_add_shared_identity(g_string_append(key, target->name), wrapper);
    g_autoptr(GPtrArray) files = folder_list(folder);
    words_add_split(files, "../../observer.h ../../layout.h", " ");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], nullptr);
        cache_add_shared_identity(key, path);
    }
    int lock = -1;
    g_autofree char *entry = cache_lock_entry(key, &lock);
    g_autofree char *object = g_build_filename(entry, "observer.o", nullptr);
    g_autofree char *library = g_build_filename(entry, "observer.so", nullptr);
    g_autofree char *draft = g_strdup_printf("%s.%s.%d", library, g_get_host_name(), getpid());
    g_autofree char *object_draft = g_strconcat(draft, ".o", nullptr);
    g_autofree char *log = g_build_filename(entry, "log", nullptr);
    const bool built = access(library, R_OK) == 0 ||
                       (run_wrapper(wrapper,
                                    WORDS("-std=gnu11", "-O2", "-fPIC", "-fno-lto", "-fplt",
                                          "-fno-optimize-sibling-calls", target->protection, "-w",
                                          "-c", source, "-o", object_draft),
                                    log) &&
                        run_wrapper(wrapper, WORDS("-shared", object_draft, "-o", draft), log) &&
                        rename(object_draft, object) == 0 && rename(draft, library) == 0);
    close(lock);
    if (!built)
        warn("%s: cannot compile the part that records messages; see %s", wrapper, log);
    return built ? g_steal_pointer(&entry) : nullptr;
}

/* The MPI library that the entry's files were built for, by the name that it is loaded by. */
static char *library_of(const Recipe *recipe, const char *entry)
{
    g_autofree char *path = g_build_filename(entry, "observer.so", nullptr);
    g_autoptr(GPtrArray) needed = needed_directly_by(path);
    for (guint i = 0; i < needed->len; i++) {
        g_autofree char *short_name = search_short_name(needed->pdata[i]);
        if (recipe_covers(recipe, short_name) && !strstr(short_name, "fort"))
            return g_strdup(needed->pdata[i]);
    }
    return nullptr;
}

static bool is_library(const char *path, const char *loaded_as)
{
    const bool shared = search_kind_of(path) == FILE_SHARED;
    g_autofree char *own = shared ? needed_name_of(path) : search_short_name(path);
    g_autofree char *wanted = shared ? g_strdup(loaded_as) : search_short_name(loaded_as);
    return strcmp(own, wanted) == 0;
}

char *observer_object(const Target *target, const Recipe *recipe, const GPtrArray *libraries,
                      const char **needed)
{
    *needed = nullptr;
    if (!is_compiled_here(recipe)) {
        g_autofree char *name = g_strconcat(recipe->observer, ".o", nullptr);
        return target_installed(target, name);
    }
    g_autoptr(GPtrArray) wrappers = find_wrappers(libraries->pdata[0]);
    for (guint i = 0; i < wrappers->len; i++) {
        g_autofree char *entry = compile_with(target, wrappers->pdata[i]);
        g_autofree char *loaded_as = entry ? library_of(recipe, entry) : nullptr;
        for (guint j = 0; loaded_as && j < libraries->len; j++)
            if (is_library(libraries->pdata[j], loaded_as)) {
                *needed = libraries->pdata[j];
                return g_build_filename(entry, "observer.o", nullptr);
            }
    }
    warn("%s: its calls are timed, but their messages are not recorded; " ADVICE,
         (const char *)libraries->pdata[0]);
    return nullptr;
}

void observer_describe_files(const Recipe *recipe, GString *fields)
{
    g_autoptr(GPtrArray) wrappers = is_compiled_here(recipe) ? find_wrappers(nullptr) : words_new();
    for (guint i = 0; i < wrappers->len; i++) {
        g_autofree char *entry = compile_with(target_of_host(), wrappers->pdata[i]);
        g_autofree char *loaded_as = entry ? library_of(recipe, entry) : nullptr;
        g_autofree char *file =
            loaded_as ? g_build_filename(entry, "observer.so", nullptr) : nullptr;
        if (file) {
            fields_add(fields, "observer-for", loaded_as);
            fields_add(fields, "observer-file", file);
        }
    }
}
