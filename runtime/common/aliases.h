/* What follows from names alone, for archives and shared libraries alike. */
#ifndef WRAP_COMMON_ALIASES_H
#define WRAP_COMMON_ALIASES_H

#include "runtime/common/text.h"

/* `fftw3` for `/x/libfftw3.so.3` and `libfftw3.a`. */
Span library_short_name(const char *path);

/* Orders the aliases of a function so that the first names its row: the fewest leading
 * underscores, then the shortest, leaving out any `@version`. */
int alias_compare(const char *left, const char *right);

/* Names a Fortran binding as in C: with the prefix `MPI_`, `mpi_send_f08_` gives `MPI_Send`. Adds
 * that as a symbol and a display name, and returns true, if it differs. `prefix` may be nullptr. */
bool alias_add_c_name(Text *names, const char *prefix, const char *symbol);

typedef enum {
    CALLING_ORDINARY,
    CALLING_BY_RETURN_ADDRESS, /* it can be counted, but must see its real caller */
    CALLING_SPECIAL,           /* it must be left alone */
} Calling;

Calling alias_calling(const char *symbol);
/* The loader searches from the module that these return to. A function that ends in a jump to one
 * depends on its return address too. */
bool alias_searches_from_caller(const char *symbol);

#endif
