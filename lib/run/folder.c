#include "lib/run/folder.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/run/live.h"
#include "lib/run/newest.h"
#include "lib/run/profile_check.h"
#include "runtime/common/fields.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *keep(const Folder *folder, const char *text)
{
    words_add(folder->strings, text);
    return folder->strings->pdata[folder->strings->len - 1];
}

static void reject(Folder *folder, const char *path, const char *why)
{
    warn("%s: %s", path, why);
    folder->unreadable++;
}

/* A process may still be writing. Its file grows before its header's `used` does. */
static void list_parts(Folder *folder, int file, Part part)
{
    for (bool more = true; more; part.offset += part.header.used + part.header.trace_size) {
        struct stat status = {};
        const ssize_t got = pread(file, &part.header, sizeof part.header, (off_t)part.offset);
        fstat(file, &status);
        const uint64_t rest = (uint64_t)status.st_size - part.offset;
        g_autofree char *why =
            got < 0 ? g_strdup(g_strerror(errno))
                    : profile_check_header(&part.header,
                                           (size_t)got < sizeof part.header ? (uint64_t)got : rest);
        if (why) {
            reject(folder, part.path, why);
            return;
        }
        g_array_append_val(folder->parts, part);
        more = part.header.flags & WRAP_FILE_PACKED &&
               rest > part.header.used + part.header.trace_size;
    }
}

static void list_file(Folder *folder, const char *path, const char *checkpoint)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0) {
        list_parts(folder, file, (Part){.path = keep(folder, path), .checkpoint = checkpoint});
        close(file);
    } else {
        reject(folder, path, g_strerror(errno));
    }
}

/* Anyone can make a folder of the old name in /tmp, so it must be the checkpoint's owner's. */
static void list_local_folder(Folder *folder, Part part)
{
    const Span profile = folder_read(folder, &part);
    const char *local =
        profile.size ? fields_get(profile_process_fields(profile), "local") : nullptr;
    struct stat own, other;
    if (!local || stat(part.path, &own) != 0 || lstat(local, &other) != 0 ||
        own.st_uid != other.st_uid)
        return;
    g_autoptr(GPtrArray) paths = profiles_in(local);
    for (guint i = 0; i < paths->len; i++)
        list_file(folder, paths->pdata[i], part.path);
}

static void list_folder(Folder *folder, const char *path)
{
    g_autoptr(GPtrArray) paths = profiles_in(path);
    if (!paths->len)
        words_add(paths, path);
    for (guint i = 0; i < paths->len; i++) {
        const guint first = folder->parts->len;
        list_file(folder, paths->pdata[i], nullptr);
        if (folder->parts->len > first &&
            g_str_has_prefix(string_basename(paths->pdata[i]), WRAP_CHECKPOINT_PREFIX))
            list_local_folder(folder, g_array_index(folder->parts, Part, first));
    }
}

/* Ranks that run different programs have folders that differ only in the program's name. */
static void list_other_programs(Folder *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder->path),
                    *name = g_path_get_basename(folder->path);
    if (!folder->parts->len || g_array_index(folder->parts, Part, 0).header.rank == WRAP_NO_RANK ||
        !g_regex_match_simple("^wrap-.*-[0-9a-z]{8}$", name, G_REGEX_RAW, 0))
        return;
    g_autoptr(GPtrArray) names = folder_list(parent);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *other = g_build_filename(parent, names->pdata[i], nullptr);
        if (g_str_has_prefix(names->pdata[i], "wrap-") &&
            g_str_has_suffix(other, strrchr(name, '-')) && strcmp(names->pdata[i], name) != 0 &&
            is_run(other))
            list_folder(folder, other);
    }
}

