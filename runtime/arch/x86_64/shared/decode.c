#include "decode.h"

/* What follows each opcode, in the rows of the processor manuals' maps:
 *   .  nothing        m  ModRM             1  one byte      z  four bytes (two after 0x66)
 *   b  ModRM, byte    w  ModRM, four       v  z, or eight with REX.W
 *   t  ModRM, and for `test` a value       j, J  a short or a long distance       ?  not known */
static const char one_byte[] = "mmmm1z??mmmm1z??"
                               "mmmm1z??mmmm1z??"
                               "mmmm1z??mmmm1z??"
                               "mmmm1z??mmmm1z??"
                               "????????????????"
                               "................"
                               "???m????zw1b????"
                               "jjjjjjjjjjjjjjjj"
                               "bw?bmmmmmmmmmmmm"
                               "..........??????"
                               "????....1z......"
                               "11111111vvvvvvvv"
                               "bb?.??bw?.??????"
                               "mmmm????mmmmmmmm"
                               "????????JJ?j????"
                               "??????tt??????mm";
static const char two_byte[] = "???????????.?m??"
                               "mmmmmmmmmmmmmmmm"
                               "????????mmmmmmmm"
                               "?.??????????????"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "bbbbmmm.????mmmm"
                               "JJJJJJJJJJJJJJJJ"
                               "mmmmmmmmmmmmmmmm"
                               "??.mbm?????mbmmm"
                               "mm?m??mmm?bmmmmm"
                               "mmbmbbb?........"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmm?";

typedef struct {
    unsigned map; /* 0, or 1 to 3 for 0f, 0f 38 and 0f 3a */
    uint8_t opcode;
    bool short_operand, wide;
    unsigned size; /* so far */
} Opcode;

/* 0x67 pads a call that the linker has made direct. */
static bool is_prefix(const uint8_t *code)
{
    const uint8_t byte = code[0];
    return byte == 0x66 || byte == 0xf2 || byte == 0xf3 || byte == 0xf0 || byte == 0x64 ||
           byte == 0x2e || byte == 0x3e || (byte == 0x67 && code[1] == 0xe8);
}

static Opcode read_opcode(const uint8_t *code)
{
    Opcode found = {};
    const uint8_t *next = code;
    for (; is_prefix(next) && next < code + 3; next++)
        found.short_operand |= *next == 0x66;
    if ((*next & 0xf0) == 0x40)
        found.wide = *next++ & 8;
    if (*next == 0xc5 || *next == 0xc4 || *next == 0x62) { /* VEX and EVEX */
        found.map = *next == 0xc5 ? 1U : next[1] & (*next == 0xc4 ? 0x1fU : 7U);
        found.map = found.map ? found.map : 4;
        next += *next == 0xc5 ? 2 : *next == 0xc4 ? 3 : 4;
    } else if (*next == 0x0f) {
        found.map = next[1] == 0x38 ? 2 : next[1] == 0x3a ? 3 : 1;
        next += found.map == 1 ? 1 : 2;
    }
    found.opcode = *next++;
    found.size = (unsigned)(next - code);
    return found;
}

static char form_of(Opcode opcode)
{
    if (opcode.map > 1)
        return "mb?"[opcode.map > 3 ? 2 : opcode.map - 2];
    return (opcode.map ? two_byte : one_byte)[opcode.opcode];
}

static void read_operand(const uint8_t *code, Instruction *instruction)
{
    const unsigned mode = code[instruction->size] >> 6, base = code[instruction->size] & 7;
    instruction->operand = instruction->size++;
    if (mode == 3)
        return;
    if (mode == 0 && base == 5)
        instruction->relative = instruction->size;
    const bool no_base = mode == 0 && (base == 4 ? code[instruction->size] & 7 : base) == 5;
    instruction->size += (base == 4 ? 1U : 0U) + (mode == 1 ? 1U : mode == 2 || no_base ? 4U : 0U);
}

static Flow flow_of(Opcode opcode, uint8_t operand)
{
    const unsigned extension = operand >> 3 & 7;
    if (opcode.map)
        return opcode.map == 1 && opcode.opcode == 0x0b ? FLOW_END : FLOW_ON;
    if (opcode.opcode == 0xc3 || (opcode.opcode == 0xff && (extension == 4 || extension == 5)))
        return FLOW_END;
    if (opcode.opcode == 0xff && (extension == 2 || extension == 3))
        return FLOW_INDIRECT_CALL;
    const bool lowers_stack = (opcode.opcode == 0x81 || opcode.opcode == 0x83) && operand == 0xec;
    return (opcode.opcode & 0xf8) == 0x50 || lowers_stack ? FLOW_FRAME : FLOW_ON;
}

static Instruction decode_transfer(const uint8_t *code, Opcode opcode, bool is_long)
{
    Instruction instruction = {.size = opcode.size + (is_long ? 4 : 1),
                               .condition = opcode.opcode & 15};
    const int32_t distance =
        is_long ? decode_distance(code + opcode.size) : (int8_t)code[opcode.size];
    instruction.target = (uintptr_t)code + instruction.size + (uintptr_t)distance;
    instruction.flow = opcode.opcode == 0xe8  ? FLOW_CALL
                       : opcode.opcode > 0xe8 ? FLOW_JUMP
                                              : FLOW_BRANCH;
    return opcode.short_operand && !opcode.wide ? (Instruction){} : instruction;
}

static unsigned value_size(Opcode opcode, char form, uint8_t operand)
{
    const unsigned usual = opcode.short_operand && !opcode.wide ? 2 : 4;
    if (form == 't')
        return (operand >> 3 & 7) > 1 ? 0 : opcode.opcode == 0xf6 ? 1 : usual;
    if (form == 'v' && opcode.wide)
        return 8;
    return form == '1' || form == 'b' ? 1 : form == 'z' || form == 'w' || form == 'v' ? usual : 0;
}

Instruction decode(const uint8_t *code)
{
    const Opcode opcode = read_opcode(code);
    const char form = form_of(opcode);
    const uint8_t operand = code[opcode.size];
    const bool is_xbegin = !opcode.map && opcode.opcode == 0xc7 && operand == 0xf8;
    if (form == '?' || is_xbegin)
        return (Instruction){};
    if (form == 'j' || form == 'J')
        return decode_transfer(code, opcode, form == 'J');
    Instruction instruction = {.size = opcode.size, .flow = flow_of(opcode, operand)};
    if (form == 'm' || form == 'b' || form == 'w' || form == 't')
        read_operand(code, &instruction);
    instruction.size += value_size(opcode, form, operand);
    return instruction;
}
