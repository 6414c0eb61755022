/* Where a function's parameters are passed, from their types. */
#ifndef WRAP_PARAMETERS_H
#define WRAP_PARAMETERS_H

#include <elfutils/libdw.h>

/* Words such as `n=1i in=2p *in=*2d`: what a user may write in WRAP_ARGS, and the numbered argument
 * that it stands for. They stop at the first parameter whose place is not certain, such as a
 * structure. The caller frees the result. */
char *parameters_describe(Dwarf_Die *function);

#endif
