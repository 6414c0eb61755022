/* A function may hold data, or instructions that the decoder does not know. So past the reach of
 * short branches it is not decoded: any bytes that look like an instruction count as one. */
#include "jumps.h"

#include "decode.h"
#include "runtime/system.h"

constexpr int SHORT_REACH = 135;
constexpr size_t FIELD = sizeof(int32_t);

static bool is_short_jump_into(uintptr_t place, Range replaced)
{
    const uint8_t *code = (const uint8_t *)place;
    return place + 2 + (uintptr_t)(int8_t)code[1] - replaced.low < replaced.high - replaced.low &&
           ((code[0] & 0xf0) == 0x70 || (code[0] & 0xfc) == 0xe0 || code[0] == 0xeb);
}

static bool has_short_jump(Range function, Range replaced)
{
    const uintptr_t reach = replaced.high + SHORT_REACH;
    const uintptr_t end = reach < function.high ? reach : function.high;
    uintptr_t place = function.low;
    for (Instruction next; place < end && (next = decode((const uint8_t *)place)).size;
         place += next.size)
        if (next.flow != FLOW_CALL && range_holds(replaced, next.target))
            return true;
    for (; place < end; place++)
        if (is_short_jump_into(place, replaced))
            return true;
    return false;
}

/* The distance is tried first: few fit, while a test of the opcode is hard to predict. */
static bool has_long_jump(Range source, Range replaced)
{
    for (uintptr_t field = source.low + 1; field < source.high; field++) {
        const uint8_t *code = (const uint8_t *)field;
        if (distance_target(code) - replaced.low < replaced.high - replaced.low &&
            (code[-1] == 0xe9 ||
             (field > source.low + 1 && code[-2] == 0x0f && (code[-1] & 0xf0) == 0x80)))
            return true;
    }
    return false;
}

bool jumps_lead_into(Range function, Range replaced)
{
    return has_short_jump(function, replaced) || has_long_jump(function, replaced);
}

/* One of any 15 bytes starts an instruction, and decoding from the others soon falls into step. */
static bool may_start_instruction(uintptr_t place, uintptr_t lowest)
{
    constexpr int RUN_UP = 64;
    constexpr int LONGEST = 15;
    const uintptr_t first = place < lowest + RUN_UP ? lowest : place - RUN_UP;
    for (uintptr_t start = first; start < first + LONGEST; start++) {
        uintptr_t next = start;
        while (next < place) {
            const unsigned size = decode((const uint8_t *)next).size;
            next += size ? size : 1;
        }
        if (next == place)
            return true;
    }
    return false;
}

static bool has_decoded_short_jump(Range code, uintptr_t lowest, Range replaced)
{
    for (uintptr_t place = code.low; place < code.high; place++)
        if (is_short_jump_into(place, replaced) && may_start_instruction(place, lowest))
            return true;
    return false;
}

/* To jump to the first byte is to call the function. */
bool jumps_of_neighbours_lead_into(Range function, Range segment, Range replaced)
{
    constexpr int AROUND = 256;
    const Range inside = {replaced.low + 1, replaced.high};
    const uintptr_t end =
        function.high + AROUND < segment.high ? function.high + AROUND : segment.high;
    const uintptr_t reach = inside.high + SHORT_REACH < end ? inside.high + SHORT_REACH : end;
    const Range before = {function.low < segment.low + AROUND ? segment.low : function.low - AROUND,
                          function.low};
    return has_long_jump(before, inside) || has_long_jump((Range){function.high, end}, inside) ||
           has_decoded_short_jump(before, segment.low, inside) ||
           has_decoded_short_jump((Range){function.high, reach}, function.high, inside);
}

static bool has_indirect_jump(Range function)
{
    for (const uint8_t *code = (const uint8_t *)function.low; (uintptr_t)code < function.high;
         code++)
        if (code[0] == 0xff && (code[1] & 0x38) == 0x20 && code[1] != 0x25) /* not by a GOT slot */
            return true;
    return false;
}

/* A table holds addresses, or distances from its own start. Its end is not marked, and code may
 * point a little before it, so the search goes on well past the last entry that fits. */
static bool table_leads_into(uintptr_t table, Range function, Range replaced)
{
    constexpr int BEYOND = 2048;
    constexpr int BLOCK = 1024;
    if (range_holds(function, table))
        return true;
    uintptr_t end = table + BEYOND;
    for (uintptr_t start = table; start < end; start += BLOCK) {
        uint32_t words[BLOCK / FIELD + 1] = {};
        const size_t in_page = PAGE - start % PAGE;
        if (!system_read_memory(words, start, sizeof words) &&
            (in_page > sizeof words || !system_read_memory(words, start, in_page)))
            return false;
        for (size_t i = 0; i < BLOCK / FIELD; i++) {
            const uintptr_t near = table + (uintptr_t)(int32_t)words[i];
            const uintptr_t far = words[i] | (uintptr_t)words[i + 1] << 32;
            if (range_holds(replaced, near) || (far != function.low && range_holds(replaced, far)))
                return true;
            if (range_holds(function, near) || range_holds(function, far))
                end = start + i * FIELD + BEYOND;
        }
    }
    return false;
}

/* Position-independent code has a table's address from `lea`, or from a `mov` out of the GOT. */
bool jumps_by_table_lead_into(Range function, Range replaced)
{
    if (!has_indirect_jump(function))
        return false;
    if (!system_can_read(function.low)) /* the system does not let us look */
        return true;
    for (uintptr_t place = function.low; place < function.high; place++) {
        const uint8_t *code = (const uint8_t *)place;
        if ((code[0] & 0xf8) != 0x48 || (code[2] & 0xc7) != 0x05)
            continue;
        uintptr_t table = distance_target(code + 3);
        if ((code[1] == 0x8d ||
             (code[1] == 0x8b && system_read_memory(&table, table, sizeof table))) &&
            table_leads_into(table, function, replaced))
            return true;
    }
    return false;
}
