#include "lib/link/search.h"

#include "lib/basics/command.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/link/script.h"
#include "runtime/common/aliases.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

constexpr int PEEK = 4096;

FileKind search_kind_of(const char *path)
{
    const char *why = nullptr;
    g_autoptr(GBytes) bytes = file_try_map(path, &why);
    if (!bytes)
        return FILE_OTHER;
    const Span file = span_of_bytes(bytes);
    if (file.size >= 2 && memcmp(file.data, "!<", 2) == 0)
        return FILE_ARCHIVE;
    if (file.size >= sizeof(Elf64_Ehdr) && memcmp(file.data, ELFMAG, SELFMAG) == 0)
        return ((const Elf64_Ehdr *)(const void *)file.data)->e_type == ET_DYN ? FILE_SHARED
                                                                               : FILE_OTHER;
    return file.size && !memchr(file.data, '\0', MIN(file.size, PEEK)) ? FILE_SCRIPT : FILE_OTHER;
}

char *search_short_name(const char *word)
{
    const char *file = words_after(word, "-l:");
    if (!file && g_str_has_prefix(word, "-l"))
        return g_strdup(word + 2);
    const Span name = library_short_name(file ? file : word);
    return g_strndup(name.data, name.size);
}

static char *under_sysroot(const Search *search, const char *path)
{
    const char *rest = path[0] == '=' ? path + 1 : words_after(path, "$SYSROOT");
    return rest ? g_strconcat(search->sysroot, rest, nullptr) : g_strdup(path);
}

void search_add_folder(Search *search, const char *folder)
{
    g_ptr_array_add(search->folders, under_sysroot(search, folder));
}

void search_add_built_in_folders(Search *search)
{
    if (!search->linker)
        return;
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, g_steal_pointer(&search->linker));
    words_add(command, "--verbose");
    g_autofree char *script = command_output(command);
    g_autoptr(GArray) words = script_words(span_of(script));
    for (guint i = 0; i < words->len; i++) {
        const ScriptWord *word = &g_array_index(words, ScriptWord, i);
        g_autofree char *folder = g_strndup(word->name.data, word->name.size);
        if (word->folder)
            search_add_folder(search, folder);
    }
}

/* The linker passes over a library for another processor. It goes by the first object in it. */
static bool is_usable(const Search *search, const char *path)
{
    const char *why = nullptr;
    g_autoptr(GBytes) bytes = file_try_map(path, &why);
    if (!bytes)
        return false;
    const Span file = span_of_bytes(bytes);
    static const char after_header[] = "`\n" ELFMAG;
    const char *member = file.size >= 2 && memcmp(file.data, "!<", 2) == 0
                             ? memmem(file.data, file.size, after_header, sizeof after_header - 1)
                             : nullptr;
    const size_t start = member ? (size_t)(member - file.data) + 2 : 0;
    Elf64_Ehdr header = {};
    memcpy(&header, file.data + start, MIN(sizeof header, file.size - start));
    return memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
           (header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == search->machine);
}

char *search_library(const Search *search, const char *name, bool static_only)
{
    g_autoptr(GPtrArray) files = words_new();
    if (name[0] != ':' && !static_only)
        g_ptr_array_add(files, g_strconcat("lib", name, ".so", nullptr));
    g_ptr_array_add(files,
                    name[0] == ':' ? g_strdup(name + 1) : g_strconcat("lib", name, ".a", nullptr));
    for (guint i = 0; i < search->folders->len; i++)
        for (guint j = 0; j < files->len; j++) {
            g_autofree char *path =
                g_build_filename(search->folders->pdata[i], files->pdata[j], nullptr);
            if (is_usable(search, path))
                return g_steal_pointer(&path);
        }
    return nullptr;
}

static bool is_in_sysroot(const Search *search, const char *path)
{
    g_autofree char *root = *search->sysroot ? realpath(search->sysroot, nullptr) : nullptr;
    g_autofree char *real = realpath(path, nullptr);
    const char *rest = root && real ? words_after(real, root) : nullptr;
    return rest && *rest == '/';
}

char *search_for_script(const Search *search, const char *script, const char *word,
                        bool static_only)
{
    if (g_str_has_prefix(word, "-l"))
        return search_library(search, word + 2, static_only);
    if (word[0] == '/' && is_in_sysroot(search, script))
        return g_strconcat(search->sysroot, word, nullptr);
    if (word[0] == '/' || word[0] == '=' || word[0] == '$')
        return under_sysroot(search, word);
    g_autofree char *folder = g_path_get_dirname(script);
    g_autofree char *beside = g_build_filename(folder, word, nullptr);
    if (is_usable(search, beside))
        return g_steal_pointer(&beside);
    g_autofree char *exact = g_strconcat(":", word, nullptr);
    return is_usable(search, word) ? g_strdup(word) : search_library(search, exact, static_only);
}
