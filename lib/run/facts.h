/* What a profile says besides its call trees. The bytes have passed profile_check. */
#ifndef WRAP_FACTS_H
#define WRAP_FACTS_H

#include "lib/run/model.h"
#include "runtime/common/text.h"

/* Sets, for each of the run's counters, its place among the process's or -1. Returns how many
 * the process has. */
unsigned facts_begin_process(Run *run, Span profile, int *counters);
/* Returns the Library or RunModule that a record stands for, or nullptr. */
void *facts_read_record(Run *run, const WrapRecord *record, uint32_t rank);
/* `end` is the time of its last event. */
void facts_end_process(Run *run, const WrapHeader *header, uint64_t calls, uint64_t end);
const char *facts_host(Span profile);

#endif
