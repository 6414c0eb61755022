/* The library of the benchmark: a function that costs next to nothing. */
#include "tiny.h"

long tiny(long value)
{
    return value + 1;
}
