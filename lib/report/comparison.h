/* The rows that several runs have in common, or that only some have. */
#ifndef WRAP_COMPARISON_H
#define WRAP_COMPARISON_H

#include "lib/report/lines.h"

typedef enum { BY_LIBRARY, BY_FUNCTION, BY_SITE, LEVELS } Level;

/* Per rank, so that runs of different sizes compare. */
typedef struct {
    double calls, seconds;
} Sample;

typedef struct {
    Line line;        /* from the last run that has it */
    Sample samples[]; /* for each run */
} Compared;

/* Self times, or calls if any run has no times; the largest change from the first run to the last
 * comes first. Call sites are matched across rebuilds. */
GPtrArray *comparison_of(const GPtrArray *runs, Level level);
bool comparison_is_timed(const GPtrArray *runs);

static inline double sample_value(Sample sample, bool timed)
{
    return timed ? sample.seconds : sample.calls;
}

#endif
