/* Light mode's clock: a thread that writes the time to the Pulse about once a millisecond.
 *
 * libc does not know of it. So the program stays single-threaded in libc's eyes, needs no
 * -lpthread, and ends when its own last thread does. Callers hold the lock and are shielded; the
 * thread inherits that and never takes a signal. */
#ifndef WRAP_TICKER_H
#define WRAP_TICKER_H

#include "runtime/state.h"

/* Starts the thread in this copy's code. */
void ticker_start(Session *session);
/* Returns when the thread is gone. */
void ticker_stop(Session *session);

#endif
