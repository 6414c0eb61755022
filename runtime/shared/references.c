#include "runtime/shared/references.h"

#include "runtime/shared/code.h"
#include "runtime/shared/divert.h"
#include "runtime/shared/patch.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/stat.h>

constexpr int MOST_LIBRARIES = 1024;
constexpr int AHEAD = 16;

typedef struct {
    Loaded *modules;
    Loaded *measured[MOST_LIBRARIES];
    size_t count;
    bool at_start, single_threaded;
} Pass;

static Loaded *measured_at(const Pass *pass, uintptr_t address)
{
    for (size_t i = 0; i < pass->count; i++)
        if (range_holds(pass->measured[i]->dynamic.range, address))
            return pass->measured[i];
    return nullptr;
}

static const char *name_of(const Loaded *module, const Elf64_Rela *relocation)
{
    const Dynamic *dynamic = &module->dynamic;
    return dynamic->strings + dynamic->symbols[ELF64_R_SYM(relocation->r_info)].st_name;
}

static Function *function_named(const Loaded *owner, const char *name)
{
    const Elf64_Sym *symbol = dynamic_find(&owner->dynamic, name, dynamic_hash(name));
    return symbol
               ? library_function_at(owner->library, owner->dynamic.module.bias + symbol->st_value)
               : nullptr;
}

/* Under -fno-plt, only start files and static libraries bring any. */
static bool has_few_slots(const Dynamic *dynamic)
{
    return dynamic->slots.count * 4 < dynamic->data.count - dynamic->relative_count;
}

/* The relocation's name, if there is one, tells an IFUNC, whose address is not its symbol's. */
static void take_address(const Pass *pass, const Loaded *module, uintptr_t place,
                         const Elf64_Rela *relocation)
{
    const uintptr_t address = *(const uintptr_t *)place;
    Loaded *owner = measured_at(pass, address);
    if (!owner)
        return;
    owner->library->referred_to |= owner != module;
    Function *function = library_function_at(owner->library, address);
    owner->library->called_without_slots |=
        function && owner != module && has_few_slots(&module->dynamic);
    const char *name =
        relocation && !function && owner->library->has_ifuncs ? name_of(module, relocation) : "";
    if (*name && (function = function_named(owner, name)) &&
        ELF64_ST_TYPE(function->symbol->st_info) != STT_GNU_IFUNC)
        return;
    divert_entry(owner->library, function, address, owner->is_new || pass->single_threaded);
}

/* An even word is a place. An odd one has a bit for each of the 63 words after the last. */
static void take_packed_addresses(const Pass *pass, const Loaded *module)
{
    uintptr_t next = module->dynamic.range.low;
    for (size_t i = 0; i < module->dynamic.packed_count; i++) {
        const uint64_t word = module->dynamic.packed[i];
        const uintptr_t first = word & 1 ? next : module->dynamic.module.bias + word;
        uintptr_t place = first;
        for (uint64_t bits = word & 1 ? word >> 1 : 1; bits; bits >>= 1, place += sizeof place)
            if (bits & 1)
                take_address(pass, module, place, nullptr);
        next = first + (word & 1 ? 63 : 1) * sizeof place;
    }
}

/* The time goes into waiting for symbols and their names, which lie in no order. */
static void expect_own(const Loaded *module, const Elf64_Rela *relocation)
{
    if (!module->library)
        return;
    const Dynamic *dynamic = &module->dynamic;
    const size_t index = ELF64_R_SYM(relocation->r_info);
    __builtin_prefetch(name_of(module, relocation));
    __builtin_prefetch(&module->library->functions[index]);
    library_expect(module->library, dynamic->module.bias + dynamic->symbols[index].st_value +
                                        (uintptr_t)relocation->r_addend);
}

/* Only a library's own relative relocations can lead to its functions. The others are sorted by
 * their symbols, so their places lie in no order. */
