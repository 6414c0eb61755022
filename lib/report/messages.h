/* MPI's messages: by call site, and between ranks. */
#ifndef WRAP_MESSAGES_H
#define WRAP_MESSAGES_H

#include "lib/basics/formats.h"
#include "lib/report/lines.h"

/* Prints nothing for a run without messages. */
void messages_print(const Run *run, const Terminal *terminal, const ViewOptions *options,
                    unsigned limit);
json_t *messages_flows_to_json(const Run *run);

#endif
