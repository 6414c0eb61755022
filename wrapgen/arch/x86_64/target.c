/* A relocation does not say whether it is a call: older assemblers use PC32 for both calls and
 * addresses, and -fno-plt calls through the GOT. The bytes before it do. */
#include "wrapgen/target.h"

#include <string.h>

enum { CALL = 0xe8, JUMP = 0xe9, TWO_BYTE = 0x0f, LEA = 0x8d, INDIRECT = 0xff };
enum { CALL_THROUGH = 0x15, JUMP_THROUGH = 0x25, FIELD = 4 };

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

static bool is_relative_lea(Span code, uint64_t place)
{
    return byte_before(code, place, 2) == LEA && (byte_before(code, place, 1) & 0xc7) == 0x05;
}

static Reference at(Use use, int64_t displacement)
{
    return (Reference){use, true, displacement};
}

static Reference classify(const Elf64_Rela *relocation, Span code)
{
    const uint64_t place = relocation->r_offset;
    const int64_t past_field = (int64_t)((uint64_t)relocation->r_addend + FIELD);
    const uint8_t last = byte_before(code, place, 1);
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        if (!code.size) /* in a table of distances, the addend makes up for the table's start */
            return (Reference){.use = USE_ADDRESS};
        if (is_branch(code, place))
            return at(USE_CALL, past_field);
        return is_relative_lea(code, place) ? at(USE_ADDRESS, past_field)
                                            : (Reference){.use = USE_CONTENTS};
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: {
        const bool call = byte_before(code, place, 2) == INDIRECT &&
                          (last == CALL_THROUGH || last == JUMP_THROUGH);
        return at(call ? USE_CALL : USE_ADDRESS, 0);
    }
    case R_X86_64_64:
    case R_X86_64_32:
    case R_X86_64_32S:
    case R_X86_64_GOTOFF64:
        return at(USE_ADDRESS, relocation->r_addend);
    case R_X86_64_SIZE32:
    case R_X86_64_SIZE64:
        return (Reference){.use = USE_CONTENTS};
    default:
        return (Reference){.use = USE_ADDRESS};
    }
}

static bool next_local_address(Span code, size_t *place, uint64_t *address)
{
    for (const char *lea;
         *place < code.size && (lea = memchr(code.data + *place, LEA, code.size - *place));) {
        const size_t field = (size_t)(lea - code.data) + 2;
        if (field + FIELD <= code.size && is_relative_lea(code, field)) {
            int32_t distance;
            memcpy(&distance, code.data + field, sizeof distance);
            *place = field;
            *address = field + FIELD + (uint64_t)distance;
            return true;
        }
        *place = field - 1;
    }
    return false;
}

const Target target_x86_64 = {
    .name = "x86_64",
    .bfd_name = "elf64-x86-64",
    .emulation = "elf_x86_64",
    .machine = EM_X86_64,
    .relative_32 = R_X86_64_PC32,
    .classify = classify,
    .next_local_address = next_local_address,
};
