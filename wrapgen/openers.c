/* Only its PLT entry reads a PLT slot, and only a branch that the linker has aimed there leads to
 * the entry. So to find all those branches is to know every use of the slot. */
#include "wrapgen/openers.h"

#include "lib/basics/binary.h"
#include "runtime/common/aliases.h"
#include "runtime/common/fields.h"
#include "wrapgen/target.h"

#include <elfutils/libdwelf.h>

typedef struct {
    uint64_t address;
    bool is_called;
} Slot;

/* Finds none if the library also takes the address of such a function, as under -fno-plt. */
static GArray *find_slots(Elf *elf, const Target *target)
{
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    g_autoptr(GArray) relocations = binary_named_relocations(elf);
    for (guint i = 0; i < relocations->len; i++) {
        const BinaryRelocation *relocation = &g_array_index(relocations, BinaryRelocation, i);
        if (!alias_searches_from_caller(relocation->name))
            continue;
        if (GELF_R_TYPE(relocation->entry.r_info) != target->slot_relocation)
            return g_array_set_size(slots, 0);
        g_array_append_vals(slots, &(Slot){relocation->entry.r_offset, false}, 1);
    }
    return slots;
}

static Slot *slot_at(const GArray *slots, uint64_t address)
{
    for (guint i = 0; i < slots->len; i++)
        if (g_array_index(slots, Slot, i).address == address)
            return &g_array_index(slots, Slot, i);
    return nullptr;
}

/* A slot that nothing calls has an entry of an unknown kind, or is reached in an unknown way. */
static bool are_only_called(const GArray *slots, const GArray *segments, const Target *target)
{
    for (guint i = 0; i < segments->len; i++) {
        const BinarySegment *segment = &g_array_index(segments, BinarySegment, i);
        Lead lead;
        for (size_t place = 0; target->next_branch(segment->code, &place, &lead);) {
            const uint64_t entry = segment->address + lead.address;
            Slot *slot =
                lead.through
                    ? nullptr
                    : slot_at(slots, target->slot_of_entry(binary_code_at(segments, entry), entry));
            if (slot && !lead.is_call)
                return false;
            if (slot)
                slot->is_called = true;
        }
    }
    bool all = true;
    for (guint i = 0; i < slots->len; i++)
        all &= g_array_index(slots, Slot, i).is_called;
    return all;
}

char *openers_rule_out(Span file)
{
    g_autoptr(Elf) elf = binary_open(file);
    GElf_Ehdr header;
    const Target *target = gelf_getehdr(elf, &header) ? target_of_header(&header) : nullptr;
    const void *id = nullptr;
    const ssize_t size = target ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    if (size <= 0)
        return g_strdup("");
    g_autoptr(GArray) slots = find_slots(elf, target);
    g_autoptr(GArray) segments = binary_code(elf, file);
    char buffer[BUILD_ID_ROOM];
    Text text = text_in(buffer, sizeof buffer);
    if (slots->len && are_only_called(slots, segments, target))
        build_id_add(&text, (Span){id, (size_t)size});
    return g_strdup(buffer);
}
