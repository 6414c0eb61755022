/* Splitting a function's calls by the values of its arguments.
 *
 * The table holds a gate, a path of kind PATH_SPLIT, for which the trampoline asks here. Each set
 * of values has a variant: an ordinary path, with its own node and callees. */
#ifndef WRAP_ARGUMENTS_H
#define WRAP_ARGUMENTS_H

#include "runtime/common/picks.h"
#include "runtime/state.h"

/* Returns a gate in front of `rest`, which takes the calls past the limit; or nullptr. The caller
 * holds the lock. */
Path *arguments_make_gate(const Hub *hub, Thread *thread, Path *rest, const Picks *picks);

/* For the trampoline, with the gate and the ArchArguments. The first returns the call's variant,
 * or nullptr if it is new. The second, a ShieldedWork, makes it. */
Path *arguments_find(const Path *gate, const ArchArguments *arguments);
void *arguments_add(void *gate, void *arguments);

/* The gate's variant with the values of `model`, which is another thread's path. */
Path *arguments_find_like(const Path *gate, const Path *model);

#endif
