/* Which launch a process belongs to, and its rank there, from what launchers leave behind. */
#ifndef WRAP_LAUNCHER_H
#define WRAP_LAUNCHER_H

#include "runtime/settings.h"

/* The launch is the same in all ranks, or else in all that one wraprun starts. */
Launcher launcher_identify(const Invocation *invocation);

/* What every rank would say is said by the first alone. */
static inline bool launcher_speaks(const Launcher *launcher)
{
    return launcher->rank == WRAP_NO_RANK || launcher->rank == 0;
}

#endif
