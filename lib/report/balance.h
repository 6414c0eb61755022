/* How evenly ranks and threads share the work. Returned strings are the caller's. */
#ifndef WRAP_BALANCE_H
#define WRAP_BALANCE_H

#include "lib/report/lines.h"

/* The worst imbalance between ranks, in a sentence; or nullptr if none matters. */
char *balance_describe(const Run *run, const Terminal *terminal);
/* `1.20 s (3)`: the least or the most, and its rank. */
char *balance_extreme(const Terminal *terminal, const Spread *spread, Measure measure, bool most);
/* The tables that apply, for these functions or call sites. */
void balance_print(const Run *run, const Terminal *terminal, const GArray *lines, unsigned limit);

#endif
