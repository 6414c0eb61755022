/* No branch could foresee the kinds of a run of instructions, so the usual ones go by tables. */
#include "decode.h"

/* What follows each opcode, in the rows of the processor manuals' maps:
 *   .  nothing        m  ModRM             1  one byte      z  four bytes (two after 0x66)
 *   b  ModRM, byte    w  ModRM, four       v  z, or eight with REX.W
 *   t  ModRM, and for `test` a value       j, J  a short or a long distance       ?  not known
 * A capital M, B or W has a ModRM byte that bears on the flow. P pushes, and E ends the flow. */
static const char one_byte[] = "mmmm1z??mmmm1z??"
                               "mmmm1z??mmmm1z??"
                               "mmmm1z??mmmm1z??"
                               "mmmm1z??mmmm1z??"
                               "????????????????"
                               "PPPPPPPP........"
                               "???m????zw1b????"
                               "jjjjjjjjjjjjjjjj"
                               "bW?Bmmmmmmmmmmmm"
                               "..........??????"
                               "????....1z......"
                               "11111111vvvvvvvv"
                               "bb?E??bW?.??????"
                               "mmmm????mmmmmmmm"
                               "????????JJ?j????"
                               "??????tt??????mM";
static const char two_byte[] = "???????????E?m??"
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

enum { SHORT = 1, WIDE = 2 }; /* after 0x66, and with REX.W */

typedef struct {
    alignas(8) uint8_t value_size[(SHORT | WIDE) + 1];
    uint8_t has_operand;
    uint8_t is_plain; /* no more is to be said of it */
    uint8_t flow;
} Form;

// clang-format off
static const Form forms[128] = {
    ['.'] = {{0, 0, 0, 0}, false, true, FLOW_ON},
    ['P'] = {{0, 0, 0, 0}, false, true, FLOW_FRAME},
    ['E'] = {{0, 0, 0, 0}, false, true, FLOW_END},
    ['1'] = {{1, 1, 1, 1}, false, true, FLOW_ON},
    ['z'] = {{4, 2, 4, 4}, false, true, FLOW_ON},
    ['v'] = {{4, 2, 8, 8}, false, true, FLOW_ON},
    ['m'] = {{0, 0, 0, 0}, true, true, FLOW_ON},
    ['b'] = {{1, 1, 1, 1}, true, true, FLOW_ON},
    ['w'] = {{4, 2, 4, 4}, true, true, FLOW_ON},
    ['M'] = {{0, 0, 0, 0}, true, false, FLOW_ON},
    ['B'] = {{1, 1, 1, 1}, true, false, FLOW_ON},
    ['W'] = {{4, 2, 4, 4}, true, false, FLOW_ON},
    ['t'] = {{0, 0, 0, 0}, true, false, FLOW_ON},
};
// clang-format on

typedef struct {
    unsigned size; /* so far */
    unsigned width;
    uint8_t byte, form;
} Opcode;

/* 0x67 pads a call that the linker has made direct. */
static bool is_prefix(const uint8_t *code)
{
    static const bool prefixes[256] = {[0x2e] = true, [0x3e] = true, [0x64] = true, [0x66] = true,
                                       [0x67] = true, [0xf0] = true, [0xf2] = true, [0xf3] = true};
    return prefixes[code[0]] && (code[0] != 0x67 || code[1] == 0xe8);
}

/* Steps over what leads to the map of 0f, 0f 38 or 0f 3a, and returns 1, 2 or 3; or else 0. */
static unsigned read_map(const uint8_t *code, unsigned *size)
{
    if (*code == 0xc5 || *code == 0xc4 || *code == 0x62) { /* VEX and EVEX */
        *size += *code == 0xc5 ? 2 : *code == 0xc4 ? 3 : 4;
        return *code == 0xc5 ? 1U : code[1] & (*code == 0xc4 ? 0x1fU : 7U);
    }
    const unsigned map = *code != 0x0f ? 0 : code[1] == 0x38 ? 2 : code[1] == 0x3a ? 3 : 1;
    *size += map == 1 ? 1 : 2;
    return map;
}

