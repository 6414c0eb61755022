#include "lib/basics/words.h"

#include <string.h>

GPtrArray *words_new()
{
    return g_ptr_array_new_with_free_func(g_free);
}

GPtrArray *words_from(char *const *list)
{
    GPtrArray *words = words_new();
    while (list && *list)
        words_add(words, *list++);
    return words;
}

void words_add(GPtrArray *words, const char *word)
{
    g_ptr_array_add(words, g_strdup(word));
}

void words_add_split(GPtrArray *words, const char *text, const char *separators)
{
    g_auto(GStrv) parts = g_strsplit_set(text, separators, -1);
    for (char **part = parts; *part; part++)
        if (**part)
            words_add(words, *part);
}

void words_add_all(GPtrArray *words, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        words_add(words, more->pdata[i]);
}

bool words_contain(const GPtrArray *words, const char *word)
{
    for (guint i = 0; i < words->len; i++)
        if (strcmp(words->pdata[i], word) == 0)
            return true;
    return false;
}

char *words_join(const GPtrArray *words, const char *separator)
{
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(text, "%s%s", i ? separator : "", (const char *)words->pdata[i]);
    return g_string_free(text, FALSE);
}

char *words_sample(const GPtrArray *words, unsigned most)
{
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < MIN(words->len, most); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)words->pdata[i]);
    if (words->len > most)
        g_string_append_printf(text, ", and %u more", words->len - most);
    return g_string_free(text, FALSE);
}

char *words_quote(const GPtrArray *words)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
    g_autoptr(GPtrArray) quoted = words_new();
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        const bool is_plain = *word && !word[strspn(word, plain)];
        g_ptr_array_add(quoted, is_plain ? g_strdup(word) : g_shell_quote(word));
    }
    return words_join(quoted, " ");
}

int words_compare(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static size_t edit_distance(const char *from, const char *to)
{
    const size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replacing =
                diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replacing, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *words_nearest(const char *word, const GPtrArray *candidates)
{
    const char *nearest = nullptr;
    size_t least = G_MAXSIZE;
    for (guint i = 0; i < candidates->len; i++) {
        const char *candidate = candidates->pdata[i];
        /* `hdf5` is nearer to `hdf5_serial` than to `dl`. */
        const size_t distance = strstr(candidate, word) ? 1 : edit_distance(word, candidate);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

int words_index(const char *const *list, const char *word)
{
    for (int i = 0; list[i]; i++)
        if (strcmp(list[i], word) == 0)
            return i;
    return -1;
}

const char *words_after(const char *word, const char *prefix)
{
    return g_str_has_prefix(word, prefix) ? word + strlen(prefix) : nullptr;
}

char *words_printable(const char *text)
{
    const char *end = text;
    while (g_ascii_isprint(*end))
        end++;
    if (!*end)
        return g_strdup(text);
    GString *safe = g_string_new(nullptr);
    while (*text) {
        const gunichar letter = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(letter) && !g_unichar_iscntrl(letter) &&
            g_unichar_type(letter) != G_UNICODE_FORMAT) {
            g_string_append_unichar(safe, letter);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(safe, FALSE);
}

char *words_count(guint64 count, const char *noun)
{
    const char *ending = g_str_has_suffix(noun, "s") ? "es" : "s";
    return g_strdup_printf("%" G_GUINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : ending);
}
