#include "runtime/shared/space.h"

#include "runtime/shared/code.h"
#include "runtime/start.h"
#include "runtime/system.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum {
    LARGEST = 64 << 20,
    SMALLEST = 1 << 20,
    FOR_A_SYMBOL = 1024, /* its names, and stubs for a few modules that call it */
    CODE_PART = 4,       /* a quarter of a space is for code */
};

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
        return nullptr;
    }
    arena->next += size;
    return arena->next - size;
}

static Space *add_space(char *memory, size_t size, bool code_first)
{
    SYSTEM_CALL(SYS_madvise, memory, size, MADV_NOHUGEPAGE);
    const size_t code_size = size / CODE_PART, data_size = size - code_size;
    char *code = code_first ? memory : memory + data_size;
    char *data = code_first ? memory + code_size : memory;
    Space *space = (void *)data;
    *space = (Space){.next = spaces,
                     .code = {code, code + code_size},
                     .data = {data + sizeof *space, data + data_size},
                     .unsealed = code};
    start_mirror_entry(&space->trampoline);
    return spaces = space;
}

static Space *first_space()
{
    static Space *first;
    char *memory = first ? nullptr : system_map(LARGEST);
    if (memory)
        first =
            add_space(memory, LARGEST, false); /* its code is nearest to what is loaded already */
    ran_out |= !first;
    return first;
}

static bool is_in_reach(Range code, uintptr_t start, uintptr_t end)
{
    return (end > code.high ? end : code.high) - (start < code.low ? start : code.low) < ARCH_REACH;
}

/* The kernel takes the address as a wish, and grants it if the place is free. */
static Space *try_place(uintptr_t address, size_t size, bool code_first)
{
    const long given = SYSTEM_CALL(SYS_mmap, address, size, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (given > 0 && (uintptr_t)given == address)
        return add_space((char *)given, size, code_first);
    if (given >= 0)
        SYSTEM_CALL(SYS_munmap, given, size);
    return nullptr;
}

/* The main stack keeps the room that the kernel has promised it: its limit, or 128 MiB. */
static Range room_for_stack()
{
    const uint64_t least = 128 << 20, most = UINT64_C(1) << 40, guard = 16 << 20;
    uint64_t limits[2] = {most, most};
    SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_STACK, 0, limits);
    const uint64_t room = guard + (limits[0] < least ? least : limits[0] < most ? limits[0] : most);
    const uintptr_t top = this_copy.hub->first_stack;
    return (Range){top > room ? top - room : 0, top};
}

/* Looks below the module and then above it, and puts the space's code on the nearer side. */
static Space *add_space_beside(Range module, Range code, size_t size)
{
    constexpr int MOST_TRIES = 128;
    const size_t code_size = size / CODE_PART;
    const size_t step = code_size > ARCH_REACH / MOST_TRIES ? code_size : ARCH_REACH / MOST_TRIES;
    Space *added = nullptr;
    for (uintptr_t end = module.low & -(uintptr_t)LARGEST_PAGE;
         !added && end > size + step && is_in_reach(code, end - code_size, end); end -= step)
        added = try_place(end - size, size, false);
    const Range stack = room_for_stack();
    for (uintptr_t start = align_up(module.high, LARGEST_PAGE);
         !added && is_in_reach(code, start, start + code_size); start += step)
        if (start + size < stack.low || start > stack.high)
            added = try_place(start, size, true);
    return added;
}

static bool has_room(const Space *space, size_t size)
{
    return (size_t)(space->code.end - space->code.next) >= size / CODE_PART &&
           (size_t)(space->data.end - space->data.next) >= size - size / CODE_PART;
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
    const size_t guess = SMALLEST / 2 + module->symbol_count * FOR_A_SYMBOL;
    const size_t needed = guess < LARGEST / 2 ? guess : LARGEST / 2;
    Space *const first = first_space();
    for (Space *space = spaces; space; space = space->next)
        if (has_room(space, needed) &&
            is_in_reach(code, (uintptr_t)space->code.next, (uintptr_t)space->code.end))
            return space;
    Space *added = nullptr;
    for (size_t size = LARGEST; !added && size >= needed; size /= 8)
        added = add_space_beside(module->range, code, size);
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
    return space ? space_data(space, size) : nullptr;
}

void *space_at_once(size_t size)
{
    constexpr int POPULATE_WRITE = 23; /* from Linux 5.14; before, the faults come one by one */
    void *memory = space_anywhere(size);
    const uintptr_t into_page = (uintptr_t)memory % this_copy.hub->page_size;
    if (memory)
        SYSTEM_CALL(SYS_madvise, (uintptr_t)memory - into_page, size + into_page, POPULATE_WRITE);
    return memory;
}

const void *const *space_trampoline(const Space *space)
{
    return &space->trampoline.entry;
}

bool spaces_have_room()
{
    return !ran_out;
}

bool spaces_seal()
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
