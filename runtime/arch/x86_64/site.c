#include "runtime/arch/x86_64/distance.h"
#include "runtime/system.h"

static bool jumps_to_stub(const uint8_t *code)
{
    static const Span start = {ARCH_STUB_START, sizeof ARCH_STUB_START - 1};
    const uintptr_t target = distance_target(code + 1);
    return code[0] == 0xe9 && target % 32 == 0 && system_can_read(target) &&
           span_equal((Span){(const char *)target, start.size}, start);
}

/* `call rel32`, or `call *rel32(%rip)` as -fno-plt has it. A shorter call can follow such bytes by
 * chance, but then the distance leads far away. Among the first instructions of a diverted
 * function, part of either lies under the jump to its stub. */
bool arch_follows_direct_call(const uint8_t *site, uintptr_t low, uintptr_t high)
{
    bool direct = (site[-5] == 0xe8 || (site[-6] == 0xff && site[-5] == 0x15)) &&
                  range_holds((Range){low, high}, distance_target(site - 4));
    for (int back = 5; !direct && back <= 10; back++)
        direct = jumps_to_stub(site - back);
    return direct;
}
