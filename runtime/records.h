/* What the profile says in words: the process, its libraries, functions and modules. Each is
 * written once, when first needed. Callers hold the lock; a result of 0 means no memory. */
#ifndef WRAP_RECORDS_H
#define WRAP_RECORDS_H

#include "runtime/modules.h"

/* Starts the session's file. */
bool records_open(const Hub *hub);
/* Leaves a sentence for the report. Returns whether it is new. */
bool records_note(const Hub *hub, const char *sentence);
/* The descriptor has its id. `home` may be nullptr. */
WrapReference records_function(const Hub *hub, const WrapDescriptor *descriptor,
                               const Module *home);
WrapReference records_module(const Hub *hub, const Module *module);
/* Says in this and later sessions' files, once they have begun, that the module is of a measured
 * shared library. The note must last. */
void records_home(Hub *hub, const Elf64_Nhdr *library, const Module *module);

#endif