static Opcode read_opcode(const uint8_t *code)
{
    unsigned size = 0, width = 0;
    for (; is_prefix(code + size) && size < 3; size++)
        width |= code[size] == 0x66 ? SHORT : 0;
    const unsigned has_rex = code[size] >> 4 == 4;
    width |= (has_rex & code[size] >> 3) * WIDE;
    size += has_rex;
    char form = one_byte[code[size]];
    if (form == '?') {
        const unsigned map = read_map(code + size, &size);
        form = (char)(map == 1 ? two_byte[code[size]] : map == 2 ? 'm' : map == 3 ? 'b' : '?');
    }
    return (Opcode){size + 1, width, code[size], (uint8_t)form};
}

/* Of a ModRM byte and what it calls for. */
static unsigned operand_size(const uint8_t *operand)
{
    static const uint8_t sizes[4][8] = {{1, 1, 1, 1, 2, 5, 1, 1},
                                        {2, 2, 2, 2, 3, 2, 2, 2},
                                        {5, 5, 5, 5, 6, 5, 5, 5},
                                        {1, 1, 1, 1, 1, 1, 1, 1}};
    const unsigned index_alone = (operand[0] & 0xc7) + (operand[1] & 7) * 256U == 0x504;
    return sizes[operand[0] >> 6][operand[0] & 7] + 4 * index_alone;
}

static Instruction decode_transfer(const uint8_t *code, Opcode opcode)
{
    const bool is_long = opcode.form == 'J';
    Instruction instruction = {.size = opcode.size + (is_long ? 4 : 1),
                               .condition = opcode.byte & 15};
    const int32_t distance = is_long ? distance_at(code + opcode.size) : (int8_t)code[opcode.size];
    instruction.target = (uintptr_t)code + instruction.size + (uintptr_t)distance;
    instruction.flow = opcode.byte == 0xe8  ? FLOW_CALL
                       : opcode.byte > 0xe8 ? FLOW_JUMP
                                            : FLOW_BRANCH;
    return opcode.width == SHORT ? (Instruction){} : instruction;
}

/* For opcodes whose meaning is in the ModRM byte. */
static Instruction by_operand(Instruction instruction, Opcode opcode, uint8_t operand)
{
    const unsigned extension = operand >> 3 & 7;
    if (opcode.form == 't' && extension <= 1)
        instruction.size += forms[opcode.byte == 0xf6 ? '1' : 'z'].value_size[opcode.width];
    if (opcode.byte == 0xff && extension >= 2 && extension <= 5)
        instruction.flow = extension >= 4 ? FLOW_END : FLOW_INDIRECT_CALL;
    if (operand == 0xec && (opcode.byte == 0x81 || opcode.byte == 0x83)) /* sub from %rsp */
        instruction.flow = FLOW_FRAME;
    return operand == 0xf8 && opcode.byte == 0xc7 ? (Instruction){} : instruction; /* xbegin */
}

Instruction decode(const uint8_t *code)
{
    const Opcode opcode = read_opcode(code);
    if (opcode.form == 'j' || opcode.form == 'J')
        return decode_transfer(code, opcode);
    const Form *form = &forms[opcode.form];
    const uint8_t *operand = code + opcode.size;
    const unsigned is_relative = form->has_operand & ((*operand & 0xc7) == 5);
    const Instruction instruction = {.size = opcode.size + form->value_size[opcode.width] +
                                             form->has_operand * operand_size(operand),
                                     .flow = form->flow,
                                     .operand = form->has_operand * opcode.size,
                                     .relative = is_relative * (opcode.size + 1)};
    if (form->is_plain)
        return instruction;
    return form->has_operand ? by_operand(instruction, opcode, *operand) : (Instruction){};
}
