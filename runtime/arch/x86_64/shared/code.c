#include "runtime/shared/code.h"

#include "decode.h"
#include "jumps.h"

#include <sys/mman.h>

constexpr int JUMP_SIZE = 5;
constexpr int JUMP = 0xe9;

/* Code being written. A distance that does not fit clears `fits`. */
typedef struct {
    uint8_t *next;
    bool fits;
} Writer;

static void put(Writer *writer, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *writer->next++ = ((const uint8_t *)bytes)[i];
}

#define PUT(writer, literal) put(writer, literal, sizeof(literal) - 1)

/* `rest` is how much of the instruction follows the distance. */
static void put_distance(Writer *writer, uintptr_t target, size_t rest)
{
    const int64_t distance = (int64_t)(target - ((uintptr_t)writer->next + sizeof(int32_t) + rest));
    const int32_t field = (int32_t)distance;
    writer->fits &= field == distance;
    put(writer, &field, sizeof field);
}

static void put_jump(Writer *writer, uintptr_t target)
{
    PUT(writer, "\xe9");
    put_distance(writer, target, 0);
}

/* A short `je`, whose target `land` will give. */
static uint8_t *put_if_equal(Writer *writer)
{
    PUT(writer, "\x74\0");
    return writer->next;
}

static void land(const Writer *writer, uint8_t *after_jump)
{
    after_jump[-1] = (uint8_t)(writer->next - after_jump);
}

static uint8_t *put_if_inner(Writer *writer, const SharedDescriptor *shared)
{
    PUT(writer, "\x44\x8b\x1c\x24\x41\x81\xe3"); /* mov (%rsp), %r11d; and $mask, %r11d */
    put(writer, &(uint32_t){4 * (INNER_SITES - 1)}, sizeof(uint32_t));
    PUT(writer, "\x45\x01\xdb\x4c\x03\x1d"); /* add %r11d, %r11d; add inner_sites(%rip), %r11 */
    put_distance(writer, (uintptr_t)&shared->inner_sites, 0);
    PUT(writer, "\x4d\x8b\x1b\x4c\x3b\x1c\x24"); /* mov (%r11), %r11; cmp (%rsp), %r11 */
    return put_if_equal(writer);
}

uint8_t *code_write_entry(uint8_t *code, const SharedDescriptor *shared, const void *const *entry)
{
    Writer writer = {code, true};
    PUT(&writer, ARCH_STUB_START);
    put_distance(&writer, (uintptr_t)entry, 1);
    PUT(&writer, "\0");
    uint8_t *if_idle = put_if_equal(&writer);
    PUT(&writer, "\x80\x3d"); /* cmpb $1, bypass(%rip) */
    put_distance(&writer, (uintptr_t)&shared->descriptor + DESCRIPTOR_BYPASS, 1);
    PUT(&writer, "\x01");
    uint8_t *if_bypassed = put_if_equal(&writer);
    PUT(&writer, "\x4c\x89\x5c\x24\xf8"); /* mov %r11, -8(%rsp) */
    uint8_t *if_inner = shared->inner_sites ? put_if_inner(&writer, shared) : nullptr;
    PUT(&writer, "\x4c\x8d\x1d"); /* lea descriptor(%rip), %r11 */
    put_distance(&writer, (uintptr_t)&shared->descriptor, 0);
    PUT(&writer, "\xff\x25"); /* jmp *entry(%rip) */
    put_distance(&writer, (uintptr_t)entry, 0);
    if (if_inner) {
        land(&writer, if_inner);
        PUT(&writer, "\x4c\x8b\x5c\x24\xf8"); /* mov -8(%rsp), %r11 */
    }
    land(&writer, if_idle);
    land(&writer, if_bypassed);
    return writer.next;
}

void code_write_jump_through(uint8_t *code, const uintptr_t *target, uintptr_t)
{
    Writer writer = {code, true};
    PUT(&writer, "\xf3\x0f\x1e\xfa\xff\x25"); /* endbr64; jmp *target(%rip) */
    put_distance(&writer, (uintptr_t)target, 0);
}

static bool has_shadow_stack()
{
    uint64_t pointer = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer)); /* rdsspq %rax */
    return pointer;
}

static void put_copy(Writer *writer, const uint8_t *old, Instruction instruction)
{
    const uint8_t *field = old + instruction.relative, *end = old + instruction.size;
    if (!instruction.relative) {
        put(writer, old, instruction.size);
        return;
    }
    const size_t rest = (size_t)(end - field) - sizeof(int32_t);
    put(writer, old, instruction.relative);
    put_distance(writer, (uintptr_t)end + (uintptr_t)distance_at(field), rest);
    put(writer, end - rest, rest);
}

/* A moved call returns to its old place, where the function's unwind rules apply. It becomes a push
 * and a jump, which must not find its target by %rsp. */
