/* The calls that -fno-plt makes: a function's address is loaded from the GOT, and called later. */
#ifndef WRAP_LOADED_CALLS_H
#define WRAP_LOADED_CALLS_H

#include "wrapgen/templates.h"

CallRouter loaded_calls_route;

#endif