static void take_addresses(const Pass *pass, const Loaded *module)
{
    const Dynamic *dynamic = &module->dynamic;
    for (size_t i = module->library ? 0 : dynamic->relative_count; i < dynamic->data.count; i++) {
        const Elf64_Rela *relocation = &dynamic->data.first[i];
        if (i + AHEAD < dynamic->data.count) {
            __builtin_prefetch((const void *)(dynamic->module.bias + relocation[AHEAD].r_offset));
            expect_own(module, &relocation[AHEAD]);
        }
        if (arch_relocation_is_address(ELF64_R_TYPE(relocation->r_info)))
            take_address(pass, module, dynamic->module.bias + relocation->r_offset, relocation);
    }
    if (module->library)
        take_packed_addresses(pass, module);
}

/* The measured library that the loader will find the name in, or nullptr. A wrong guess, as under
 * RTLD_DEEPBIND, misplaces a count and cannot misdirect a call. */
static Loaded *guess_owner(const Pass *pass, const Loaded *module, const Elf64_Rela *relocation)
{
    size_t i = 0;
    while (i < pass->count && !dynamic_may_share(&module->dynamic, ELF64_R_SYM(relocation->r_info),
                                                 &pass->measured[i]->dynamic))
        i++;
    if (i == pass->count)
        return nullptr;
    const char *name = name_of(module, relocation);
    const uint32_t hash = dynamic_hash(name);
    while (i < pass->count && !dynamic_find(&pass->measured[i]->dynamic, name, hash))
        i++;
    if (i == pass->count)
        return nullptr;
    Loaded *first = pass->modules;
    while (first && !dynamic_find(&first->dynamic, name, hash))
        first = first->next;
    return first && first->library ? first : nullptr;
}

/* A quick way past most of a large library's own slots. */
static bool is_inner_call(const Loaded *module, const Elf64_Rela *relocation)
{
    const Elf64_Sym *symbol = &module->dynamic.symbols[ELF64_R_SYM(relocation->r_info)];
    return symbol->st_shndx != SHN_UNDEF &&
           library_ignores_own_calls(module->library,
                                     module->dynamic.module.bias + symbol->st_value);
}

static void take_slot(const Pass *pass, const Loaded *module, const Elf64_Rela *relocation)
{
    const Dynamic *dynamic = &module->dynamic;
    const uintptr_t slot = dynamic->module.bias + relocation->r_offset;
    const uintptr_t target = *(const uintptr_t *)slot;
    if (!range_holds(dynamic->range, slot)) /* another copy of the runtime has been here */
        return;
    if (module->library && is_inner_call(module, relocation))
        return;
    const bool bound = dynamic->binds_now || !range_holds(dynamic->range, target);
    Loaded *owner = bound ? measured_at(pass, target) : guess_owner(pass, module, relocation);
    if (!owner || !owner->library)
        return;
    owner->library->referred_to |= owner != module;
    Function *function = bound ? library_function_at(owner->library, target) : nullptr;
    if (!function)
        function = function_named(owner, name_of(module, relocation));
    if (!function || !function->included)
        return;
    const bool measured = owner != module || function->seen_inside;
    /* A library's bindings are in files of their own, and their calls to it count once. */
    const bool passed_on = owner != module && module->library && module->library->bindings &&
                           module->library->bindings == owner->library->bindings;
    if (measured && function->route != ROUTE_ENTRY)
        divert_slot(dynamic, relocation, owner->library, function, !passed_on);
    else if (!measured && function->bypass && (bound || pass->at_start) &&
             patch_prepare(dynamic, slot))
        patch_plan(slot, function->bypass, sizeof slot);
}

static const Elf64_Rela *slot_or_last(const Dynamic *dynamic, size_t slot)
{
    return &dynamic->slots.first[slot < dynamic->slots.count ? slot : dynamic->slots.count - 1];
}

