/* Checks a profile file's structure, so that its reader need not. */
#ifndef WRAP_PROFILE_CHECK_H
#define WRAP_PROFILE_CHECK_H

#include "runtime/common/text.h"

/* Returns NULL if the records up to the header's `used` are whole, their strings end, and each
 * reference leads back to a record of the right type. Else says why; the caller frees that. */
char *profile_check(Span file);

#endif
