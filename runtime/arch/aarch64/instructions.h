/* The A64 instructions that name a place by its distance. wrapgen reads them too, on any host. */
#ifndef WRAP_INSTRUCTIONS_H
#define WRAP_INSTRUCTIONS_H

#include <stdint.h>

constexpr int INSTRUCTION_SIZE = 4;
#define INSTRUCTION_BTI_C 0xd503245fU

typedef enum {
    INSTRUCTION_OTHER,
    INSTRUCTION_JUMP,         /* b */
    INSTRUCTION_CALL,         /* bl */
    INSTRUCTION_BRANCH,       /* b.cond, cbz, cbnz */
    INSTRUCTION_TEST_BIT,     /* tbz, tbnz */
    INSTRUCTION_ADDRESS,      /* adr */
    INSTRUCTION_PAGE,         /* adrp */
    INSTRUCTION_LITERAL,      /* ldr, ldrsw and prfm of a literal */
    INSTRUCTION_CALL_THROUGH, /* blr, with or without authentication; it has no target */
} InstructionKind;

typedef struct {
    InstructionKind kind;
    uint64_t target;
} Instruction;

static inline uint64_t instruction_signed(uint32_t word, unsigned low, unsigned bits)
{
    return (uint64_t)((int64_t)((uint64_t)word << (64 - low - bits)) >> (64 - bits));
}

static inline Instruction instruction_decode(uint32_t word, uint64_t address)
{
    const uint64_t near = address + INSTRUCTION_SIZE * instruction_signed(word, 5, 19);
    const uint64_t parts = instruction_signed(word, 5, 19) << 2 | (word >> 29 & 3);
    if ((word & 0x7c000000) == 0x14000000)
        return (Instruction){word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP,
                             address + INSTRUCTION_SIZE * instruction_signed(word, 0, 26)};
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        return (Instruction){INSTRUCTION_BRANCH, near};
    if ((word & 0x7e000000) == 0x36000000)
        return (Instruction){INSTRUCTION_TEST_BIT,
                             address + INSTRUCTION_SIZE * instruction_signed(word, 5, 14)};
    if ((word & 0x9f000000) == 0x10000000)
        return (Instruction){INSTRUCTION_ADDRESS, address + parts};
    if ((word & 0x9f000000) == 0x90000000)
        return (Instruction){INSTRUCTION_PAGE, (address & ~UINT64_C(0xfff)) + (parts << 12)};
    if ((word & 0x3b000000) == 0x18000000)
        return (Instruction){INSTRUCTION_LITERAL, near};
    return (Instruction){
        (word & 0xfeff0000) == 0xd63f0000 ? INSTRUCTION_CALL_THROUGH : INSTRUCTION_OTHER, 0};
}

#endif
