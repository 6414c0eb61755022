/* Regions and OpenMP's constructs, each fit to stand in for tiny. */
#include <wrap.h>

long region(long value), naming(long value), adoption(long value);
long parallel(long value), barrier(long value), critical(long value), task(long value);

enum { BATCH = 100 };
static volatile long sink;
static const char objects[BATCH];

long region(long value)
{
    wrap_begin("assembly");
    wrap_end("assembly");
    return value + 1;
}

long naming(long value)
{
    wrap_name(&objects[value % BATCH], "stiffness");
    return value + 1;
}

long adoption(long value)
{
    wrap_adopt(wrap_context());
    wrap_release();
    return value + 1;
}

long parallel(long value)
{
#pragma omp parallel num_threads(2)
    (void)sink;
    return value + 1;
}

long barrier(long value)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < BATCH; i++) {
#pragma omp barrier
    }
    return value + BATCH;
}

long critical(long value)
{
#pragma omp critical
    (void)sink;
    return value + 1;
}

long task(long value)
{
#pragma omp task
    (void)sink;
    return value + 1;
}
