/* The names of symbols. Returned strings are the caller's. */
#ifndef WRAP_SYMBOLS_H
#define WRAP_SYMBOLS_H

/* A wrapped function's own code goes by its name and this. */
#define SYMBOL_REAL_SUFFIX ".real"

/* `f@@V2` gives `f`. */
char *symbol_without_version(const char *symbol);
/* The name as the source has it: C++ and Fortran module procedures are demangled. */
char *symbol_display_name(const char *symbol);
/* The same, but nullptr for a symbol that is its own name. */
char *symbol_demangled(const char *symbol);

#endif
