/* The loaded program and shared objects. These call libc, and must not be called with the lock
 * held: the loader's own lock may be held by a thread that is about to make a wrapped call. */
#ifndef WRAP_MODULES_H
#define WRAP_MODULES_H

#include "runtime/state.h"

/* Calls `visit` for each module, the program first, until it returns true. */
typedef bool ModuleVisitor(const Module *module, void *context);
void modules_each(ModuleVisitor *visit, void *context);
/* How many have ever been loaded. */
uint64_t modules_loads();
bool modules_find(uintptr_t address, Module *module);
/* The same for a shielded thread whose registers are the program's. */
bool modules_find_for(Thread *thread, uintptr_t address, Module *module);

/* These only read memory. */
Range module_range(const Module *module);
typedef void NoteVisitor(const Elf64_Nhdr *note, void *context);
void module_each_note(const Module *module, const char *owner, uint32_t type, NoteVisitor *visit,
                      void *context);
void module_add_build_id(const Module *module, Text *text);

#endif
