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
