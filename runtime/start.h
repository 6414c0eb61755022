/* Starting the runtime ahead of its own constructor. */
#ifndef WRAP_START_H
#define WRAP_START_H

#include "runtime/layout.h"

typedef void StartFunction(int argument_count, char **arguments, char **variables);

/* Does nothing the second time. */
StartFunction start_copy;
/* The trampoline for the mode, once the copy has joined a hub. */
const void *start_entry(void);

#endif
