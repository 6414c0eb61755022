/* What wrapgen must know of a processor. Each has a file under arch/. */
#ifndef WRAP_TARGET_H
#define WRAP_TARGET_H

#include "runtime/common/text.h"

#include <elf.h>

typedef enum {
    USE_CALL,     /* a direct call or jump */
    USE_ADDRESS,  /* an address is made */
    USE_CONTENTS, /* the symbol's bytes or its size are read */
} Use;

typedef struct {
    Use use;
    bool exact;           /* `displacement` is known */
    int64_t displacement; /* of the place referred to, from the symbol */
} Reference;

typedef struct {
    const char *name; /* its folder under lib/wrapcc */
    const char *bfd_name;
    const char *emulation; /* the linker's -m */
    uint16_t machine;
    uint32_t relative_32; /* the relocation for a 32-bit distance */

    /* Says what a relocation does. `code` is its section, or empty if that is no code. */
    Reference (*classify)(const Elf64_Rela *relocation, Span code);
    /* Finds the next instruction from `*place` on that may compute an address in the same section
     * with no relocation. Leaves in `*place` where a relocation would be, and in `*address` the
     * result. */
    bool (*next_local_address)(Span code, size_t *place, uint64_t *address);
} Target;

extern const Target target_x86_64;

/* The target that this wrapgen wraps for. */
#define TARGET (&target_x86_64)

#endif
