/* Stands in for the linker (lib/link/request.h says why), under any of a linker's names. */
#ifndef WRAP_LINKER_H
#define WRAP_LINKER_H

#include <glib.h>

/* Wraps the libraries that the driver's request names, and becomes the real linker. */
[[noreturn]] void linker_run(const char *name, GPtrArray *arguments);

#endif
