#include "lib/basics/files.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/draft.h"
#include "lib/basics/words.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

GBytes *file_try_map(const char *path, const char **why)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        *why = g_strerror(errno);
        return nullptr;
    }
    g_autoptr(GMappedFile) mapped =
        S_ISREG(status.st_mode) ? g_mapped_file_new_from_fd(file, FALSE, nullptr) : nullptr;
    *why = S_ISREG(status.st_mode)   ? g_strerror(errno)
           : S_ISDIR(status.st_mode) ? g_strerror(EISDIR)
                                     : "not a regular file";
    close(file);
    return mapped ? g_mapped_file_get_bytes(mapped) : nullptr;
}

GBytes *file_map(const char *path)
{
    const char *why = nullptr;
    GBytes *bytes = file_try_map(path, &why);
    if (!bytes)
        die("%s: %s", path, why);
    return bytes;
}

GString *file_read(const char *path, size_t limit)
{
    FILE *file = fopen(path, "re");
    if (!file)
        die("%s: %s", path, g_strerror(errno));
    GString *contents = g_string_new(nullptr);
    char block[16384];
    while (contents->len <= limit && !feof(file) && !ferror(file))
        g_string_append_len(contents, block, (gssize)fread(block, 1, sizeof block, file));
    if (ferror(file))
        die("%s: %s", path, g_strerror(errno));
    if (contents->len > limit)
        die("%s: larger than the limit of %zu MiB; is it the right file?", path, limit >> 20);
    fclose(file);
    return contents;
}

Span span_of_bytes(GBytes *bytes)
{
    Span span;
    span.data = g_bytes_get_data(bytes, &span.size);
    return span.size ? span : span_of("");
}

void file_write(const char *path, Span contents, const struct stat *like)
{
    Draft *draft = draft_open(path);
    fwrite(contents.data, 1, contents.size, draft_stream(draft));
    draft_commit(draft, like);
}

bool file_same(const char *one, const char *other)
{
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *file_absolute(const char *path)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *here = g_get_current_dir();
    return g_build_filename(here, path, nullptr);
}

GPtrArray *folder_list(const char *path)
{
    GPtrArray *names = words_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        words_add(names, name);
    g_ptr_array_sort(names, words_compare);
    return names;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Under an emulator, only reading the link gives this program and not the emulator. */
const char *file_of_command()
{
    static char *command;
    if (!command && !(command = g_file_read_link("/proc/self/exe", nullptr)))
        die("/proc/self/exe: cannot tell where wrapcc is installed; mount /proc");
    return command;
}

char *file_installed(const char *relative)
{
    g_autofree char *folder = g_path_get_dirname(file_of_command());
    g_autofree char *prefix = g_path_get_dirname(folder);
    return g_build_filename(prefix, relative, nullptr);
}

void interrupts_hold(sigset_t *before)
{
    sigset_t held;
    sigemptyset(&held);
    static const int numbers[] = {INTERRUPTS};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&held, numbers[i]);
    sigprocmask(SIG_BLOCK, &held, before);
}

void interrupts_release(const sigset_t *before)
{
    sigprocmask(SIG_SETMASK, before, nullptr);
}
