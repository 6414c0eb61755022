/* Threads that help with another thread's call (observer.h). A helper's tree gets a copy of the
 * path to that call, with no calls of its own, so readers add the work up under the call.
 *
 * A helper sleeps in its library until the next team, and never sees this one end. So the leader
 * sets the helper's `end`, and the helper closes its last region by that when it next joins. */
#ifndef WRAP_TEAMS_H
#define WRAP_TEAMS_H

#include "runtime/observer.h"
#include "runtime/state.h"

void teams_begin(WrapTeam *team);
WrapRole teams_join(WrapTeam *team);
void teams_end(const WrapTeam *team);
/* Closes what a helper has left open. Its idle time since then belongs to nothing. */
void teams_settle(const Hub *hub, Thread *thread);

/* wrap_adopt and wrap_release. */
void teams_adopt(const Path *place);
void teams_release();

#endif
