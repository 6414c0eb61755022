/* Leads calls to their library's observer (observer.h). Callers are shielded. */
#ifndef WRAP_OBSERVERS_H
#define WRAP_OBSERVERS_H

#include "runtime/observer.h"
#include "runtime/paths.h"

/* The function's observer, loaded and started; or nullptr. The lock must not be held. */
const WrapObserver *observers_find(Hub *hub, Thread *thread, const WrapDescriptor *function);
/* Changes the call's body, and whether it is ignored. `inner` says that the library itself makes
 * it. The caller holds the lock. */
void observers_divert(const Hub *hub, const WrapObserver *observer, Call *call, bool inner);

#endif
