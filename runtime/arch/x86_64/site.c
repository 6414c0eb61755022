#include "runtime/system.h"

static bool jumps_to_stub(const uint8_t *code)
{
    static const Span start = {ARCH_STUB_START, sizeof ARCH_STUB_START - 1};
    int32_t distance;
    __builtin_memcpy(&distance, code + 1, sizeof distance);
    const uintptr_t target = (uintptr_t)code + 5 + (uintptr_t)distance;
    return code[0] == 0xe9 && target % 32 == 0 && system_can_read(target) &&
           span_equal((Span){(const char *)target, start.size}, start);
}

/* `call rel32`, or `call *rel32(%rip)` as -fno-plt has it. Among the first instructions of a
 * diverted function, part of either lies under the jump to its stub. */
bool arch_follows_direct_call(const uint8_t *site)
{
    bool direct = site[-5] == 0xe8 || (site[-6] == 0xff && site[-5] == 0x15);
    for (int back = 5; !direct && back <= 10; back++)
        direct = jumps_to_stub(site - back);
    return direct;
}
