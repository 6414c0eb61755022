/* The Thread of each thread. No key or destructor marks a thread's end: its calls count to the
 * very last, and the kernel is asked whether it still exists. Callers are shielded. */
#ifndef WRAP_THREADS_H
#define WRAP_THREADS_H

#include "runtime/state.h"

/* The calling thread's, made if need be; nullptr if memory has run out. Takes the lock. */
Thread *threads_current(Hub *hub);
/* The calling thread's, if any copy has made one. The caller holds the lock. */
Thread *threads_find(const Session *session);

#endif
