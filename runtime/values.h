/* The values of a call's picked arguments. Reading them never faults, whatever they point at, and
 * is safe in a signal handler. */
#ifndef WRAP_VALUES_H
#define WRAP_VALUES_H

#include "runtime/common/picks.h"
#include "runtime/state.h"

/* Each pick has one word, and a string several. Only `count` of the words exist in a kept copy. */
struct Values {
    uint32_t count;
    uint16_t unreadable, named; /* a bit for each pick; a named object's word leads to its name */
    uint64_t words[WRAP_MAX_ARGUMENTS * WRAP_VALUE_WORDS];
};

void values_read(const Picks *picks, const ArchArguments *arguments, Values *values);
/* Fills in zeroed records; only their labels, if `values` is nullptr. */
void values_describe(const Picks *picks, const Values *values, WrapValue *records);

static inline size_t values_size(const Values *values)
{
    return offsetof(Values, words) + values->count * sizeof *values->words;
}

const Values *values_copy(Values *copy, const Values *values);

static inline uint64_t values_hash(const Values *values)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < values->count; i++)
        hash = (hash ^ hash >> 32 ^ values->words[i] ^ values->words[i] >> 32) *
               UINT64_C(0x9e3779b97f4a7c15);
    return hash >> 40;
}

/* Both are of the same picks. */
static inline bool values_equal(const Values *one, const Values *other)
{
    bool equal = one->unreadable == other->unreadable && one->named == other->named;
    for (uint32_t i = 0; i < one->count; i++)
        equal &= one->words[i] == other->words[i];
    return equal;
}

#endif
