/* The positions of a run's call sites, kept with the run for when its program is rebuilt or not at
 * hand. docs/format.md describes their fields. */
#ifndef WRAP_KEPT_H
#define WRAP_KEPT_H

#include "lib/run/positions.h"
#include "runtime/common/text.h"

#define KEPT_FILE "sites.names"

/* The sites of the module with this key follow. */
void kept_add_module(GString *fields, const char *key);
void kept_add_site(GString *fields, uint32_t return_address, const GArray *positions);

/* For each module's key, a table of its sites' Positions by address. The bytes need not be trusted.
 */
GHashTable *kept_parse(Span fields);

/* Says whether the run's folder is this user's, and lacks a file that is as new as the run. */
bool kept_is_due(const char *folder, uint64_t end_unix_ns);
/* A failure passes quietly: the user has asked for something else. */
void kept_write(const char *folder, const GString *fields);

#endif
