#include "wrapgen/cache_folder.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/options.h"
#include "lib/basics/words.h"
#include "wrapgen/digest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utime.h>

#define ENTRY_SUFFIX ".wrapcc"
constexpr int DEFAULT_LIMIT_MIB = 2048;
constexpr int LONGEST_LINK_SECONDS = 3600;

typedef struct {
    char *path;
    guint64 size;
    time_t used;
} Entry;

static const char *cache_folder()
{
    static char *folder;
    if (!folder) {
        const char *chosen = getenv("WRAP_CACHE");
        g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "wrapcc", nullptr);
        folder = file_absolute(chosen && *chosen ? chosen : usual);
    }
    return folder;
}

static guint64 limit()
{
    const char *chosen = getenv("WRAP_CACHE_MIB");
    return (guint64)(chosen && *chosen ? options_number("WRAP_CACHE_MIB", chosen)
                                       : DEFAULT_LIMIT_MIB)
           << 20;
}

char *cache_open_entry(const char *digest)
{
    char *path = g_strconcat(cache_folder(), "/", digest, ENTRY_SUFFIX, nullptr);
    if (utime(path, nullptr) != 0 && g_mkdir_with_parents(path, 0700) != 0)
        die("%s: cannot use it as the cache: %s; set WRAP_CACHE to a folder that you can write",
            cache_folder(), g_strerror(errno));
    return path;
}

static void entry_clear(void *entry)
{
    g_free(((Entry *)entry)->path);
}

static int compare_use(const void *left, const void *right)
{
    const time_t one = ((const Entry *)left)->used, other = ((const Entry *)right)->used;
    return (one > other) - (one < other);
}

/* Oldest first. */
static GArray *list_entries(guint64 *total)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    g_autoptr(GPtrArray) names = folder_list(cache_folder());
    *total = 0;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (strspn(name, "0123456789abcdef") != DIGEST_LENGTH ||
            strcmp(name + DIGEST_LENGTH, ENTRY_SUFFIX) != 0)
            continue;
        Entry entry = {.path = g_build_filename(cache_folder(), name, nullptr)};
        struct stat status = {};
        stat(entry.path, &status);
        entry.used = status.st_mtime;
        entry.size = (guint64)status.st_size;
        g_autoptr(GPtrArray) files = folder_list(entry.path);
        for (guint j = 0; j < files->len; j++) {
            g_autofree char *file = g_build_filename(entry.path, files->pdata[j], nullptr);
            entry.size += lstat(file, &status) == 0 ? (guint64)status.st_size : 0;
        }
        *total += entry.size;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_use);
    return entries;
}

void cache_trim()
{
    guint64 total = 0;
    g_autoptr(GArray) entries = list_entries(&total);
    for (guint i = 0; i < entries->len && total > limit(); i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->used > time(nullptr) - LONGEST_LINK_SECONDS)
            break;
        file_remove_tree(entry->path);
        total -= entry->size;
    }
}

void cache_clear()
{
    guint64 total = 0;
    g_autoptr(GArray) entries = list_entries(&total);
    for (guint i = 0; i < entries->len; i++) {
        const char *path = g_array_index(entries, Entry, i).path;
        file_remove_tree(path);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            die("%s: cannot remove it; check its permissions", path);
    }
}

void cache_print()
{
    guint64 total = 0;
    g_autoptr(GArray) entries = list_entries(&total);
    g_autofree char *folder = words_printable(cache_folder());
    printf("folder   %s\nentries  %u\nsize     %.1f MiB of %" G_GUINT64_FORMAT "\n", folder,
           entries->len, (double)total / (1 << 20), limit() >> 20);
}
