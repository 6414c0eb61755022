#include "runtime/system.h"

#include "instructions.h"

/* `bl`; or as -fno-plt has it, `adrp xM`, `ldr xN, [xM, offset]` and `blr xN`, not far apart. */
bool arch_follows_direct_call(const uint8_t *site, uintptr_t, uintptr_t)
{
    constexpr int FARTHEST = 16;
    const uint32_t *call = (const uint32_t *)(const void *)site - 1;
    const InstructionKind kind = instruction_decode(*call, 0).kind;
    if (kind != INSTRUCTION_CALL_THROUGH || !system_can_read((uintptr_t)(call - FARTHEST)))
        return kind == INSTRUCTION_CALL;
    const uint32_t *load = call - 1;
    while (load > call - FARTHEST && (*load & 31) != (*call >> 5 & 31))
        load--;
    const uint32_t *page = load;
    while (page > call - FARTHEST && (*--page & 31) != (*load >> 5 & 31))
        continue;
    return (*load & 0xffc00000) == 0xf9400000 &&
           instruction_decode(*page, 0).kind == INSTRUCTION_PAGE;
}
