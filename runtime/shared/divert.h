/* Sends a shared library's calls through the trampoline. No function's address changes, and the
 * loader still decides what each name means, so versions, IFUNCs, overrides and dlsym are as
 * before.
 *
 * A call by name goes through a slot of the caller's PLT, which is pointed at a stub. A function
 * whose address is taken can be called from anywhere, so its first instructions are moved to a stub
 * and replaced by a jump. */
#ifndef WRAP_DIVERT_H
#define WRAP_DIVERT_H

#include "runtime/shared/library.h"

/* `relocation` is the slot's, in the module `caller`. */
void divert_slot(const Dynamic *caller, const Elf64_Rela *relocation, Library *library,
                 Function *function, bool counted);
/* `entry` is where its code starts. `quiet` says that no thread can be running it. If it cannot be
 * done, the report will say so. `function` may be nullptr. */
void divert_entry(Library *library, Function *function, uintptr_t entry, bool quiet);

#endif
