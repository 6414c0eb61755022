/* What people write by hand: `ld --wrap` with a pair of clock_gettime calls. */
#include "tiny.h"

#include <time.h>

long real_tiny(long value) __asm__("__real_tiny");
long wrap_tiny(long value) __asm__("__wrap_tiny");

static thread_local volatile long calls, nanoseconds;

long wrap_tiny(long value)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    const long result = real_tiny(value);
    clock_gettime(CLOCK_MONOTONIC, &end);
    calls++;
    nanoseconds += (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
    return result;
}
