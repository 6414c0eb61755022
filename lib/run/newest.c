#include "lib/run/newest.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "runtime/layout.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

GPtrArray *profiles_in(const char *folder)
{
    GPtrArray *paths = words_new();
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (name[0] != '.' && g_str_has_suffix(name, WRAP_FILE_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(folder, name, nullptr));
    }
    return paths;
}

bool is_run(const char *folder)
{
    g_autoptr(GPtrArray) paths = profiles_in(folder);
    return paths->len;
}

/* A folder's time is that of the last process to start recording in it. */
static char *newest_run_in(const char *parent)
{
    g_autoptr(GPtrArray) names = folder_list(parent);
    char *newest = nullptr;
    double newest_time = 0;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = strcmp(parent, ".") == 0
                                    ? g_strdup(names->pdata[i])
                                    : g_build_filename(parent, names->pdata[i], nullptr);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            continue;
        const double time = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
        if ((!newest || time >= newest_time) && is_run(path)) {
            g_free(newest);
            newest = g_steal_pointer(&path);
            newest_time = time;
        }
    }
    return newest;
}

char *find_run(const char *path)
{
    const char *chosen = getenv("WRAP_OUT");
    if (!path && chosen && is_run(chosen))
        return g_strdup(chosen);
    struct stat status;
    if (path && stat(path, &status) != 0)
        die("%s: %s; name a run's folder, or see --help", path, g_strerror(errno));
    const char *place = path ? path : ".";
    if (path && (!S_ISDIR(status.st_mode) || is_run(path)))
        return g_strdup(path);
    char *newest = newest_run_in(place); /* before any merged file that lies beside it */
    if (!newest && is_run(place))
        return g_strdup(place);
    if (!newest)
        die("%s: no run here; run a program that wrapcc has linked, or name a run's folder", place);
    return newest;
}
