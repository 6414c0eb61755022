#include "runtime/common/text.h"

#include <stdckdint.h>

Span span_of(const char *string)
{
    size_t size = 0;
    while (string[size])
        size++;
    return (Span){string, size};
}

bool span_equal(Span left, Span right)
{
    if (left.size != right.size)
        return false;
    for (size_t i = 0; i < left.size; i++)
        if (left.data[i] != right.data[i])
            return false;
    return true;
}

bool span_is(Span span, const char *string)
{
    return span_equal(span, span_of(string));
}

const char *string_after(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (*string != *prefix)
            return nullptr;
    return string;
}

const char *string_after_first(const char *string, const char *needle)
{
    for (; *string; string++) {
        const char *rest = string_after(string, needle);
        if (rest)
            return rest;
    }
    return nullptr;
}

const char *string_basename(const char *path)
{
    const char *base = path;
    for (; *path; path++)
        if (*path == '/')
            base = path + 1;
    return base;
}

bool string_to_number(const char *string, unsigned base, uint64_t *number)
{
    *number = 0;
    for (const char *next = string; *next; next++) {
        const unsigned letter = (unsigned char)*next | ('a' ^ 'A');
        const unsigned digit = *next >= '0' && *next <= '9' ? letter - '0'
                               : letter >= 'a'              ? letter - 'a' + 10
                                                            : base;
        if (digit >= base || ckd_mul(number, *number, base) || ckd_add(number, *number, digit))
            return false;
    }
    return *string;
}

size_t string_place(const char *word, const char (*names)[8], size_t count)
{
    size_t place = 0;
    while (place < count && !span_is(span_of(word), names[place]))
        place++;
    return place;
}

uint64_t string_mix(uint64_t hash, const char *string)
{
    for (; string && *string; string++)
        hash = (hash ^ hash >> 32 ^ (unsigned char)*string) * 0x9e3779b97f4a7c15U;
    return (hash + 1) * 0x9e3779b97f4a7c15U;
}

Text text_in(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (Text){.data = buffer, .capacity = capacity};
}

void text_add_span(Text *text, Span span)
{
    const size_t room = text->capacity - 1 - text->size;
    if (span.size > room) {
        span.size = room;
        text->overflowed = true;
    }
    char *end = text->data + text->size;
    text->size += span.size;
    for (size_t i = 0; i < span.size; i++)
        end[i] = span.data[i];
    end[span.size] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_add_span(text, span_of(string));
}

void text_add_whole(Text *text, const char *string)
{
    text_add_span(text, (Span){string, span_of(string).size + 1});
}

void text_add_number(Text *text, uint64_t number, unsigned base, unsigned least_digits)
{
    char digits[64];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdefghijklmnopqrstuvwxyz"[number % base];
        number /= base;
    } while (number || sizeof digits - first < least_digits);
    text_add_span(text, (Span){digits + first, sizeof digits - first});
}
