/* What every view says of the run as a whole. */
#ifndef WRAP_SUMMARY_H
#define WRAP_SUMMARY_H

#include "lib/basics/formats.h"
#include "lib/basics/table.h"
#include "lib/run/model.h"

/* `3 of 4 ranks`. The caller frees it. */
char *summary_describe_processes(const Run *run);
void summary_print_header(const Run *run, const Terminal *terminal);
/* The calls still open, and whatever limits the figures. */
void summary_print_footer(const Run *run, const Terminal *terminal);
/* Both, as the keys that a view's JSON starts with. */
json_t *summary_to_json(const Run *run);

#endif
