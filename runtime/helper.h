/* Threads of the runtime's own.
 *
 * libc does not know of them. So the program stays single-threaded in libc's eyes, needs no
 * -lpthread, and ends when its own last thread does. Whoever starts or stops one holds the lock and
 * is shielded; the thread inherits that and never takes a signal. It must not call libc. */
#ifndef WRAP_HELPER_H
#define WRAP_HELPER_H

#include "runtime/state.h"

/* Runs body(session) in this copy's code. Unless it shares the program's descriptors, it starts
 * with a copy of them. */
bool helper_start(Session *session, Helper *helper, void (*body)(void *), bool shares_descriptors);
/* For a thread that opens files. With descriptors of its own, the program's are numbered as ever;
 * but its copies of them would keep pipes open. */
void helper_close_descriptors();
/* For the thread itself. Returns false, at once, when it is to end. */
bool helper_sleep(Helper *helper, uint64_t nanoseconds);
/* If it runs this copy's code, returns when the thread is gone. */
void helper_stop_if_own(Helper *helper);

#endif
