/* Strings without libc. The runtime may not call strlen or memcpy: the program can replace or
 * intercept them, and they use vector registers. Everything here is safe in a signal handler. */
#ifndef WRAP_COMMON_TEXT_H
#define WRAP_COMMON_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* Bytes that belong to someone else, and need not end in a NUL. */
typedef struct {
    const char *data;
    size_t size;
} Span;

/* A string under construction in the caller's buffer. It always ends in a NUL; what does not fit
 * is left off and sets `overflowed`. */
typedef struct {
    char *data;
    size_t capacity;
    size_t size;
    bool overflowed;
} Text;

Span span_of(const char *string);
bool span_equal(Span left, Span right);
bool span_is(Span span, const char *string);
/* Returns what follows `prefix` in `string`, or nullptr if it starts otherwise. */
const char *string_after(const char *string, const char *prefix);
/* Returns what follows the first `needle` in `string`, or nullptr. */
const char *string_after_first(const char *string, const char *needle);
const char *string_basename(const char *path);
/* Returns false unless the string is all digits, of a base up to 16, and fits. */
bool string_to_number(const char *string, unsigned base, uint64_t *number);
/* The place of `word` among `count` names, or `count`. */
size_t string_place(const char *word, const char (*names)[8], size_t count);
/* Mixes a string, or nullptr, into a hash. */
uint64_t string_mix(uint64_t hash, const char *string);

Text text_in(char *buffer, size_t capacity);
void text_add_span(Text *text, Span span);
void text_add(Text *text, const char *string);
/* Adds the string and its NUL. */
void text_add_whole(Text *text, const char *string);
void text_add_number(Text *text, uint64_t number, unsigned base, unsigned least_digits);

#endif
