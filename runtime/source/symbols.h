/* Names from the symbol tables of the loaded modules' files. The caller holds the lock. */
#ifndef WRAP_SOURCE_SYMBOLS_H
#define WRAP_SOURCE_SYMBOLS_H

#include "runtime/state.h"

/* The symbol of the function that starts there, which stays valid. nullptr if the file has none, or
 * is no longer the one that was loaded. */
const char *symbols_name_at(Hub *hub, const Module *module, uintptr_t address);

#endif
