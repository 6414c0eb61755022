/* Writing an Object. ELF wants local symbols first, so the symbols are numbered anew; and a section
 * index from 0xff00 up fits neither a symbol nor the file's header, and goes elsewhere. */
#include "wrapgen/object.h"

#include "lib/basics/binary.h"
#include "lib/basics/diagnostics.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The section for symbols' long section indexes, emptied; 0 if none is needed. */
static uint32_t index_extension(Object *object)
{
    for (guint i = 1; i < object->sections->len; i++)
        if (object_section(object, i)->header.sh_type == SHT_SYMTAB_SHNDX) {
            object_truncate(object, i, 0);
            return i;
        }
    if (object->sections->len < SHN_LORESERVE)
        return 0;
    const uint32_t added = object_add_section(object, ".symtab_shndx", SHT_SYMTAB_SHNDX, 0, 4);
    object_section(object, added)->header.sh_link = object->symbol_table;
    object_section(object, added)->header.sh_entsize = sizeof(Elf64_Word);
    return added;
}

static void write_symbol(Object *object, const Symbol *symbol, uint32_t extension)
{
    Elf64_Sym entry = symbol->entry;
    const uint32_t names = object_section(object, object->symbol_table)->header.sh_link;
    if (!entry.st_name && *symbol->name)
        entry.st_name =
            (Elf64_Word)object_append(object, names, symbol->name, strlen(symbol->name) + 1);
    const Elf64_Word long_index = symbol->section >= SHN_LORESERVE ? symbol->section : 0;
    if (symbol->section)
        entry.st_shndx = long_index ? SHN_XINDEX : (Elf64_Half)symbol->section;
    object_append(object, object->symbol_table, &entry, sizeof entry);
    if (extension)
        object_append(object, extension, &long_index, sizeof long_index);
}

static void write_symbols(Object *object)
{
    const uint32_t extension = index_extension(object);
    g_autofree uint32_t *numbers = g_new0(uint32_t, object->symbols->len);
    uint32_t written = 0;
    object_truncate(object, object->symbol_table, 0);
    for (int globals = 0; globals <= 1; globals++) {
        object_section(object, object->symbol_table)->header.sh_info = written;
        for (guint i = 0; i < object->symbols->len; i++)
            if ((symbol_binding(object_symbol(object, i)) != STB_LOCAL) == globals) {
                numbers[i] = written++;
                write_symbol(object, object_symbol(object, i), extension);
            }
    }
    for (guint i = 1; i < object->sections->len; i++) {
        Elf64_Shdr *header = &object_section(object, i)->header;
        if (header->sh_type == SHT_GROUP)
            header->sh_info = numbers[header->sh_info];
        size_t count = 0;
        Elf64_Rela *relocations = object_relocations(object, i, &count);
        for (size_t j = 0; j < count; j++)
            relocations[j].r_info = ELF64_R_INFO(numbers[ELF64_R_SYM(relocations[j].r_info)],
                                                 ELF64_R_TYPE(relocations[j].r_info));
    }
}

static void write_section(Elf *elf, const Section *section)
{
    Elf_Scn *output = elf_newscn(elf);
    *elf64_getshdr(output) = section->header;
    Elf_Data *data = elf_newdata(output);
    data->d_type = ELF_T_BYTE;
    data->d_align = MAX(section->header.sh_addralign, 1);
    data->d_buf = (void *)(uintptr_t)section->data.data;
    data->d_size =
        section->header.sh_type == SHT_NOBITS ? section->header.sh_size : section->data.size;
}

/* libelf has laid the file out. It can only write to a descriptor, which takes far longer. */
static GBytes *assemble(Elf *elf, const Object *object, size_t size)
{
    char *file = g_malloc0(size);
    const Elf64_Ehdr *header = elf64_getehdr(elf);
    memcpy(file, header, sizeof *header);
    for (guint i = 0; i < object->sections->len; i++) {
        Elf64_Shdr *section = elf64_getshdr(elf_getscn(elf, i));
        if (section->sh_flags & SHF_COMPRESSED) /* binutils 2.31 rejects libelf's choice */
            section->sh_addralign = object_section(object, i)->header.sh_addralign;
        memcpy(file + header->e_shoff + i * sizeof *section, section, sizeof *section);
        if (i && section->sh_type != SHT_NOBITS)
            memcpy(file + section->sh_offset, object_section(object, i)->data.data,
                   section->sh_size);
    }
    return g_bytes_new_take(file, size);
}

GBytes *object_save(Object *object)
{
    write_symbols(object);
    const int unused = open("/dev/null", O_WRONLY | O_CLOEXEC);
    g_autoptr(Elf) elf = elf_begin(unused, ELF_C_WRITE, nullptr);
    Elf64_Ehdr *header = elf64_newehdr(elf);
    if (!header)
        die("cannot write an object: %s", elf_errmsg(-1));
    *header = object->header;
    header->e_shnum = 0;
    for (guint i = 1; i < object->sections->len; i++)
        write_section(elf, object_section(object, i));
    if (header->e_shstrndx == SHN_XINDEX)
        elf64_getshdr(elf_getscn(elf, 0))->sh_link = object->section_names;
    elf_flagelf(elf, ELF_C_SET, ELF_F_PERMISSIVE);
    const int64_t size = elf_update(elf, ELF_C_NULL);
    close(unused);
    if (size < 0)
        die("cannot write an object: %s", elf_errmsg(-1));
    return assemble(elf, object, (size_t)size);
}
