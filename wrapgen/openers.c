/* No address of a PLT slot or its entry is ever made in a shared library: branches lead there by
 * their distance. So to find all those branches is to know every use of the slot. */
#include "wrapgen/openers.h"

#include "lib/basics/binary.h"
#include "runtime/common/aliases.h"
#include "runtime/common/fields.h"
#include "wrapgen/target.h"

#include <elfutils/libdwelf.h>

typedef struct {
    uint64_t address;
    bool is_called;
    unsigned jumps_through; /* one is its entry's; a binary optimiser may add others */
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
        g_array_append_vals(slots, &(Slot){relocation->entry.r_offset, false, 0}, 1);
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

/* A slot that nothing calls has an entry of an unknown kind, or is reached in an unknown way. That
 * may be so too if code was added after the link, in a segment of its own. */
static bool are_only_called(const GArray *slots, const GArray *segments, const Target *target)
{
    if (segments->len != 1)
        return false;
    const BinarySegment *segment = &g_array_index(segments, BinarySegment, 0);
    Lead lead;
    for (size_t place = 0; target->next_branch(segment->code, &place, &lead);) {
        const uint64_t address = segment->address + lead.address;
        const Span entry = binary_code_at(segments, address);
        Slot *slot = slot_at(slots, lead.through ? address : target->slot_of_entry(entry, address));
        if (slot && lead.is_call)
            slot->is_called = true;
        else if (slot && (!lead.through || ++slot->jumps_through > 1))
            return false;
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
