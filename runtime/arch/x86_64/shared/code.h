/* The x86-64 code that the runtime writes for shared libraries. */
#ifndef WRAP_CODE_H
#define WRAP_CODE_H

#include "runtime/state.h"

enum {
    CODE_SLOT_STUB_SIZE = 64,
    CODE_ENTRY_STUB_SIZE = 128,
    CODE_LOOK_AHEAD = 32, /* bytes past a function's end that may be read */
    CODE_SLOT_RELOCATION = R_X86_64_JUMP_SLOT,
};

static inline bool code_relocation_is_address(uint32_t type)
{
    return type == R_X86_64_GLOB_DAT || type == R_X86_64_64 || type == R_X86_64_RELATIVE;
}

/* What a function's first bytes are to be replaced by. */
typedef struct {
    uintptr_t place;
    uint64_t bytes;
    size_t size;
} CodeJump;

/* Writes the hand-over to the trampoline at `*entry`, and returns where more code can go. While
 * that is NULL, calls go straight on there. */
uint8_t *code_write_entry(uint8_t *code, const WrapDescriptor *descriptor,
                          const void *const *entry);
void code_write_jump_through(uint8_t *code, const uintptr_t *target);

/* Writes code at `moved` that does what the function's first instructions do and goes on in it,
 * and describes the jump to `stub` that can replace them. Returns false if that is not safe. */
bool code_move_start(Range function, uint8_t *moved, const uint8_t *stub, CodeJump *jump);

#endif
