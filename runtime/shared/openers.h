/* Finds the functions of a shared library that end in a jump to dlopen or its like. Called from a
 * return stub, they would have the loader search by the runtime's run path, and not their caller's.
 */
#ifndef WRAP_OPENERS_H
#define WRAP_OPENERS_H

#include "runtime/shared/dynamic.h"

constexpr int OPENERS_MOST_SLOTS = 16;
constexpr int OPENERS_REMEMBERED = 509;

typedef struct {
    const Dynamic *dynamic;
    uintptr_t slots[OPENERS_MOST_SLOTS]; /* by which the library reaches those */
    size_t count;
    uintptr_t read[OPENERS_REMEMBERED]; /* pieces of code that need no second look, by a hash */
} Openers;

/* The settings may say that this very build has none. */
void openers_prepare(Openers *openers, const Dynamic *dynamic, Span settings);
bool openers_include(Openers *openers, const Elf64_Sym *function);

#endif
