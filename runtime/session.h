/* The recording of one process. Callers are shielded and hold the lock. */
#ifndef WRAP_SESSION_H
#define WRAP_SESSION_H

#include "runtime/state.h"

/* Gives the hub a new session, with no file yet. Returns false if memory has run out. */
bool session_start(Hub *hub);
/* Makes sure that the session is this process's own, and has its file and its clock. */
bool session_open(Hub *hub);
/* Pauses or resumes all threads, as the two wishes come to. A pause is taken out of the open calls
 * of `asker`, which may be nullptr. */
void session_steer(Hub *hub, WrapControl control, bool paused_by_program, const Thread *asker);
/* Turns count mode into profile mode that has been paused from the start. session_steer follows. */
void session_begin_timing(Hub *hub);
/* Marks the file as finished. Calls that come later still are recorded. */
void session_finish(const Hub *hub);

#endif
