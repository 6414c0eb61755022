/* Looks for jumps into the bytes that a diversion would replace. In doubt, there is one. */
#ifndef WRAP_JUMPS_H
#define WRAP_JUMPS_H

#include "runtime/state.h"

/* Those whose target is in the instruction. */
bool jumps_lead_into(Range function, Range replaced);
/* The same from the code on either side, within `segment`. Hand-written functions share their
 * bodies so, as GMP's mpn_mul_1c does with mpn_mul_1. */
bool jumps_of_neighbours_lead_into(Range function, Range segment, Range replaced);
/* Those through a register or memory, as of a `switch` or a computed `goto`. */
bool jumps_by_table_lead_into(Range function, Range replaced);

#endif
