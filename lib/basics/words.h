/* Strings as people read and type them. Returned strings and arrays are the caller's. */
#ifndef WRAP_WORDS_H
#define WRAP_WORDS_H

#include <glib.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* An array that owns its strings. */
GPtrArray *words_new();
GPtrArray *words_from(char *const *list);
void words_add(GPtrArray *words, const char *word);
/* Adds each word of `text`, split at any of `separators`. */
void words_add_split(GPtrArray *words, const char *text, const char *separators);
void words_add_all(GPtrArray *words, const GPtrArray *more);
bool words_contain(const GPtrArray *words, const char *word);
char *words_join(const GPtrArray *words, const char *separator);
/* The first few, with commas, and how many more there are. */
char *words_sample(const GPtrArray *words, unsigned most);
/* As one would type them to a shell. */
char *words_quote(const GPtrArray *words);
/* For g_ptr_array_sort. */
int words_compare(const void *left, const void *right);

/* The candidate that takes the fewest edits to reach (not a copy), or nullptr if there is none. */
const char *words_nearest(const char *word, const GPtrArray *candidates);
/* The place of `word` in a list that ends in nullptr, or -1. */
int words_index(const char *const *list, const char *word);
/* Returns what follows `prefix`, or nullptr if `word` starts otherwise. */
const char *words_after(const char *word, const char *prefix);

/* Valid UTF-8, with stray bytes and control characters as `\xNN`. */
char *words_printable(const char *text);
/* `count noun`, with an `s` unless there is one. */
char *words_count(guint64 count, const char *noun);

#endif
