/* After wrapping, a function's name is its trampoline's address. That is harmless only if every
 * address of the function is made from its name, and nothing is made from that address but calls.
 * Where the archive shows otherwise, the function is left alone. */
#include "wrapgen/scan.h"

#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "runtime/common/aliases.h"

#include <string.h>

static const char by_local_name[] = "its address is taken by a local name, and would be split";

bool section_describes_code(const Section *section)
{
    return !(section->header.sh_flags & SHF_ALLOC) ||
           words_index(WORDS(".eh_frame", ".sframe", "__patchable_function_entries", "__mcount_loc",
                             "xray_instr_map", "__sancov_pcs"),
                       section->name) >= 0;
}

static void skip_all_named(const Scan *scan, const char *symbol, const char *reason)
{
    const GPtrArray *functions = g_hash_table_lookup(scan->by_symbol, symbol);
    for (guint i = 0; functions && i < functions->len; i++)
        function_skip(functions->pdata[i], reason);
}

/* A member's functions, in the order of their places. */
typedef struct {
    Function **first;
    size_t count;
} Placed;

static Function *function_at(Placed placed, uint32_t section, uint64_t value)
{
    size_t low = 0, high = placed.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const Function *function = placed.first[middle];
        if (function->section < section ||
            (function->section == section && function->value < value))
            low = middle + 1;
        else
            high = middle;
    }
    Function *found = low < placed.count ? placed.first[low] : nullptr;
    return found && found->section == section && found->value == value && !found->indirect
               ? found
               : nullptr;
}

static bool is_in_resolver(const Object *object, Placed placed, uint32_t section, uint64_t offset)
{
    bool any = false;
    for (size_t i = 0; i < placed.count; i++)
        any |= placed.first[i]->indirect;
    for (guint i = 0; any && i < object->symbols->len; i++) {
        const Symbol *symbol = object_symbol(object, i);
        if (symbol_type(symbol) == STT_GNU_IFUNC && symbol->section == section &&
            offset - symbol->entry.st_value < symbol->entry.st_size)
            return true;
    }
    return false;
}

/* In a shared object, the return stub may be in another module than the caller. */
static void leave_untimed_at(const Object *object, Placed placed, uint32_t section, uint64_t offset)
{
    for (guint i = 0; i < object->symbols->len; i++) {
        const Symbol *symbol = object_symbol(object, i);
        Function *function =
            symbol->section == section && offset - symbol->entry.st_value < symbol->entry.st_size
                ? function_at(placed, section, symbol->entry.st_value)
                : nullptr;
        if (function)
            function_leave_untimed(function);
    }
}

static void check_relocations(const Scan *scan, const Object *object, Placed placed,
                              uint32_t section)
{
    size_t count = 0;
    const Elf64_Rela *relocations = object_relocations(object, section, &count);
    const Span code = object_code(object, section);
    for (size_t i = 0; i < count; i++) {
        const Symbol *symbol = object_symbol(object, ELF64_R_SYM(relocations[i].r_info));
        const Reference reference = object->target->classify(&relocations[i], code);
        if (reference.is_jump && alias_searches_from_caller(symbol->name))
            leave_untimed_at(object, placed, section, relocations[i].r_offset);
        if (symbol_binding(symbol) == STB_LOCAL) {
            const uint64_t value = symbol->entry.st_value + (uint64_t)reference.displacement;
            Function *function = reference.exact && reference.use == USE_ADDRESS
                                     ? function_at(placed, symbol->section, value)
                                     : nullptr;
            if (function)
                function_skip(function, by_local_name);
        } else if (reference.use == USE_CONTENTS || reference.displacement) {
            skip_all_named(scan, symbol->name, "the library refers to a place inside it");
        } else if (reference.use == USE_ADDRESS && code.size && symbol->name[0] == '_' &&
                   is_in_resolver(object, placed, section, relocations[i].r_offset)) {
            skip_all_named(scan, symbol->name, "it is measured under the IFUNC that picks it");
        }
    }
}

static bool is_relocated(const Object *object, uint32_t section, size_t place)
{
    size_t count = 0;
    const Elf64_Rela *relocations = object_relocations(object, section, &count);
    for (size_t i = 0; i < count; i++)
        if (relocations[i].r_offset == place)
            return true;
    return false;
}

static void check_member(const Scan *scan, const Object *object, Placed placed)
{
    for (guint section = 1; section < object->sections->len; section++) {
        if (section_describes_code(object_section(object, section)))
            continue;
        check_relocations(scan, object, placed, section);
        Lead lead;
        for (size_t place = 0; placed.count && object->target->next_address(
                                                   object_code(object, section), &place, &lead);) {
            Function *function = function_at(placed, section, lead.address);
            if (function && !is_relocated(object, section, lead.field))
                function_skip(function, by_local_name);
        }
    }
    for (guint i = 1; i < object->symbols->len; i++) {
        const char *name = object_symbol(object, i)->name;
        if (g_str_has_suffix(name, SYMBOL_REAL_SUFFIX)) {
            g_autofree char *stem = g_strndup(name, strlen(name) - strlen(SYMBOL_REAL_SUFFIX));
            skip_all_named(scan, stem, "the name that its code would get is taken");
        }
    }
}

void scan_skip_hazards(const Scan *scan)
{
    Function **functions = (Function **)scan->functions->pdata;
    for (guint member = 0, next = 0; member < scan->member_count; member++) {
        Placed placed = {functions ? functions + next : nullptr, 0};
        for (; functions && next < scan->functions->len && functions[next]->member == member;
             next++)
            placed.count++;
        if (scan->members[member].object)
            check_member(scan, scan->members[member].object, placed);
    }
}
