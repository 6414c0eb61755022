/* wrapcc, wrapcxx and wrapfc. */
#ifndef WRAP_DRIVER_H
#define WRAP_DRIVER_H

#include <glib.h>

/* Runs the compiler, which `variable` or else `fallback` names unless the arguments do, and ends as
 * it does. */
[[noreturn]] void driver_run(GPtrArray *arguments, const char *variable, const char *fallback);

#endif
