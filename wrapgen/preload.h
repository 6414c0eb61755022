/* wraprun: measuring a program that was never relinked. */
#ifndef WRAP_PRELOAD_H
#define WRAP_PRELOAD_H

#include "lib/link/request.h"

/* Becomes the command, with the runtime preloaded into it and into all that it starts. */
[[noreturn]] void preload_run(const Request *request, const GPtrArray *command);

#endif
