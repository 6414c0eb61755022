#include "lib/link/response.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares it its own way */
#include <libiberty.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void add_word(GPtrArray *result, const char *word, GPtrArray *open_files, bool *expanded)
{
    const char *path = word + 1;
    if (word[0] != '@' || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        words_add(result, word);
        return;
    }
    if (words_contain(open_files, path) || open_files->len >= RESPONSE_MAX_DEPTH)
        die("%s: the response file includes itself; remove that @ word", path);
    g_autoptr(GString) text = file_read(path, RESPONSE_MAX_SIZE);
    if (strlen(text->str) != text->len)
        die("%s: the response file is binary or UTF-16; save it as UTF-8 text", path);
    *expanded = true;
    if (!*g_strchug(text->str)) /* buildargv would make one empty word of it */
        return;
    char **words = buildargv(text->str);
    words_add(open_files, path);
    for (char **inner = words; *inner; inner++)
        add_word(result, *inner, open_files, expanded);
    g_ptr_array_remove_index(open_files, open_files->len - 1);
    freeargv(words);
}

GPtrArray *response_expand(const GPtrArray *words, bool *expanded)
{
    GPtrArray *result = words_new();
    g_autoptr(GPtrArray) open_files = words_new();
    *expanded = false;
    for (guint i = 0; i < words->len; i++)
        add_word(result, words->pdata[i], open_files, expanded);
    return result;
}

void response_collapse(GPtrArray *words, guint first)
{
    int descriptor = -1;
    g_autofree char *path = command_memory_file(&descriptor);
    const int copy = dup(descriptor);
    FILE *file = copy < 0 ? nullptr : fdopen(copy, "w");
    g_ptr_array_add(words, nullptr);
    if (!file || writeargv((char **)words->pdata + first, file) != 0 || fclose(file) != 0)
        die("cannot write a response file: %s", g_strerror(errno));
    g_ptr_array_set_size(words, (int)first);
    g_ptr_array_add(words, g_strconcat("@", path, nullptr));
}
