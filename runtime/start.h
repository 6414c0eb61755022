/* Starting the runtime ahead of its own constructor. */
#ifndef WRAP_START_H
#define WRAP_START_H

#include "runtime/state.h"

typedef void StartFunction(int argument_count, char **arguments, char **variables);

typedef struct EntryMirror {
    const void *entry; /* nullptr while calls need no trampoline */
    struct EntryMirror *next;
} EntryMirror;

/* Does nothing the second time. */
StartFunction start_copy;
/* Keeps its `entry` pointing at the trampoline for the mode, once the copy has joined a hub. */
void start_mirror_entry(EntryMirror *mirror);
/* A rank records even if it makes no call, or it could not be told from one that is missing; and
 * so does a process in standby, which must take orders. The caller is shielded. */
void start_recording_if_due(Hub *hub);

#endif
