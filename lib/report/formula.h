/* The columns that --derive adds: arithmetic on a row's counters, calls and seconds. */
#ifndef WRAP_FORMULA_H
#define WRAP_FORMULA_H

#include "lib/run/model.h"

typedef struct {
    char *name;
    GArray *steps;
} Formula;

/* Reads `NAME=EXPRESSION`, given the counters' names. Returns nullptr and sets `error`, which the
 * caller frees, if it is bad. */
Formula *formula_parse(const char *text, const GPtrArray *counters, char **error);
void formula_free(void *data);
/* The user's formulas, after instructions per cycle where the run has both. Dies of a bad one. */
GPtrArray *formulas_for(const Run *run, const GPtrArray *texts);

/* Not finite after a division by zero. */
double formula_value(const Formula *formula, const Figures *figures, bool inclusive);

#endif
