#include "lib/basics/formats.h"

#include "lib/basics/words.h"

#include <stdio.h>
#include <string.h>

json_t *json_text(const char *text)
{
    g_autofree char *printable = text ? words_printable(text) : nullptr;
    return text ? json_string(printable) : json_null();
}

json_t *json_words(const GPtrArray *words)
{
    json_t *array = json_array();
    for (guint i = 0; i < words->len; i++)
        json_array_append_new(array, json_text(words->pdata[i]));
    return array;
}

/* A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe stops it. */
static void print_csv_text(const char *text)
{
    const bool quoted = strpbrk(text, ",\";");
    if (quoted)
        putchar('"');
    if (*text && strchr("=+-@", *text))
        putchar('\'');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        printf("%.*s\"\"", (int)(quote - text), text);
    fputs(text, stdout);
    if (quoted)
        putchar('"');
}

static const json_t *value_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    const char *dot = strchr(key, '.');
    if (value || !dot)
        return value;
    g_autofree char *outer = g_strndup(key, (gsize)(dot - key));
    return value_at(json_object_get(object, outer), dot + 1);
}

void print_csv_line(const char *const *cells)
{
    for (; *cells; cells++) {
        print_csv_text(*cells);
        putchar(cells[1] ? ',' : '\n');
    }
}

void print_csv(json_t *rows, const char *const *keys)
{
    print_csv_line(keys);
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (const char *const *key = keys; *key; key++) {
            const json_t *value = value_at(json_array_get(rows, i), *key);
            if (json_is_string(value))
                print_csv_text(json_string_value(value));
            else if (json_is_real(value))
                printf("%.9f", json_real_value(value));
            else if (value && !json_is_null(value))
                json_dumpf(value, stdout, JSON_ENCODE_ANY);
            putchar(key[1] ? ',' : '\n');
        }
    json_decref(rows);
}

constexpr size_t JSON_STYLE = JSON_INDENT(1) | JSON_REAL_PRECISION(12);

/* jansson hands over a few bytes at a time, for which fwrite is slow. */
static int print_piece(const char *piece, size_t size, void *)
{
    for (size_t i = 0; i < size; i++)
        putchar_unlocked(piece[i]);
    return 0;
}

void print_json(json_t *value)
{
    json_dump_callback(value, print_piece, nullptr, JSON_STYLE);
    putchar('\n');
    json_decref(value);
}

JsonList json_list_start(json_t *whole, const char *const *keys)
{
    g_autofree char *text = json_dumps(whole, JSON_STYLE);
    if (text)
        fwrite(text, 1, (size_t)(strrchr(text, ']') - text), stdout);
    json_decref(whole);
    return (JsonList){keys, true};
}

static void put(const char *text)
{
    while (*text)
        putchar_unlocked(*text++);
}

/* jansson is slow to start on a value, so it gets only the texts that need an escape. */
static void put_json_text(const char *text)
{
    if (strpbrk(text, "\"\\")) {
        json_auto_t *string = json_string_nocheck(text);
        json_dump_callback(string, print_piece, nullptr, JSON_ENCODE_ANY);
        return;
    }
    putchar_unlocked('"');
    put(text);
    putchar_unlocked('"');
}

void json_list_print_row(JsonList *list, const char *const *cells)
{
    put(list->is_empty ? "\n  {" : ",\n  {");
    list->is_empty = false;
    for (const char *const *key = list->keys; *key; key++, cells++) {
        put_json_text(*key);
        put(": ");
        if (key[1])
            put_json_text(*cells);
        else
            put(*cells);
        put(key[1] ? ", " : "}");
    }
}

void json_list_end()
{
    puts("\n ]\n}");
}
