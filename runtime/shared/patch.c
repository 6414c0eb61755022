#include "runtime/shared/patch.h"

#include "runtime/shared/code.h"
#include "runtime/shared/space.h"
#include "runtime/system.h"

#include <sys/mman.h>

typedef struct Write {
    struct Write *next;
    uintptr_t address;
    uint64_t bytes;
    size_t size;
} Write;

typedef struct Opening {
    struct Opening *next;
    Range range;
    int protection; /* to go back to */
} Opening;

static Write *writes, **last_write;
static Opening *openings;

static bool protect(Range range, int protection)
{
    return SYSTEM_CALL(SYS_mprotect, range.low, range.high - range.low, protection) == 0;
}

bool patch_prepare(const Dynamic *module, uintptr_t address)
{
    for (const Opening *opening = openings; opening; opening = opening->next)
        if (range_holds(opening->range, address))
            return true;
    Range extent = {0, 0};
    const int protection = dynamic_protection(module, address, &extent);
    if (protection & PROT_WRITE)
        return true;
    Opening *opening = protection ? space_anywhere(sizeof *opening) : nullptr;
    if (!opening || !protect(extent, protection | PROT_WRITE))
        return false;
    *opening = (Opening){openings, extent, protection};
    openings = opening;
    return true;
}

bool patch_plan(uintptr_t address, uint64_t bytes, size_t size)
{
    Write *write = space_anywhere(sizeof *write);
    if (!write)
        return false;
    *write = (Write){nullptr, address, bytes, size};
    *(writes ? last_write : &writes) = write;
    last_write = &write->next;
    return true;
}

static void apply(const Write *write)
{
    if (write->size == sizeof(uint64_t) && write->address % sizeof(uint64_t) == 0) {
        __atomic_store_n((uint64_t *)write->address, write->bytes, __ATOMIC_RELEASE);
        return;
    }
    for (size_t i = 0; i < write->size; i++)
        ((uint8_t *)write->address)[i] = (uint8_t)(write->bytes >> 8 * i);
    code_publish((Range){write->address, write->address + write->size});
}

bool patch_commit()
{
    const bool sealed = spaces_seal();
    for (; writes; writes = writes->next)
        if (sealed)
            apply(writes);
    for (; openings; openings = openings->next)
        protect(openings->range, openings->protection);
    return sealed;
}
