/* The report's rows by argument values. */
#ifndef WRAP_REPORT_ARGUMENTS_H
#define WRAP_REPORT_ARGUMENTS_H

#include "lib/basics/formats.h"
#include "lib/report/lines.h"

#include <jansson.h>

/* A table for the functions among `lines` that have them. */
void arguments_print(const Run *run, const Terminal *terminal, const GArray *lines,
                     const ViewOptions *options);
/* Adds `by_arguments` to the function's object, if it has them. */
void arguments_add_keys(json_t *object, const Run *run, const ViewOptions *options,
                        const RunFunction *function);
void arguments_print_csv(const Run *run, const ViewOptions *options);

#endif
