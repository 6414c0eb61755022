/* CSV and JSON, on standard output. */
#ifndef WRAP_FORMATS_H
#define WRAP_FORMATS_H

#include <glib.h>
#include <jansson.h>

/* A JSON string of the text made printable; null for nullptr. */
json_t *json_text(const char *text);
json_t *json_words(const GPtrArray *words);

/* These take their argument. `rows` is an array of objects, and `keys` ends in nullptr. A dot in
 * a key leads into an inner object. */
void print_csv(json_t *rows, const char *const *keys);
void print_json(json_t *value);
/* For rows too many to hold as objects. `cells` ends in nullptr. */
void print_csv_line(const char *const *cells);

/* The same for JSON: prints `whole`, whose last member is an empty array, with an object in that
 * for each row. Takes `whole`. A row's cells are printable texts, but for the last, a number. */
typedef struct {
    const char *const *keys;
    bool is_empty;
} JsonList;
JsonList json_list_start(json_t *whole, const char *const *keys);
void json_list_print_row(JsonList *list, const char *const *cells);
void json_list_end();

#endif
