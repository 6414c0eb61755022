/* A function's figures by the values of its arguments. */
#ifndef WRAP_RUN_ARGUMENTS_H
#define WRAP_RUN_ARGUMENTS_H

#include "lib/run/model.h"

#include <jansson.h>

typedef struct {
    const RunFunction *function;
    json_t *labels;
    json_t *values; /* nullptr for the sum of the calls past the limit */
    Figures figures;
} ArgumentRow;

/* Finds the row for a checked record, or adds it to the function's `by_arguments`. */
ArgumentRow *arguments_row(RunFunction *function, const WrapArguments *record);
/* `m=8 n=4`. The caller frees it. */
char *arguments_describe(const ArgumentRow *row);

#endif
