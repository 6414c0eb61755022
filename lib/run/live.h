/* Reading a process that is still running on this machine. Nothing here stops it or writes to it.
 */
#ifndef WRAP_LIVE_H
#define WRAP_LIVE_H

#include "runtime/layout.h"

#include <stddef.h>

/* Copies the start of a file that is being written, a whole word at a time. */
void live_copy(int file, uint64_t *words, size_t size);
/* Takes a copy of a checked profile. If its process runs here, moves its header's `end` to now and
 * fills in its use of the processor and of memory; and says whether it does. */
bool live_catch_up(WrapHeader *header);

#endif