static void put_call(Writer *writer, const uint8_t *old, Instruction instruction)
{
    constexpr int KIND = 0x38;
    constexpr int NEAR_CALL = 0x10;
    constexpr int NEAR_JUMP = 0x20;
    constexpr int RSP = 4;
    const uintptr_t end = (uintptr_t)old + instruction.size;
    writer->fits &= !has_shadow_stack();
    PUT(writer, "\xff\x35"); /* push the word after the jump */
    put(writer, &(uint32_t){instruction.flow == FLOW_CALL ? JUMP_SIZE : instruction.size},
        sizeof(uint32_t));
    uint8_t *jump = writer->next;
    if (instruction.flow == FLOW_CALL) {
        put_jump(writer, instruction.target);
    } else {
        const uint8_t *operand = old + instruction.operand;
        writer->fits &=
            (operand[0] & KIND) == NEAR_CALL &&
            ((operand[0] & 7) != RSP || operand[0] >> 6 == 3 || (operand[1] & 7) != RSP);
        put_copy(writer, old, instruction);
        jump[instruction.operand] ^= NEAR_CALL ^ NEAR_JUMP;
    }
    put(writer, &end, sizeof end);
}

static void put_moved(Writer *writer, const uint8_t *old, Instruction instruction)
{
    if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_INDIRECT_CALL) {
        put_call(writer, old, instruction);
    } else if (instruction.flow == FLOW_JUMP) {
        put_jump(writer, instruction.target);
    } else if (instruction.flow == FLOW_BRANCH) {
        put(writer, (const uint8_t[]){0x0f, 0x80 | instruction.condition}, 2);
        put_distance(writer, instruction.target, 0);
    } else {
        put_copy(writer, old, instruction);
    }
}

static bool is_padding(const uint8_t *code)
{
    return code[0] == 0x90 || code[0] == 0xcc || (code[0] == 0x0f && code[1] == 0x1f) ||
           (code[0] == 0x66 &&
            (code[1] == 0x90 || code[1] == 0x2e || code[1] == 0x66 || code[1] == 0x0f));
}

bool code_move_start(Range function, Range segment, uint8_t *moved, const uint8_t *stub,
                     CodeJump *jump)
{
    static const Span landing = {"\xf3\x0f\x1e\xfa", 4};
    const uintptr_t start =
        function.low + (span_equal((Span){(const char *)function.low, 4}, landing) ? 4 : 0);
    Writer writer = {moved, true};
    PUT(&writer, "\xf3\x0f\x1e\xfa");
    uintptr_t end = start;
    Instruction last = {};
    unsigned count = 0;
    for (; end < start + JUMP_SIZE && last.flow != FLOW_END && last.flow != FLOW_JUMP; count++) {
        last = decode((const uint8_t *)end);
        if (!last.size || end + last.size > function.high ||
            (last.flow == FLOW_INDIRECT_CALL && end + last.size < start + JUMP_SIZE))
            return false;
        put_moved(&writer, (const uint8_t *)end, last);
        end += last.size;
    }
    put_jump(&writer, end);

    /* A function that is shorter than the jump may use the padding up to the next one. */
    const bool is_short = end < start + JUMP_SIZE;
    if (is_short && (!is_padding((const uint8_t *)end) || end % 16 == 0 ||
                     end / 16 != (start + JUMP_SIZE - 1) / 16))
        return false;
    const Range replaced = {start, is_short ? start + JUMP_SIZE : end};
    /* A table cannot lead to code that is followed by the building of the frame. */
    const bool table_may_lead_there = count > 1 && last.flow != FLOW_FRAME && end < function.high &&
                                      decode((const uint8_t *)end).flow != FLOW_FRAME;
    if (jumps_lead_into(function, replaced) ||
        jumps_of_neighbours_lead_into(function, segment, (Range){start, start + JUMP_SIZE}) ||
        (table_may_lead_there && jumps_by_table_lead_into(function, replaced)))
        return false;
    const int64_t distance = (int64_t)((uintptr_t)stub - (start + JUMP_SIZE));
    *jump = (CodeJump){start, JUMP | (uint64_t)(uint32_t)distance << 8, JUMP_SIZE};
    return writer.fits && distance == (int32_t)distance;
}

CodeExit code_next_exit(uintptr_t *next, uintptr_t end)
{
    for (Instruction found; *next < end && (found = decode((const uint8_t *)*next)).size;) {
        const uint8_t *code = (const uint8_t *)*next;
        *next += found.size;
        if (found.flow == FLOW_END && found.relative)
            return (CodeExit){*next + (uintptr_t)distance_at(code + found.relative), true, true};
        if (found.flow == FLOW_END || found.flow == FLOW_JUMP || found.flow == FLOW_BRANCH)
            return (CodeExit){found.target, false, found.flow != FLOW_BRANCH};
    }
    *next = end;
    return (CodeExit){};
}

void code_publish(Range)
{
}

int code_protection(const Module *)
{
    return PROT_EXEC;
}
