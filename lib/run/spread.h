/* How a row's figures differ between ranks, or between threads. It takes the same memory for any
 * number of them. */
#ifndef WRAP_SPREAD_H
#define WRAP_SPREAD_H

#include <glib.h>
#include <stdint.h>

typedef enum { MEASURE_CALLS, MEASURE_INCLUSIVE, MEASURE_EXCLUSIVE, MEASURES } Measure;
#define MEASURE_NAMES "calls", "inclusive_seconds", "exclusive_seconds"

typedef struct {
    uint32_t rank, thread;
} Participant;

typedef struct {
    double first, sum, squares; /* the sums are of differences from the first, which keeps digits */
    double min, max;
    Participant at_min, at_max; /* the earliest, of equals */
} Statistic;

typedef struct {
    double pending[MEASURES]; /* of the member being read */
    bool is_pending;
    uint32_t count;
    Statistic of[MEASURES];
} Spread;

/* Adds to the member being read. A spread puts itself on `touched` the first time. */
static inline void spread_add(Spread *spread, GPtrArray *touched, const double *values)
{
    if (!spread->is_pending)
        g_ptr_array_add(touched, spread);
    spread->is_pending = true;
    for (int i = 0; i < MEASURES; i++)
        spread->pending[i] += values[i];
}

/* Ends a member for the spreads that it touched, and empties that list. */
void spreads_commit(GPtrArray *touched, Participant member);
/* Counts the first `count` of `members` as zero, where the spread has not had them. Call it before
 * committing the next, and at the end. */
void spread_fill(Spread *spread, const Participant *members, uint32_t count);

double spread_mean(const Spread *spread, Measure measure);
/* Of the whole population. */
double spread_deviation(const Spread *spread, Measure measure);

#endif
