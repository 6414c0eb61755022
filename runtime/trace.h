/* WRAP_MODE=trace. A thread writes its events (probe.c) into a chunk in the profile, so a killed
 * process loses none, and appends each full chunk to the process's trace file. Callers are
 * shielded. */
#ifndef WRAP_TRACE_H
#define WRAP_TRACE_H

#include "runtime/settings.h"

/* Sets the hub's limit, once its launcher is known. */
void trace_read_settings(Hub *hub, const Invocation *invocation);
/* For a new thread, whose record is `reference`. The caller holds the lock. */
void trace_start(const Hub *hub, Thread *thread, WrapReference reference);
/* A ShieldedWork: empties a Thread's chunk. Returns nullptr if its trace has ended instead. */
void *trace_flush(void *context, void *unused);

#endif
