#include "runtime/shared/openers.h"

#include "runtime/common/aliases.h"
#include "runtime/common/fields.h"
#include "runtime/modules.h"
#include "runtime/shared/code.h"

#include <sys/mman.h>

/* Of the code behind one jump out of a function. They bound the stack too. */
constexpr int LARGEST_PIECE = 1024;
constexpr int MOST_PIECES = 128;

static void add_slots(Openers *openers, Relocations relocations, size_t first, size_t symbol)
{
    for (size_t i = first; i < relocations.count && openers->count < OPENERS_MOST_SLOTS; i++)
        if (ELF64_R_SYM(relocations.first[i].r_info) == symbol)
            openers->slots[openers->count++] =
                openers->dynamic->module.bias + relocations.first[i].r_offset;
}

static bool are_ruled_out(const Module *module, Span settings)
{
    char buffer[BUILD_ID_ROOM];
    Text own = text_in(buffer, sizeof buffer);
    module_add_build_id(module, &own);
    for (const char *id; (id = fields_next(&settings, "no_openers"));)
        if (span_is(span_of(id), buffer))
            return true;
    return false;
}

void openers_prepare(Openers *openers, const Dynamic *dynamic, Span settings)
{
    openers->dynamic = dynamic;
    if (are_ruled_out(&dynamic->module, settings))
        return;
    for (size_t i = 1; i < dynamic->symbol_count; i++)
        if (dynamic->symbols[i].st_shndx == SHN_UNDEF &&
            alias_searches_from_caller(dynamic->strings + dynamic->symbols[i].st_name)) {
            add_slots(openers, dynamic->slots, 0, i);
            add_slots(openers, dynamic->data, dynamic->relative_count, i);
        }
}

static bool is_loaders(const Openers *openers, uintptr_t slot)
{
    bool found = false;
    for (size_t i = 0; i < openers->count; i++)
        found |= openers->slots[i] == slot;
    return found;
}

/* A slot of the PLT may be unbound. Those lie in the order of their relocations. */
static uintptr_t target_of_slot(const Dynamic *dynamic, uintptr_t slot)
{
    const Relocations slots = dynamic->slots;
    const uintptr_t offset = slot - dynamic->module.bias;
    const size_t i = slots.count ? (offset - slots.first->r_offset) / sizeof slot : 0;
    if (i < slots.count && slots.first[i].r_offset == offset) {
        const Elf64_Sym *symbol = &dynamic->symbols[ELF64_R_SYM(slots.first[i].r_info)];
        return symbol->st_shndx == SHN_UNDEF ? 0 : dynamic->module.bias + symbol->st_value;
    }
    Range segment;
    return slot % sizeof slot == 0 && dynamic_protection(dynamic, slot, &segment) & PROT_READ
               ? *(const uintptr_t *)slot
               : 0;
}

typedef struct {
    Openers *openers;
    Range function;
    int pieces; /* that may yet be read */
} Walk;

static bool leads_to_loader(Walk *walk, uintptr_t start);

/* Many of a library's jumps lead to one place, such as its error handler, so each is read once. */
static bool follow_jump(Walk *walk, uintptr_t target)
{
    uintptr_t *read = &walk->openers->read[target % OPENERS_REMEMBERED];
    if (*read == target || --walk->pieces < 0)
        return false;
    *read = target;
    const bool found = leads_to_loader(walk, target);
    if (walk->pieces < 0)
        *read = 0;
    return found;
}

/* Code outside the function is read up to its first unconditional jump or return. */
static bool leads_to_loader(Walk *walk, uintptr_t start)
{
    constexpr int LONGEST_INSTRUCTION = 15;
    constexpr int CODE = PROT_READ | PROT_EXEC;
    const Dynamic *dynamic = walk->openers->dynamic;
    Range segment;
    if ((dynamic_protection(dynamic, start, &segment) & CODE) != CODE)
        return false;
    const bool whole = start == walk->function.low && walk->function.high > start;
    const uintptr_t wanted = whole ? walk->function.high : start + LARGEST_PIECE,
                    safe = segment.high - LONGEST_INSTRUCTION;
    for (uintptr_t next = start, end = wanted < safe ? wanted : safe; next < end;) {
        const CodeExit exit = code_next_exit(&next, end);
        if (exit.through && is_loaders(walk->openers, exit.target))
            return true;
        const uintptr_t target = exit.through ? target_of_slot(dynamic, exit.target) : exit.target;
        if (whole)
            walk->pieces = MOST_PIECES;
        if (target && !range_holds(walk->function, target) &&
            !range_holds((Range){start, next}, target) && follow_jump(walk, target))
            return true;
        if (!whole && exit.is_last)
            break;
    }
    return false;
}

bool openers_include(Openers *openers, const Elf64_Sym *function)
{
    const uintptr_t start = openers->dynamic->module.bias + function->st_value;
    Walk walk = {openers, {start, start + function->st_size}, MOST_PIECES};
    const bool found = openers->count && leads_to_loader(&walk, start);
    /* What was read on the way may lead there too. */
    for (size_t i = 0; found && i < OPENERS_REMEMBERED; i++)
        openers->read[i] = 0;
    return found;
}
