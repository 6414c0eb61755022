/* The names of the events that can be counted: perf's, and PAPI's common presets. */
#ifndef WRAP_EVENTS_H
#define WRAP_EVENTS_H

#include "runtime/state.h"

/* Takes a name, which may end in :u or :k. Returns false if it means nothing. */
bool events_parse(Span name, Event *event);

#endif
