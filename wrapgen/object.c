#include "wrapgen/object.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"

#include <gelf.h>
#include <string.h>

static const char *load_sections(Object *object, size_t file_size)
{
    size_t count = 0, names = 0;
    if (elf_getshdrnum(object->elf, &count) != 0 || elf_getshdrstrndx(object->elf, &names) != 0 ||
        names >= count)
        return "its section table is cut off or damaged";
    object->section_names = (uint32_t)names;
    g_array_set_size(object->sections, (guint)count);
    object_section(object, 0)->name = "";
    for (size_t i = 1; i < count; i++) {
        Section *section = object_section(object, i);
        Elf_Scn *source = elf_getscn(object->elf, i);
        if (!gelf_getshdr(source, &section->header))
            return "its section table is cut off or damaged";
        section->name = elf_strptr(object->elf, names, section->header.sh_name);
        const bool has_data = section->header.sh_type != SHT_NOBITS && section->header.sh_size;
        const Elf_Data *data = has_data ? elf_rawdata(source, nullptr) : nullptr;
        if (!section->name || (has_data && !data) || section->header.sh_offset > file_size)
            return "a section is cut off or damaged";
        section->data = data ? (Span){data->d_buf, data->d_size} : span_of("");
        if (section->header.sh_type == SHT_SYMTAB)
            object->symbol_table = (uint32_t)i;
    }
    return nullptr;
}

static const char *load_symbols(Object *object)
{
    const Section *table = object_section(object, object->symbol_table);
    Span extension = {};
    for (guint i = 1; i < object->sections->len; i++)
        if (object_section(object, i)->header.sh_type == SHT_SYMTAB_SHNDX)
            extension = object_section(object, i)->data;
    for (size_t i = 0; i < table->data.size / sizeof(Elf64_Sym); i++) {
        Symbol symbol = {};
        memcpy(&symbol.entry, table->data.data + i * sizeof symbol.entry, sizeof symbol.entry);
        symbol.name = elf_strptr(object->elf, table->header.sh_link, symbol.entry.st_name);
        if (symbol.entry.st_shndx < SHN_LORESERVE)
            symbol.section = symbol.entry.st_shndx;
        else if (symbol.entry.st_shndx == SHN_XINDEX && i < extension.size / sizeof(Elf64_Word))
            memcpy(&symbol.section, extension.data + i * sizeof(Elf64_Word), sizeof(Elf64_Word));
        if (!symbol.name || symbol.section >= object->sections->len)
            return "a symbol is damaged";
        g_array_append_val(object->symbols, symbol);
    }
    return nullptr;
}

static GByteArray *edit(const Object *object, uint32_t index)
{
    Section *section = object_section(object, index);
    if (!section->edited) {
        section->edited = g_byte_array_sized_new((guint)section->data.size + 1);
        g_byte_array_append(section->edited, (const guint8 *)section->data.data,
                            (guint)section->data.size);
        section->data.data = (const char *)section->edited->data;
    }
    return section->edited;
}

static Elf64_Word word_of(const Section *section, size_t index)
{
    Elf64_Word word;
    memcpy(&word, section->data.data + index * sizeof word, sizeof word);
    return word;
}

/* A group is its flags and then its sections. Not all are COMDAT: Red Hat's compilers put ordinary
 * code in a group with its build notes. */
static const char *read_groups(const Object *object)
{
    for (guint i = 1; i < object->sections->len; i++) {
        const Section *group = object_section(object, i);
        if (group->header.sh_type != SHT_GROUP)
            continue;
        if (group->header.sh_info >= object->symbols->len)
            return "a section group is damaged";
        for (size_t j = 1; j < group->data.size / sizeof(Elf64_Word); j++) {
            const Elf64_Word member = word_of(group, j);
            if (member >= object->sections->len)
                return "a section group is damaged";
            object_section(object, member)->is_comdat = word_of(group, 0) & GRP_COMDAT;
        }
    }
    return nullptr;
}

static const char *link_relocations(const Object *object)
{
    for (guint i = 1; i < object->sections->len; i++) {
        const Elf64_Shdr *header = &object_section(object, i)->header;
        if (header->sh_type != SHT_RELA)
            continue;
        if (header->sh_info >= object->sections->len || header->sh_size % sizeof(Elf64_Rela))
            return "a relocation section is damaged";
        edit(object, i); /* which also aligns them */
        object_section(object, header->sh_info)->relocations = i;
        size_t count = 0;
        const Elf64_Rela *relocations = object_relocations(object, header->sh_info, &count);
        for (size_t j = 0; j < count; j++)
            if (ELF64_R_SYM(relocations[j].r_info) >= object->symbols->len)
                return "a relocation is damaged";
    }
    return nullptr;
}

