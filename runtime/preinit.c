/* wrapcc links this into programs. It starts the runtime before any shared library's constructor,
 * since those can call the program's wrapped functions. */
#include "runtime/start.h"

/* Absent if the program uses nothing of the wrapped libraries. They are not declared hidden:
 * gold gives an absent hidden symbol the load address, not 0. */
[[gnu::weak]] extern StartFunction WRAP_START;
[[gnu::weak]] extern StartFunction WRAP_START_SHARED;

static void start_early(int argument_count, char **arguments, char **variables)
{
    if (WRAP_START)
        WRAP_START(argument_count, arguments, variables);
    if (WRAP_START_SHARED)
        WRAP_START_SHARED(argument_count, arguments, variables);
}

[[gnu::used, gnu::section(".preinit_array")]] static StartFunction *hook = start_early;
