/* A relocation's type says what it is for, but for one case: -fno-plt calls through the GOT, and
 * there the load looks like the taking of an address. */
#include "wrapgen/target.h"

#include "runtime/arch/aarch64/instructions.h"
#include "wrapgen/arch/aarch64/loaded_calls.h"

#include <string.h>

static Reference classify(const Elf64_Rela *relocation, Span)
{
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_AARCH64_CALL26:
        return reference_of_call(false, relocation->r_addend);
    case R_AARCH64_JUMP26:
    case R_AARCH64_CONDBR19:
    case R_AARCH64_TSTBR14:
        return reference_of_call(true, relocation->r_addend);
    case R_AARCH64_ABS64:
    case R_AARCH64_ABS32:
    case R_AARCH64_ADR_PREL_LO21:
    case R_AARCH64_ADR_PREL_PG_HI21:
    case R_AARCH64_ADR_PREL_PG_HI21_NC:
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_LD64_GOT_LO12_NC:
    case R_AARCH64_LD64_GOTPAGE_LO15:
    case R_AARCH64_GOT_LD_PREL19:
    case R_AARCH64_MOVW_UABS_G0_NC:
        return reference_at(USE_ADDRESS, relocation->r_addend);
    case R_AARCH64_LD_PREL_LO19:
    case R_AARCH64_LDST8_ABS_LO12_NC:
    case R_AARCH64_LDST16_ABS_LO12_NC:
    case R_AARCH64_LDST32_ABS_LO12_NC:
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LDST128_ABS_LO12_NC:
        return (Reference){.use = USE_CONTENTS};
    default:
        return (Reference){.use = USE_ADDRESS};
    }
}

static uint32_t word_at(Span code, size_t place)
{
    uint32_t word = 0;
    if (place + sizeof word <= code.size)
        memcpy(&word, code.data + place, sizeof word);
    return word;
}

/* `kinds` has a bit for each InstructionKind. */
static bool next_of_kind(Span code, size_t *place, Lead *lead, unsigned kinds)
{
    for (; *place < code.size; *place += INSTRUCTION_SIZE) {
        const Instruction instruction = instruction_decode(word_at(code, *place), *place);
        if (kinds >> instruction.kind & 1) {
            *lead = (Lead){*place, instruction.target, false, instruction.kind == INSTRUCTION_CALL};
            *place += INSTRUCTION_SIZE;
            return true;
        }
    }
    return false;
}

static bool next_address(Span code, size_t *place, Lead *lead)
{
    return next_of_kind(code, place, lead, 1U << INSTRUCTION_ADDRESS);
}

static bool next_branch(Span code, size_t *place, Lead *lead)
{
    return next_of_kind(code, place, lead,
                        1U << INSTRUCTION_CALL | 1U << INSTRUCTION_JUMP | 1U << INSTRUCTION_BRANCH |
                            1U << INSTRUCTION_TEST_BIT);
}

/* `adrp x16, page; ldr x17, [x16, offset]`, maybe after `bti c`. */
static uint64_t slot_of_entry(Span code, uint64_t start)
{
    const size_t place = word_at(code, 0) == INSTRUCTION_BTI_C ? INSTRUCTION_SIZE : 0;
    const Instruction page = instruction_decode(word_at(code, place), start + place);
    const uint32_t load = word_at(code, place + INSTRUCTION_SIZE);
    return page.kind == INSTRUCTION_PAGE && (load & 0xffc003ff) == 0xf9400211
               ? page.target + (load >> 10 & 0xfff) * sizeof(uint64_t)
               : 0;
}

const Target target_aarch64 = {
    .name = "aarch64",
    .emulations = (const char *const[]){"aarch64linux", "aarch64elf", nullptr},
    .protection = "-mbranch-protection=bti",
    .machine = EM_AARCH64,
    .relative_32 = R_AARCH64_PREL32,
    .slot_relocation = R_AARCH64_JUMP_SLOT,
    .classify = classify,
    .next_address = next_address,
    .next_branch = next_branch,
    .slot_of_entry = slot_of_entry,
    .route_calls = loaded_calls_route,
};
