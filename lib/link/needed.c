#include "lib/link/needed.h"

#include "lib/basics/binary.h"
#include "lib/basics/command.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static GPtrArray *dynamic_strings(const char *path, Elf64_Sxword tag)
{
    g_autoptr(GBytes) bytes = file_map(path);
    g_autoptr(Elf) elf = binary_open(span_of_bytes(bytes));
    GPtrArray *strings = words_new();
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Scn *section = binary_next_section(elf, nullptr, SHT_DYNAMIC, &header);
    for (int i = 0; section && gelf_getdyn(elf_getdata(section, nullptr), i, &entry); i++) {
        const char *string =
            entry.d_tag == tag ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
        if (string)
            words_add(strings, string);
    }
    return strings;
}

char *needed_name_of(const char *path)
{
    g_autoptr(GPtrArray) names = dynamic_strings(path, DT_SONAME);
    return g_strdup(names->len ? names->pdata[0] : path);
}

GPtrArray *needed_directly_by(const char *path)
{
    return dynamic_strings(path, DT_NEEDED);
}

/* `asking` are words for env that make the loader list libraries. */
static GPtrArray *ask_loader(const GPtrArray *asking, const GPtrArray *folders)
{
    g_autoptr(GPtrArray) search = words_new();
    words_add_split(search, getenv("LD_LIBRARY_PATH") ? getenv("LD_LIBRARY_PATH") : "", ":");
    for (guint i = 0; i < folders->len; i++) {
        /* The loader knows the system's own, and a sysroot's would keep ldd from running. */
        g_autofree char *libc = g_build_filename(folders->pdata[i], "libc.so.6", nullptr);
        if (access(libc, F_OK) != 0)
            words_add(search, folders->pdata[i]);
    }
    g_autofree char *joined = words_join(search, ":");
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, "env");
    g_ptr_array_add(command, g_strconcat("LD_LIBRARY_PATH=", joined, nullptr));
    words_add_all(command, asking);

    g_autofree char *output = command_output(command);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    GPtrArray *names = words_new();
    for (char **line = lines; *line; line++) {
        const char *path = strstr(*line, " => /"), *end = strrchr(*line, '(');
        if (path && end > path)
            g_ptr_array_add(names, g_strndup(path + 4, (gsize)(end - path - 5)));
        else if (**line == '\t')
            g_ptr_array_add(names, g_strndup(*line + 1, strcspn(*line + 1, " ")));
    }
    return names;
}

GPtrArray *needed_by(const GPtrArray *paths, const GPtrArray *folders)
{
    g_autoptr(GPtrArray) asking = words_new();
    words_add_split(asking, "ldd --", " ");
    words_add_all(asking, paths);
    return ask_loader(asking, folders);
}

static bool lists_file(const GPtrArray *paths, const char *path)
{
    for (guint i = 0; i < paths->len; i++)
        if (file_same(paths->pdata[i], path))
            return true;
    return false;
}

bool needed_only_through(const char *library, const GPtrArray *paths, const GPtrArray *folders)
{
    g_autofree char *name = needed_name_of(library);
    g_autoptr(GPtrArray) asking = words_new();
    g_ptr_array_add(asking, g_strconcat("LD_PRELOAD=", name, nullptr));
    words_add_split(asking, "LD_TRACE_LOADED_OBJECTS=1 env", " ");
    g_autoptr(GPtrArray) alone = ask_loader(asking, folders);
    g_autoptr(GPtrArray) through = lists_file(alone, library) ? nullptr : needed_by(paths, folders);
    return through && lists_file(through, library);
}

bool needed_is_static_program(const char *path)
{
    const char *why = nullptr;
    g_autoptr(GBytes) bytes = file_try_map(path, &why);
    g_autoptr(Elf) elf = bytes ? binary_open(span_of_bytes(bytes)) : nullptr;
    bool is_static = elf_kind(elf) == ELF_K_ELF;
    GElf_Phdr segment;
    for (int i = 0; is_static && gelf_getphdr(elf, i, &segment); i++)
        is_static = segment.p_type != PT_INTERP;
    return is_static;
}
