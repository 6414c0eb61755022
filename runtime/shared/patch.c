#include "runtime/shared/patch.h"

#include "runtime/shared/code.h"
#include "runtime/system.h"

#include <sys/mman.h>

enum { CODE_SPACE = 16 << 20, DATA_SPACE = 48 << 20 };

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

static Arena code, data;
static char *unsealed; /* the code from here on is not yet executable */
static Write *writes, **last_write;
static Opening *openings;
static bool ran_out;

static void *take(Arena *arena, size_t size)
{
    if (!code.end) {
        char *space = system_map(CODE_SPACE + DATA_SPACE);
        ran_out |= !space;
        if (!space)
            return NULL;
        SYSTEM_CALL(SYS_madvise, space, CODE_SPACE + DATA_SPACE, MADV_NOHUGEPAGE);
        data = (Arena){space, space + DATA_SPACE};
        code = (Arena){data.end, data.end + CODE_SPACE}; /* nearest to what is loaded already */
        unsealed = code.next;
    }
    if (size > (size_t)(arena->end - arena->next)) {
        ran_out = true;
        return NULL;
    }
    arena->next += size;
    return arena->next - size;
}

uint8_t *patch_code(size_t size)
{
    return take(&code, align_up(size, 32));
}

void *patch_data(size_t size)
{
    return take(&data, align_up(size, 8));
}

bool patch_has_room(void)
{
    return !ran_out;
}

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
    Opening *opening = protection ? patch_data(sizeof *opening) : NULL;
    if (!opening || !protect(extent, protection | PROT_WRITE))
        return false;
    *opening = (Opening){openings, extent, protection};
    openings = opening;
    return true;
}

bool patch_plan(uintptr_t address, uint64_t bytes, size_t size)
{
    Write *write = patch_data(sizeof *write);
    if (!write)
        return false;
    *write = (Write){NULL, address, bytes, size};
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

bool patch_commit(void)
{
    code_publish((Range){(uintptr_t)unsealed, (uintptr_t)code.next});
    code.next = (char *)align_up((uintptr_t)code.next, this_copy.hub->page_size);
    const bool sealed =
        code.next == unsealed ||
        protect((Range){(uintptr_t)unsealed, (uintptr_t)code.next}, PROT_READ | PROT_EXEC);
    unsealed = code.next;
    for (; writes; writes = writes->next)
        if (sealed)
            apply(writes);
    for (; openings; openings = openings->next)
        protect(openings->range, openings->protection);
    return sealed;
}
