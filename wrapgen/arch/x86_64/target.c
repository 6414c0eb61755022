/* A relocation does not say whether it is a call: older assemblers use PC32 for both calls and
 * addresses, and -fno-plt calls through the GOT. The bytes before it do. */
#include "wrapgen/target.h"

#include <string.h>

constexpr int CALL = 0xe8;
constexpr int JUMP = 0xe9;
constexpr int TWO_BYTE = 0x0f;
constexpr int LEA = 0x8d;
constexpr int INDIRECT = 0xff;
constexpr int CALL_THROUGH = 0x15;
constexpr int JUMP_THROUGH = 0x25;
constexpr int FIELD = 4;

static uint8_t byte_before(Span code, uint64_t place, unsigned distance)
{
    return place >= distance && place <= code.size ? (uint8_t)code.data[place - distance] : 0;
}

static bool is_branch(Span code, uint64_t place)
{
    const uint8_t last = byte_before(code, place, 1);
    return last == CALL || last == JUMP ||
           (byte_before(code, place, 2) == TWO_BYTE && (last & 0xf0) == 0x80);
}

static bool is_branch_through(Span code, uint64_t place)
{
    const uint8_t last = byte_before(code, place, 1);
    return byte_before(code, place, 2) == INDIRECT &&
           (last == CALL_THROUGH || last == JUMP_THROUGH);
}

static bool is_relative_lea(Span code, uint64_t place)
{
    return byte_before(code, place, 2) == LEA && (byte_before(code, place, 1) & 0xc7) == 0x05;
}

static Reference classify(const Elf64_Rela *relocation, Span code)
{
    const uint64_t place = relocation->r_offset;
    const int64_t past_field = (int64_t)((uint64_t)relocation->r_addend + FIELD);
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        if (!code.size) /* in a table of distances, the addend makes up for the table's start */
            return (Reference){.use = USE_ADDRESS};
        if (is_branch(code, place))
            return reference_of_call(byte_before(code, place, 1) != CALL, past_field);
        return is_relative_lea(code, place) ? reference_at(USE_ADDRESS, past_field)
                                            : (Reference){.use = USE_CONTENTS};
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return is_branch_through(code, place)
                   ? reference_of_call(byte_before(code, place, 1) == JUMP_THROUGH, 0)
                   : reference_at(USE_ADDRESS, 0);
    case R_X86_64_64:
    case R_X86_64_32:
    case R_X86_64_32S:
    case R_X86_64_GOTOFF64:
        return reference_at(USE_ADDRESS, relocation->r_addend);
    case R_X86_64_SIZE32:
    case R_X86_64_SIZE64:
        return (Reference){.use = USE_CONTENTS};
    default:
        return (Reference){.use = USE_ADDRESS};
    }
}

static Lead lead_at(Span code, size_t field, bool through)
{
    int32_t distance;
    memcpy(&distance, code.data + field, sizeof distance);
    return (Lead){field, field + FIELD + (uint64_t)distance, through,
                  byte_before(code, field, 1) == (through ? CALL_THROUGH : CALL)};
}

static bool next_address(Span code, size_t *place, Lead *lead)
{
    for (const char *lea;
         *place < code.size && (lea = memchr(code.data + *place, LEA, code.size - *place));) {
        const size_t field = (size_t)(lea - code.data) + 2;
        *place = field - 1;
        if (field + FIELD <= code.size && is_relative_lea(code, field)) {
            *lead = lead_at(code, field, false);
            return true;
        }
    }
    return false;
}

static bool next_branch(Span code, size_t *place, Lead *lead)
{
    while (++*place + FIELD <= code.size)
        if (is_branch(code, *place) || is_branch_through(code, *place)) {
            *lead = lead_at(code, *place, is_branch_through(code, *place));
            return true;
        }
    return false;
}

/* It starts with the jump, or has up to ten bytes before that: endbr64, and a prefix or mold's mov.
 */
static uint64_t slot_of_entry(Span code, uint64_t start)
{
    for (size_t field = 2; field <= 12 && field + FIELD <= code.size; field++)
        if (is_branch_through(code, field))
            return start + lead_at(code, field, true).address;
    return 0;
}

const Target target_x86_64 = {
    .name = "x86_64",
    .emulations = (const char *const[]){"elf_x86_64", nullptr},
    .protection = "-fcf-protection",
    .machine = EM_X86_64,
    .relative_32 = R_X86_64_PC32,
    .slot_relocation = R_X86_64_JUMP_SLOT,
    .result_takes_argument = true,
    .classify = classify,
    .next_address = next_address,
    .next_branch = next_branch,
    .slot_of_entry = slot_of_entry,
};
