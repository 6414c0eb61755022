/* The code that the runtime writes for shared libraries. Each processor has it in
 * arch/TARGET/shared/. */
#ifndef WRAP_CODE_H
#define WRAP_CODE_H

#include "runtime/state.h"

enum {
    CODE_SLOT_STUB_SIZE = 64,
    CODE_ENTRY_STUB_SIZE = 160,
    CODE_LOOK_AHEAD = 32, /* bytes past a function's or a segment's end that may be read */
};

/* What a function's first bytes are to be replaced by. */
typedef struct {
    uintptr_t place;
    uint64_t bytes;
    size_t size;
} CodeJump;

/* Writes the hand-over to the trampoline at `*entry`, and returns where more code can go. While
 * that is nullptr, or the descriptor says to bypass it, calls go straight on there. So do those
 * from its inner sites. */
uint8_t *code_write_entry(uint8_t *code, const SharedDescriptor *shared, const void *const *entry);
/* Writes a jump to `*target`, as a PLT entry would make it for `slot`. */
void code_write_jump_through(uint8_t *code, const uintptr_t *target, uintptr_t slot);

/* Writes code at `moved` that does what the function's first instructions do and goes on in it,
 * and describes the jump to `stub` that can replace them. Returns false if that is not safe.
 * `segment` is the code that may be read. */
bool code_move_start(Range function, Range segment, uint8_t *moved, const uint8_t *stub,
                     CodeJump *jump);

typedef struct {
    uintptr_t target; /* 0 if it is not known */
    bool through;     /* it goes to the address that is kept at `target` */
    bool is_last;     /* it never goes on to the next instruction */
} CodeExit;

/* The first jump, branch or return from `*next` on, which is moved past it; or to `end`, if there
 * is none or the code cannot be read. */
CodeExit code_next_exit(uintptr_t *next, uintptr_t end);

/* Makes sure that the processor sees new code. */
void code_publish(Range range);
/* The PROT_… bits that the loader adds for a module's code. */
int code_protection(const Module *module);

#endif
