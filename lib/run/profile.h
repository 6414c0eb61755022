/* Reads one process's profile file (runtime/layout.h). The bytes are not trusted. */
#ifndef WRAP_PROFILE_H
#define WRAP_PROFILE_H

#include "lib/run/model.h"
#include "runtime/common/text.h"

/* Adds the process to the run. If the file is bad, leaves the run alone and returns why; the caller
 * frees that. The bytes must start on a multiple of 8. */
char *profile_add(Run *run, Span file);

#endif
