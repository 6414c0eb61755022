/* The runtime's few lines on standard error. */
#ifndef WRAP_MESSAGE_H
#define WRAP_MESSAGE_H

#include "runtime/state.h"

/* Remembers which file standard error is. If the program closes it and its number goes to another
 * file, nothing is written there. */
void message_start(Hub *hub);
bool message_goes_to_terminal();

/* Writes "wrap: ", the parts up to a nullptr, and a newline, raising no signal. The caller is
 * shielded; `hub` is nullptr before there is one. */
void message_write(const Hub *hub, const char *const *parts);
#define MESSAGE(hub, ...) message_write(hub, (const char *const[]){__VA_ARGS__, nullptr})

/* Says something that limits the figures, once for a launch, and notes it in the file for the
 * report. The caller holds the lock, and the session is open. */
void message_note(const Hub *hub, const char *sentence);
/* Says once that calls go unrecorded, and notes it in the file. The caller holds the lock. */
void message_out_of_memory(Hub *hub);

/* strerror, for a result of -errno. */
const char *message_for_error(long result);

#endif
