/* The 32-bit distances in x86-64 instructions, which need not be aligned. */
#ifndef WRAP_DISTANCE_H
#define WRAP_DISTANCE_H

#include <stdint.h>

static inline int32_t distance_at(const uint8_t *field)
{
    typedef int32_t LooseDistance [[gnu::aligned(1), gnu::may_alias]];
    return *(const LooseDistance *)field;
}

/* Where one leads that ends its instruction. */
static inline uintptr_t distance_target(const uint8_t *field)
{
    return (uintptr_t)field + sizeof(int32_t) + (uintptr_t)distance_at(field);
}

#endif