Object *object_load(Span bytes, const char **why)
{
    elf_version(EV_CURRENT);
    g_autoptr(Object) object = g_new0(Object, 1);
    object->image = memcpy(g_malloc(bytes.size + 1), bytes.data, bytes.size);
    object->elf = elf_memory(object->image, bytes.size);
    object->sections = g_array_new(FALSE, TRUE, sizeof(Section));
    object->symbols = g_array_new(FALSE, TRUE, sizeof(Symbol));
    object->strings = g_string_chunk_new(1024);
    *why = "its header is cut off or damaged";
    if (!gelf_getehdr(object->elf, &object->header) || object->header.e_type != ET_REL ||
        !(object->target = target_of_header(&object->header)))
        return nullptr;
    if ((*why = load_sections(object, bytes.size)) || (*why = load_symbols(object)) ||
        (*why = read_groups(object)) || (*why = link_relocations(object)))
        return nullptr;
    return g_steal_pointer(&object);
}

Object *object_load_installed(const Target *target, const char *name)
{
    g_autofree char *path = target_installed(target, name);
    g_autoptr(GBytes) bytes = file_map(path);
    const char *why = nullptr;
    Object *object = object_load(span_of_bytes(bytes), &why);
    if (!object)
        die("%s: %s; install wrapcc again", path, why);
    return object;
}

void object_free(Object *object)
{
    for (guint i = 0; i < object->sections->len; i++)
        if (object_section(object, i)->edited)
            g_byte_array_unref(object_section(object, i)->edited);
    g_array_unref(object->sections);
    g_array_unref(object->symbols);
    g_string_chunk_free(object->strings);
    elf_end(object->elf);
    g_free(object->image);
    g_free(object);
}

uint32_t object_find_section(const Object *object, const char *name)
{
    for (guint i = 1; i < object->sections->len; i++)
        if (strcmp(object_section(object, i)->name, name) == 0)
            return i;
    return 0;
}

Elf64_Rela *object_relocations(const Object *object, uint32_t section, size_t *count)
{
    const uint32_t holder = object_section(object, section)->relocations;
    const GByteArray *bytes = holder ? object_section(object, holder)->edited : nullptr;
    *count = bytes ? bytes->len / sizeof(Elf64_Rela) : 0;
    return bytes ? (void *)bytes->data : nullptr;
}

Span object_code(const Object *object, uint32_t section)
{
    const Section *found = object_section(object, section);
    return found->header.sh_flags & SHF_EXECINSTR ? found->data : span_of("");
}

size_t object_append(Object *object, uint32_t section, const void *data, size_t size)
{
    GByteArray *bytes = g_byte_array_append(edit(object, section), data, (guint)size);
    object_truncate(object, section, bytes->len);
    return bytes->len - size;
}

void object_truncate(Object *object, uint32_t section, size_t size)
{
    const GByteArray *bytes = g_byte_array_set_size(edit(object, section), (guint)size);
    object_section(object, section)->data = (Span){(const char *)bytes->data, size};
}

uint32_t object_add_section(Object *object, const char *name, uint32_t type, uint64_t flags,
                            uint64_t alignment)
{
    const Section section = {
        .header = {.sh_name = (Elf64_Word)object_append(object, object->section_names, name,
                                                        strlen(name) + 1),
                   .sh_type = type,
                   .sh_flags = flags,
                   .sh_addralign = alignment},
        .name = g_string_chunk_insert_const(object->strings, name),
        .data = span_of(""),
    };
    g_array_append_val(object->sections, section);
    return object->sections->len - 1;
}

uint32_t object_add_symbol(Object *object, Symbol symbol)
{
    g_array_append_val(object->symbols, symbol);
    object_rename_symbol(object, object->symbols->len - 1, symbol.name);
    return object->symbols->len - 1;
}

void object_rename_symbol(Object *object, uint32_t symbol, const char *name)
{
    object_symbol(object, symbol)->name = g_string_chunk_insert(object->strings, name);
    object_symbol(object, symbol)->entry.st_name = 0;
}

void object_add_relocation(Object *object, uint32_t section, uint64_t offset, uint32_t type,
                           uint32_t symbol, int64_t addend)
{
    if (!object_section(object, section)->relocations) {
        g_autofree char *name =
            g_strconcat(".rela", object_section(object, section)->name, nullptr);
        const uint32_t holder = object_add_section(object, name, SHT_RELA, SHF_INFO_LINK, 8);
        Elf64_Shdr *header = &object_section(object, holder)->header;
        header->sh_link = object->symbol_table;
        header->sh_info = section;
        header->sh_entsize = sizeof(Elf64_Rela);
        object_section(object, section)->relocations = holder;
    }
    const Elf64_Rela relocation = {offset, ELF64_R_INFO(symbol, type), addend};
    object_append(object, object_section(object, section)->relocations, &relocation,
                  sizeof relocation);
}
