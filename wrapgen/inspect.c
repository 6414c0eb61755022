/* The commands that only look: check and list. */
#include "wrapgen/commands.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "lib/basics/formats.h"
#include "lib/basics/table.h"
#include "lib/basics/words.h"
#include "runtime/common/fields.h"
#include "wrapgen/notes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const note_keys[] = {"name",    "release", "scope",        "recipe",   "include",
                                        "exclude", "filter",  "default-mode", "original", nullptr};

static json_t *describe_note(Span fields)
{
    json_t *library = json_object();
    for (const char *const *key = note_keys; *key; key++) {
        g_autoptr(GPtrArray) values = words_new();
        Span rest = fields;
        for (const char *value; (value = fields_next(&rest, *key));)
            words_add(values, value);
        g_autofree char *joined = words_join(values, " ");
        if (values->len)
            json_object_set_new(library, *key, json_text(joined));
    }
    return library;
}

static GPtrArray *read_notes(const char *path)
{
    g_autoptr(GBytes) file = file_map(path);
    const Span bytes = span_of_bytes(file);
    if (bytes.size >= SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0)
        return binary_notes(nullptr, bytes, WRAP_NOTE_SETTINGS);
    g_autoptr(Archive) archive = archive_read(path);
    return notes_of_archive(archive);
}

int command_check(const char *path, Format format)
{
    g_autoptr(GPtrArray) notes = read_notes(path);
    json_t *libraries = json_array();
    for (guint i = 0; i < notes->len; i++)
        if (fields_get(span_of_bytes(notes->pdata[i]), "name"))
            json_array_append_new(libraries, describe_note(span_of_bytes(notes->pdata[i])));
    const bool wrapped = json_array_size(libraries);
    if (format == FORMAT_JSON) {
        print_json(json_pack("{sisbso}", "schema", 1, "wrapped", wrapped, "libraries", libraries));
    } else if (format == FORMAT_CSV) {
        print_csv(libraries, note_keys);
    } else {
        g_autofree char *name = words_printable(path);
        printf("%s: %s\n", name, wrapped ? "wrapped" : "not wrapped");
        for (size_t i = 0; i < json_array_size(libraries); i++)
            for (const char *const *key = note_keys; *key; key++) {
                const json_t *value = json_object_get(json_array_get(libraries, i), *key);
                if (value)
                    printf("%s  %-13s %s\n", key == note_keys ? "\n" : "", *key,
                           json_string_value(value));
            }
        json_decref(libraries);
    }
    return wrapped ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_list()
{
    static const Column columns[] = {
        {.title = "recipe"},
        {.title = "about", .elastic = true},
        {.title = "libraries", .elastic = true},
    };
    const Terminal terminal = terminal_detect();
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const GPtrArray *recipes = recipes_all();
    for (guint i = 0; i < recipes->len; i++) {
        const Recipe *recipe = recipes->pdata[i];
        g_autofree char *libraries = words_join(recipe->libraries, " ");
        table_add(table, STYLE_PLAIN, words_printable(recipe->name));
        table_add(table, STYLE_PLAIN, words_printable(recipe->about));
        table_add(table, STYLE_PLAIN, words_printable(libraries));
    }
    table_print(table, &terminal);
    return EXIT_SUCCESS;
}
