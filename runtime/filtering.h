/* Filters at run time: WRAP_FILTER, and those from wrapprof control. A function that is left out
 * soon has its entry bypass the trampoline. */
#ifndef WRAP_FILTERING_H
#define WRAP_FILTERING_H

#include "runtime/state.h"

/* For a shielded thread that does not hold the lock. `rules` may be nullptr. */
bool filtering_includes(const char *rules, Thread *thread, const WrapDescriptor *function);
/* Takes the lock, and says whether the function is measured under the filter that then holds. */
bool filtering_lock_with_verdict(Hub *hub, Thread *thread, const WrapDescriptor *function);

/* These two need the lock. The function must last as long as this copy of the runtime. */
void filtering_bypass(Hub *hub, WrapDescriptor *function);
void filtering_replace(Hub *hub, const char *rules);

/* As far as is known without asking a later filter, which is done for each path. */
static inline bool filtering_leaves_out(const Hub *hub, const WrapDescriptor *function)
{
    return function->flags & WRAP_FUNCTION_UNCOUNTED ||
           (function->flags & FUNCTION_FILTERED && !hub->later_rules);
}

#endif
