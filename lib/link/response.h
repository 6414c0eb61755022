/* Response files (`@FILE`), as gcc and the linkers read them. */
#ifndef WRAP_RESPONSE_H
#define WRAP_RESPONSE_H

#include <glib.h>

constexpr int RESPONSE_MAX_SIZE = 256 << 20;
constexpr int RESPONSE_MAX_DEPTH = 64;

/* Returns the words with each response file replaced by its own, at any depth. An `@word` that
 * names no regular file stays, as it does for gcc. Dies if a file is binary or includes itself. */
GPtrArray *response_expand(const GPtrArray *words, bool *expanded);
/* Moves the words from `first` on into a response file in memory, for a line that may be too long
 * to pass otherwise. */
void response_collapse(GPtrArray *words, guint first);

#endif
