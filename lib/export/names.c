#include "lib/export/names.h"

#include <string.h>

static char *escape(const char *text, const char *special)
{
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    GString *result = g_string_new(nullptr);
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar letter = g_utf8_get_char(text);
        const char *found = letter < 0x80 ? strchr(special, (int)letter) : nullptr;
        if (found)
            g_string_append(result, entities[found - special]);
        else
            g_string_append_printf(result, letter < 0x80 ? "%c" : "\\u%04x", letter);
    }
    return g_string_free(result, FALSE);
}

char *name_in_ascii(const char *text)
{
    return escape(text, "");
}

char *name_for_xml(const char *text)
{
    return escape(text, "&<>\"'");
}

char *name_of_process(const Run *run, Participant member, unsigned process)
{
    const bool has_rank = member.rank != WRAP_NO_RANK;
    return g_strdup_printf("%s %u", run->ranks && has_rank ? "rank" : "process",
                           has_rank ? member.rank : process);
}
