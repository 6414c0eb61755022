/* Looks for jumps into the bytes that a diversion would replace. In doubt, there is one. */
#ifndef WRAP_JUMPS_H
#define WRAP_JUMPS_H

#include "runtime/state.h"

/* Those whose target is in the instruction. */
bool jumps_lead_into(Range function, Range replaced);
/* Those through a register or memory, as of a `switch` or a computed `goto`. */
bool jumps_by_table_lead_into(Range function, Range replaced);

#endif