static int compare_numbers(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static int compare_processes(const Part *one, const Part *other)
{
    const int order = compare_numbers(one->header.start_unix_ns, other->header.start_unix_ns);
    return order ? order : compare_numbers(one->header.pid, other->header.pid);
}

/* The file that a process writes to has no time of copying, and is the freshest. */
static int compare_copies(const void *left, const void *right)
{
    const Part *one = left, *other = right;
    const int order = compare_processes(one, other);
    return order
               ? order
               : compare_numbers(other->header.copied_unix_ns - 1, one->header.copied_unix_ns - 1);
}

static int compare_ranks(const void *left, const void *right)
{
    const Part *one = left, *other = right;
    return one->header.rank != other->header.rank
               ? compare_numbers(one->header.rank, other->header.rank)
               : compare_processes(one, other);
}

static void keep_freshest(GArray *parts)
{
    g_array_sort(parts, compare_copies);
    Part *all = (void *)parts->data;
    guint kept = 0;
    for (guint i = 0; i < parts->len; i++)
        if (!kept || compare_processes(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    g_array_set_size(parts, kept);
    g_array_sort(parts, compare_ranks);
}

Folder *folder_open(const char *path)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){find_run(path),
                       g_array_new(FALSE, FALSE, sizeof(Part)),
                       0,
                       words_new(),
                       g_byte_array_new(),
                       nullptr,
                       false};
    list_folder(folder, folder->path);
    list_other_programs(folder);
    keep_freshest(folder->parts);
    return folder;
}

void folder_free(Folder *folder)
{
    g_free(folder->path);
    g_array_unref(folder->parts);
    g_ptr_array_unref(folder->strings);
    g_byte_array_unref(folder->buffer);
    g_free(folder);
}

char *folder_name_with(const Folder *folder, const char *suffix)
{
    g_autofree char *real = realpath(folder->path, nullptr), *name = g_path_get_basename(real);
    if (g_str_has_suffix(name, WRAP_FILE_SUFFIX))
        name[strlen(name) - strlen(WRAP_FILE_SUFFIX)] = '\0';
    return g_strconcat(name, suffix, nullptr);
}

static char *read_part(const Part *part, guint8 *bytes)
{
    const int file = open(part->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    size_t size = 0;
    ssize_t got = file;
    while (file >= 0 && size < part->header.used &&
           (got = pread(file, bytes + size, part->header.used - size,
                        (off_t)(part->offset + size))) > 0)
        size += (size_t)got;
    if (size == part->header.used &&
        !(part->header.flags & (WRAP_FILE_FINISHED | WRAP_FILE_PACKED)))
        live_copy(file, (void *)bytes, size);
    char *why = got < 0 ? g_strdup(g_strerror(errno)) : nullptr;
    if (file >= 0)
        close(file);
    WrapHeader *header = (void *)bytes;
    if (!why && (size < part->header.used || header->start_unix_ns != part->header.start_unix_ns))
        why = g_strdup("a new checkpoint took its place meanwhile; try again");
    *header = part->header;
    header->trace_size = 0; /* it is not among these bytes */
    return why ? why : profile_check((Span){(const char *)bytes, size});
}

Span folder_read(Folder *folder, const Part *part)
{
    folder->last_read = part;
    g_byte_array_set_size(folder->buffer, part->header.used);
    g_autofree char *why = read_part(part, folder->buffer->data);
    if (why)
        reject(folder, part->path, why);
    folder->is_live = !why && live_catch_up((void *)folder->buffer->data);
    return (Span){(const char *)folder->buffer->data, why ? 0 : part->header.used};
}

char *part_path_in_run(const Part *part, const char *name)
{
    g_autofree char *parent = g_path_get_dirname(part->checkpoint ? part->checkpoint : part->path);
    return g_build_filename(parent, name, nullptr);
}

Chunks part_chunks(const Part *part)
{
    if (part->header.trace_size)
        return (Chunks){g_strdup(part->path), part->offset + part->header.used,
                        part->header.trace_size};
    char buffer[64];
    Text name = text_in(buffer, sizeof buffer);
    trace_add_file_name(&name, part->header.pid, part->header.start_unix_ns);
    Chunks chunks = {part_path_in_run(part, buffer), 0, 0};
    struct stat status;
    if (part->header.mode == WRAP_MODE_TRACE && stat(chunks.path, &status) == 0)
        chunks.size = (uint64_t)status.st_size / WRAP_CHUNK_SIZE * WRAP_CHUNK_SIZE;
    return chunks;
}

bool chunks_read(const Chunks *chunks, uint64_t index, void *bytes, size_t size)
{
    const int file = open(chunks->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const bool whole =
        file >= 0 && pread(file, bytes, size, (off_t)(chunks->offset + index * WRAP_CHUNK_SIZE)) ==
                         (ssize_t)size;
    if (file >= 0)
        close(file);
    return whole;
}
