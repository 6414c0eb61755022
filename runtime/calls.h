/* Where the trampoline turns when it cannot go on by itself. Each is a ShieldedWork, and `slot` is
 * where the call's return address is. */
#ifndef WRAP_CALLS_H
#define WRAP_CALLS_H

/* Returns the Path of a call, or nullptr if the trampoline has no more to record. */
void *calls_enter(void *descriptor, void *slot);
/* Makes the Frame of a call that returns the innermost, and returns it; nullptr if it has none, as
 * when a coroutine resumes in another thread. */
void *calls_find_frame(void *unused, void *slot);

#endif
