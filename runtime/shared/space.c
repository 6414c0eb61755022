#include "runtime/shared/space.h"

#include "runtime/shared/code.h"
#include "runtime/start.h"
#include "runtime/system.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum { CODE_SIZE = 16 << 20, DATA_SIZE = 48 << 20, SIZE = CODE_SIZE + DATA_SIZE };

struct Space {
    Space *next;
    Arena code, data;
    char *unsealed; /* the code from here on is not yet executable */
    EntryMirror trampoline;
};

static Space *spaces;
static bool ran_out;

static void *take(Arena *arena, size_t size)
{
    if (size > (size_t)(arena->end - arena->next)) {
        ran_out = true;
        return NULL;
    }
    arena->next += size;
    return arena->next - size;
}

static Space *add_space(char *memory, bool code_first)
{
    SYSTEM_CALL(SYS_madvise, memory, SIZE, MADV_NOHUGEPAGE);
    char *code = code_first ? memory : memory + DATA_SIZE;
    char *data = code_first ? memory + CODE_SIZE : memory;
    Space *space = (void *)data;
    *space = (Space){.next = spaces,
                     .code = {code, code + CODE_SIZE},
                     .data = {data + sizeof *space, data + DATA_SIZE},
                     .unsealed = code};
    start_mirror_entry(&space->trampoline);
    return spaces = space;
}

static Space *first_space(void)
{
    static Space *first;
    char *memory = first ? NULL : system_map(SIZE);
    if (memory)
        first = add_space(memory, false); /* its code is then nearest to what is loaded already */
    ran_out |= !first;
    return first;
}

static bool is_in_reach(Range code, uintptr_t end)
{
    const uintptr_t start = end - CODE_SIZE;
    return (end > code.high ? end : code.high) - (start < code.low ? start : code.low) < ARCH_REACH;
}

/* The kernel takes the address as a wish, and grants it if the place is free. */
static Space *try_place(uintptr_t address, bool code_first)
{
    const long given = SYSTEM_CALL(SYS_mmap, address, SIZE, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if ((uintptr_t)given == address)
        return add_space((char *)address, code_first);
    if (given >= 0)
        SYSTEM_CALL(SYS_munmap, given, SIZE);
    return NULL;
}

/* The main stack keeps the room that the kernel has promised it: its limit, or 128 MiB. */
static bool is_kept_for_stack(uintptr_t address)
{
    const uint64_t least = 128 << 20, most = UINT64_C(1) << 40, guard = 16 << 20;
    uint64_t limits[2] = {most, most};
    SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, limits);
    const uint64_t room = limits[0] < least ? least : limits[0] < most ? limits[0] : most;
    const uintptr_t top = this_copy.hub->first_stack;
    return address < top && address + SIZE + room + guard > top;
}

static Range code_of(const Module *module)
{
    Range code = {0, 0};
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            code.low = code.low ? code.low : module->bias + segment->p_vaddr;
            code.high = module->bias + segment->p_vaddr + segment->p_memsz;
        }
    }
    return code;
}

Space *space_near(const Dynamic *module)
{
    const Range code = code_of(&module->module);
    Space *const first = first_space();
    for (Space *space = spaces; space; space = space->next)
        if (is_in_reach(code, (uintptr_t)space->code.end))
            return space;
    Space *added = NULL;
    for (uintptr_t end = module->range.low & -(uintptr_t)LARGEST_PAGE;
         !added && end > SIZE && is_in_reach(code, end); end -= CODE_SIZE)
        added = try_place(end - SIZE, false);
    for (uintptr_t start = align_up(module->range.high, LARGEST_PAGE);
         !added && is_in_reach(code, start + CODE_SIZE) && !is_kept_for_stack(start);
         start += CODE_SIZE)
        added = try_place(start, true);
    return added ? added : first;
}

uint8_t *space_code(Space *space, size_t size)
{
    return take(&space->code, align_up(size, 32));
}

void *space_data(Space *space, size_t size)
{
    return take(&space->data, align_up(size, 8));
}

void *space_anywhere(size_t size)
{
    Space *space = first_space();
    return space ? space_data(space, size) : NULL;
}

const void *const *space_trampoline(const Space *space)
{
    return &space->trampoline.entry;
}

bool spaces_have_room(void)
{
    return !ran_out;
}

bool spaces_seal(void)
{
    bool sealed = true;
    for (Space *space = spaces; space; space = space->next) {
        const uintptr_t start = (uintptr_t)space->unsealed, end = (uintptr_t)space->code.next;
        if (start == end)
            continue;
        code_publish((Range){start, end});
        space->unsealed = space->code.next = (char *)align_up(end, this_copy.hub->page_size);
        sealed &= SYSTEM_CALL(SYS_mprotect, start, end - start, PROT_READ | PROT_EXEC) == 0;
    }
    return sealed;
}
