#include "lib/run/folder.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/run/profile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static GPtrArray *profiles_in(const char *folder)
{
    GPtrArray *paths = words_new();
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (name[0] != '.' && g_str_has_suffix(name, WRAP_FILE_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    return paths;
}

static bool is_run(const char *folder)
{
    g_autoptr(GPtrArray) paths = profiles_in(folder);
    return paths->len;
}

/* A folder's time is that of the last process to start recording in it. */
static char *newest_run_in(const char *parent)
{
    g_autoptr(GPtrArray) names = folder_list(parent);
    char *newest = NULL;
    double newest_time = 0;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = strcmp(parent, ".") == 0
                                    ? g_strdup(names->pdata[i])
                                    : g_build_filename(parent, names->pdata[i], NULL);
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

static char *find_run(const char *path)
{
    const char *chosen = getenv("WRAP_OUT");
    if (!path && chosen && is_run(chosen))
        return g_strdup(chosen);
    struct stat status;
    if (path && stat(path, &status) != 0)
        die("%s: %s; name a run's folder, or see --help", path, g_strerror(errno));
    const char *place = path ? path : ".";
    if ((path && !S_ISDIR(status.st_mode)) || is_run(place))
        return g_strdup(place);
    char *newest = newest_run_in(place);
    if (!newest)
        die("%s: no run here; run a program that wrapcc has linked, or name a run's folder", place);
    return newest;
}

/* The process may still be writing, so its records are copied. The file grows before `used` does,
 * so a header that is ahead of the mapping means only that the mapping is stale. */
static char *add_file(Run *run, const char *path)
{
    for (int tries = 0;; tries++) {
        const char *why = NULL;
        g_autoptr(GBytes) mapped = file_try_map(path, &why);
        if (!mapped)
            return g_strdup(why);
        Span file = span_of_bytes(mapped);
        WrapHeader header = {0};
        memcpy(&header, file.data, MIN(sizeof header, file.size));
        if (header.used > file.size && tries < 3)
            continue;
        file.size = MIN(file.size, MAX(header.used, sizeof header));
        g_autofree char *copy = memcpy(g_malloc(file.size + 1), file.data, file.size);
        memcpy(copy, &header, MIN(sizeof header, file.size));
        return profile_add(run, (Span){copy, file.size});
    }
}

Run *run_read(const char *path)
{
    g_autofree char *found = find_run(path);
    g_autoptr(GPtrArray) files = profiles_in(found);
    if (!files->len)
        words_add(files, found);
    g_autoptr(Run) run = run_new(found);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *why = add_file(run, files->pdata[i]);
        if (why) {
            warn("%s: %s", (const char *)files->pdata[i], why);
            run->unreadable++;
        }
    }
    if (!run->processes)
        exit(EXIT_FAILURE);
    run_add_up(run);
    return g_steal_pointer(&run);
}
