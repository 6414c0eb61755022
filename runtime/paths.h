/* A thread's call tree, kept as a hash table that the trampoline searches. Callers are the thread
 * itself, shielded. */
#ifndef WRAP_PATHS_H
#define WRAP_PATHS_H

#include "runtime/common/picks.h"
#include "runtime/state.h"

/* What is known of a call before its path is made. */
typedef struct {
    const WrapDescriptor *descriptor; /* has its id */
    uintptr_t site, body;
    const Module *module; /* holds the site; nullptr if none does */
    const Module *home;   /* holds the function, or nullptr */
    const Picks *picks;
    bool tail;
    bool ignored;
} Call;

/* The path of a call from the innermost open one, or nullptr. */
Path *paths_find(const Hub *hub, const Thread *thread, uint32_t id, uintptr_t site);

/* Together, these make each call find its path anew. Any thread that holds the lock may ask. */
void paths_forget(Session *session, Thread *thread);
void paths_drop_hints(Thread *thread);

/* These return nullptr if memory has run out. The caller holds the lock. */
Path *paths_start(const Hub *hub, Thread *thread, WrapReference thread_record);
Path *paths_add(const Hub *hub, Thread *thread, const Call *call);
/* A path like `model`, with its own node and callees, and not in the table. */
Path *paths_add_variant(const Hub *hub, Thread *thread, const Path *model);

#endif
