/* calls THREADS CALLS: prints the nanoseconds per call of tiny, and then F, the cost of two reads
 * of the clock. Each is the best of several rounds, in the slowest thread. */
#include "now.h"
#include "tiny.h"

#include "arch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int ROUNDS = 100; /* short ones, so that some find the host quiet */
constexpr int MOST_THREADS = 1024;

typedef struct {
    double call, floor;
} Result;

static long calls;
static pthread_barrier_t barrier;

static void keep_least(double *least, double start)
{
    const double each = (now_ns() - start) / (double)calls;
    *least = each < *least ? each : *least;
}

static void *measure(void *argument)
{
    Result result = {1e9, 1e9};
    const long count = calls;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        double start = now_ns();
        for (long i = 0; i < count;)
            i = tiny(i);
        keep_least(&result.call, start);

        start = now_ns();
        unsigned long long sum = 0;
        for (long i = 0; i < count; i++) {
            const unsigned long long before = arch_read_counter();
            sum += arch_read_counter() - before;
        }
        __asm__ volatile("" : : "r"(sum));
        keep_least(&result.floor, start);
    }
    *(Result *)argument = result;
    return nullptr;
}

int main(int count, char **arguments)
{
    const int threads = count == 3 ? (int)strtol(arguments[1], nullptr, 10) : 0;
    if (threads < 1 || threads > MOST_THREADS)
        return 2;
    calls = strtol(arguments[2], nullptr, 10);
    pthread_t handles[MOST_THREADS];
    Result results[MOST_THREADS], slowest = {0, 0};
    pthread_barrier_init(&barrier, nullptr, (unsigned)threads);
    for (int i = 0; i < threads; i++)
        pthread_create(&handles[i], nullptr, measure, &results[i]);
    for (int i = 0; i < threads; i++) {
        pthread_join(handles[i], nullptr);
        slowest = results[i].call > slowest.call ? results[i] : slowest;
    }
    printf("%.3f %.3f\n", slowest.call, slowest.floor);
    return 0;
}
