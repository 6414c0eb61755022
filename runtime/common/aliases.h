/* What follows from names alone, for archives and shared libraries alike. */
#ifndef WRAP_COMMON_ALIASES_H
#define WRAP_COMMON_ALIASES_H

#include "runtime/common/text.h"

/* `fftw3` for `/x/libfftw3.so.3` and `libfftw3.a`. */
Span library_short_name(const char *path);

/* Orders the aliases of a function so that the first names its row: the fewest leading
 * underscores, then the shortest, leaving out any `@version`. */
int alias_compare(const char *left, const char *right);

typedef enum {
    CALLING_ORDINARY,
    CALLING_BY_RETURN_ADDRESS, /* it can be counted, but must see its real caller */
    CALLING_SPECIAL,           /* it must be left alone */
} Calling;

Calling alias_calling(const char *symbol);

#endif
