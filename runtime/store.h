/* The profile file, mapped into the process piece by piece. Every count is in it the moment it is
 * made, so a killed process loses nothing. No descriptor stays open.
 *
 * If the file cannot be made or cannot grow, the store says so once and goes on in plain memory.
 * Callers hold the lock. */
#ifndef WRAP_STORE_H
#define WRAP_STORE_H

#include "runtime/state.h"

#define STORE_DRAFT_SUFFIX ".new"

/* The name of the session's file. */
void store_add_file_name(Text *path, const Session *session);
/* Makes the run's folder and this process's file, under a name that readers pass over. Returns
 * false only if memory has run out. */
bool store_create(const Hub *hub, Store *store);
/* Gives the file its real name, once the header is filled in. */
void store_publish(const Hub *hub, Store *store);

/* Returns a record of zeros with its size and type set, or nullptr if memory has run out. Readers
 * see it after store_commit. */
void *store_add(const Hub *hub, WrapRecordType type, size_t size, size_t alignment,
                WrapReference *reference);
void store_commit(Store *store);

#endif