static bool is_own_slot(const Dynamic *dynamic, size_t slot)
{
    return dynamic->symbols[ELF64_R_SYM(dynamic->slots.first[slot].r_info)].st_shndx != SHN_UNDEF;
}

static void fetch_ahead(const Loaded *module, size_t slot, bool own)
{
    const Dynamic *dynamic = &module->dynamic;
    const Elf64_Rela *soon = slot_or_last(dynamic, slot + AHEAD);
    const size_t later = ELF64_R_SYM(slot_or_last(dynamic, slot + AHEAD + AHEAD)->r_info);
    const uint32_t *hash = module->library ? nullptr : dynamic_kept_hash(dynamic, later);
    __builtin_prefetch(hash ? (const void *)hash : &dynamic->symbols[later]);
    if (own)
        expect_own(module, soon);
    else if (!dynamic_kept_hash(dynamic, ELF64_R_SYM(soon->r_info)))
        __builtin_prefetch(name_of(module, soon));
}

/* A measured library's slots for its own functions are taken apart from the others. */
static void take_slots(const Pass *pass, const Loaded *module, bool own)
{
    const Dynamic *dynamic = &module->dynamic;
    for (size_t i = 0; i < dynamic->slots.count; i++) {
        const Elf64_Rela *relocation = &dynamic->slots.first[i];
        if (module->library || !dynamic->binds_now)
            fetch_ahead(module, i, own);
        if (ELF64_R_TYPE(relocation->r_info) == ARCH_SLOT_RELOCATION &&
            own == (module->library && is_own_slot(dynamic, i)))
            take_slot(pass, module, relocation);
    }
}

/* After -Bsymbolic-functions it has none, and calls itself directly. */
static bool has_own_slots(const Dynamic *dynamic)
{
    for (size_t i = 0; i < dynamic->slots.count; i++)
        if (is_own_slot(dynamic, i))
            return true;
    return false;
}

static void take_entries(const Loaded *module, bool only_if_seen_inside)
{
    Library *library = module->library;
    for (size_t i = 0; i < module->dynamic.symbol_count; i++) {
        const Elf64_Sym *symbol = &module->dynamic.symbols[i];
        if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
            continue;
        const uintptr_t entry = module->dynamic.module.bias + symbol->st_value;
        if (!only_if_seen_inside || !library_ignores_own_calls(library, entry))
            divert_entry(library, library_function_at(library, entry), entry, true);
    }
}

static bool is_new(const Loaded *module)
{
    return module->is_new && module->dynamic.symbols;
}

static bool is_single_threaded()
{
    struct stat status = {};
    SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &status, 0);
    return status.st_nlink == 3;
}

/* Entries come before slots, since a function with a diverted entry needs no slot diverted. */
void references_divert(Loaded *modules, bool at_start)
{
    static Pass pass;
    pass.modules = modules;
    pass.count = 0;
    pass.at_start = at_start;
    for (Loaded *module = modules; module && pass.count < MOST_LIBRARIES; module = module->next)
        if (module->library)
            pass.measured[pass.count++] = module;
    if (!pass.count)
        return;
    pass.single_threaded = is_single_threaded();

    for (const Loaded *module = modules; module; module = module->next) {
        if (!is_new(module))
            continue;
        take_addresses(&pass, module);
        if (module->library && module->library->sees_inside && !has_own_slots(&module->dynamic))
            take_entries(module, true);
    }
    for (const Loaded *module = modules; module; module = module->next)
        if (is_new(module))
            take_slots(&pass, module, false);
    for (const Loaded *module = modules; module; module = module->next) {
        /* What is opened and referred to by nothing is used through dlsym. And where one plugin
         * calls by address, others will: by then threads may be running in the library. */
        if (!is_new(module) || !module->library)
            continue;
        if (!at_start && (!module->library->referred_to || module->library->called_without_slots))
            take_entries(module, false);
        take_slots(&pass, module, true);
    }
}
