#include "wrapgen/hidden.h"

#include "lib/basics/command.h"
#include "lib/basics/words.h"
#include "lib/link/response.h"

#include <string.h>
#include <unistd.h>

/* A line is `OBJECT: SYMBOL TYPE VALUE SIZE`. Anything else is a complaint. */
static bool take_line(GHashTable *objects, char *line)
{
    char *colon = g_strrstr(line, ": "), *symbol = colon ? colon + 2 : line,
         *blank = strchr(symbol, ' ');
    if (g_str_has_suffix(line, ": no symbols") || !*line)
        return true;
    if (!colon || !blank || !blank[1] || (blank[2] && blank[2] != ' '))
        return false;
    *colon = *blank = '\0';
    if (!g_hash_table_contains(objects, line))
        g_hash_table_insert(objects, g_strdup(line), words_new());
    g_ptr_array_add(g_hash_table_lookup(objects, line),
                    g_strconcat(strchr("Uvw", blank[1]) ? "U" : "D", symbol, nullptr));
    return strcmp(symbol, "__gnu_lto_slim") != 0;
}

GHashTable *hidden_symbols(const GPtrArray *paths, const char *plugin)
{
    g_autoptr(GPtrArray) command = words_new();
    words_add_split(command, "env LC_ALL=C nm -P -A -g", " ");
    const guint first = command->len;
    if (plugin)
        g_ptr_array_add(command, g_strconcat("--plugin=", plugin, nullptr));
    words_add_all(command, paths);
    response_collapse(command, first);
    int descriptor = -1;
    g_autofree char *log = command_memory_file(&descriptor), *text = nullptr;
    bool sound = command_wait(command_start(command, log)) == 0 &&
                 g_file_get_contents(log, &text, nullptr, nullptr);
    close(descriptor);

    g_autoptr(GHashTable) objects =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (char *rest = text; sound && rest;)
        sound = take_line(objects, strsep(&rest, "\n"));
    return sound ? g_steal_pointer(&objects) : nullptr;
}
