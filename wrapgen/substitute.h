/* Puts wrapped libraries in the place of plain ones on a linker's line. */
#ifndef WRAP_SUBSTITUTE_H
#define WRAP_SUBSTITUTE_H

#include "lib/link/request.h"

/* Replaces each requested library among `words` by a generated linker script. `linker` is the real
 * linker's command. Dies with a message if a library cannot be wrapped. */
void substitute_libraries(const Request *request, const GPtrArray *linker, GPtrArray *words);

#endif
