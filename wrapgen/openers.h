/* At start-up the runtime reads each measured function of a shared library for a jump to dlopen or
 * its like. Most libraries only call those, and a link that has seen so spares it the search. */
#ifndef WRAP_WRAPGEN_OPENERS_H
#define WRAP_WRAPGEN_OPENERS_H

#include "runtime/common/text.h"

/* The library's build ID in hex, if it calls such functions and never jumps to one. Else, and in
 * doubt, "". The caller frees it. */
char *openers_rule_out(Span file);

#endif
