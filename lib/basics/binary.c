#include "lib/basics/binary.h"

#include "lib/basics/files.h"
#include "runtime/common/fields.h"
#include "runtime/layout.h"

Elf *binary_open(Span file)
{
    elf_version(EV_CURRENT);
    return elf_memory((char *)(uintptr_t)file.data, file.size);
}

Elf_Scn *binary_next_section(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header)
{
    while ((section = elf_nextscn(elf, section)) &&
           !(gelf_getshdr(section, header) && header->sh_type == type))
        continue;
    return section;
}

GArray *binary_symbols(Elf *elf, uint32_t table_type)
{
    GElf_Shdr header;
    Elf_Scn *table = binary_next_section(elf, nullptr, table_type, &header);
    Elf_Data *data = elf_getdata(table, nullptr);
    GArray *symbols = g_array_sized_new(FALSE, FALSE, sizeof(BinarySymbol),
                                        data ? (guint)(data->d_size / sizeof(GElf_Sym)) : 0);
    BinarySymbol symbol;
    for (int i = 0; table && gelf_getsym(data, i, &symbol.entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.entry.st_name);
        symbol.name = name ? name : "";
        g_array_append_val(symbols, symbol);
    }
    return symbols;
}

GArray *binary_named_relocations(Elf *elf)
{
    GArray *relocations = g_array_new(FALSE, FALSE, sizeof(BinaryRelocation));
    g_autoptr(GArray) symbols = binary_symbols(elf, SHT_DYNSYM);
    GElf_Shdr header;
    BinaryRelocation relocation;
    for (Elf_Scn *table = nullptr; (table = binary_next_section(elf, table, SHT_RELA, &header));)
        for (int i = 0; gelf_getrela(elf_getdata(table, nullptr), i, &relocation.entry); i++) {
            const size_t symbol = GELF_R_SYM(relocation.entry.r_info);
            if (!symbol || symbol >= symbols->len)
                continue;
            relocation.name = g_array_index(symbols, BinarySymbol, symbol).name;
            g_array_append_val(relocations, relocation);
        }
    return relocations;
}

GArray *binary_code(Elf *elf, Span file)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(BinarySegment));
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        const BinarySegment segment = {header.p_vaddr,
                                       span_part(file, header.p_offset, header.p_filesz)};
        if (header.p_type == PT_LOAD && header.p_flags & PF_X)
            g_array_append_val(segments, segment);
    }
    return segments;
}

Span binary_code_at(const GArray *segments, uint64_t address)
{
    for (guint i = 0; i < segments->len; i++) {
        const BinarySegment *segment = &g_array_index(segments, BinarySegment, i);
        if (address - segment->address < segment->code.size)
            return span_part(segment->code, address - segment->address, SIZE_MAX);
    }
    return (Span){"", 0};
}

GPtrArray *binary_notes(GPtrArray *found, Span file, uint32_t type)
{
    if (!found)
        found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(Elf) elf = binary_open(file);
    GElf_Shdr header;
    for (Elf_Scn *section = nullptr;
         (section = binary_next_section(elf, section, SHT_NOTE, &header));) {
        const Elf_Data *data = elf_rawdata(section, nullptr);
        if (!data || !data->d_buf)
            continue;
        g_autoptr(GBytes) aligned = g_bytes_new(data->d_buf, data->d_size);
        Span notes = span_of_bytes(aligned);
        for (const Elf64_Nhdr *note; (note = note_next(&notes, WRAP_NOTE_OWNER, type));)
            g_ptr_array_add(found, g_bytes_new(note_contents(note).data, note->n_descsz));
    }
    return found;
}
