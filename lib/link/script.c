#include "lib/link/script.h"

#include <string.h>

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

/* Returns the next word or bracket and moves `rest` past it; an empty one at the end. */
static Span next_token(Span *rest)
{
    const char *place = rest->data, *end = rest->data + rest->size;
    while (place < end) {
        if (end - place >= 2 && place[0] == '/' && place[1] == '*') {
            const char *close = memmem(place + 2, (size_t)(end - place - 2), "*/", 2);
            place = close ? close + 2 : end;
        } else if (g_ascii_isspace(*place) || is_one_of(*place, ",;")) {
            place++;
        } else {
            break;
        }
    }
    const char *start = place;
    if (place < end && *place == '"') {
        const char *close = memchr(place + 1, '"', (size_t)(end - place - 1));
        place = close ? close + 1 : end;
    } else if (place < end && !is_one_of(*place++, "()")) {
        while (place < end && !g_ascii_isspace(*place) && !is_one_of(*place, "(),;"))
            place++;
    }
    *rest = (Span){place, (size_t)(end - place)};
    return (Span){start, (size_t)(place - start)};
}

GArray *script_words(Span script)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(ScriptWord));
    size_t depth = 0; /* of brackets, within a command that matters */
    bool folder = false;
    for (Span token, before = {"", 0}; (token = next_token(&script)).size; before = token) {
        if (span_is(token, "(")) {
            folder = span_is(before, "SEARCH_DIR");
            depth += depth || folder || span_is(before, "INPUT") || span_is(before, "GROUP");
        } else if (span_is(token, ")")) {
            depth -= depth > 0;
        } else if (depth && !span_is(token, "AS_NEEDED")) {
            const bool quoted = token.size >= 2 && token.data[0] == '"';
            const ScriptWord word = {token, quoted ? (Span){token.data + 1, token.size - 2} : token,
                                     folder};
            g_array_append_val(words, word);
        }
    }
    return words;
}
