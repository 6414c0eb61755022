/* Takes tiny's place: two reads of the clock, and as many instructions as a timed call has, all of
 * the cheapest kind. It shows how much of those a processor hides behind the reads. */
#include "tiny.h"

#include "arch.h"

static inline void read_and_add(long step)
{
    uint64_t first = arch_read_counter(), second = 0, third = 0, fourth = 0;
#pragma GCC unroll 14
    for (int i = 0; i < 14; i++) {
        first += (uint64_t)step;
        second += (uint64_t)step;
        third += (uint64_t)step;
        fourth += (uint64_t)step;
        __asm__ volatile("" : "+r"(first), "+r"(second), "+r"(third), "+r"(fourth));
    }
}

long tiny(long value)
{
    read_and_add(value);
    read_and_add(value);
    return value + 1;
}
