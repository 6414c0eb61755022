/* Light mode's clock: a helper that writes the time to the Pulse about once a millisecond. */
#ifndef WRAP_TICKER_H
#define WRAP_TICKER_H

#include "runtime/state.h"

void ticker_start(const Hub *hub);

#endif
