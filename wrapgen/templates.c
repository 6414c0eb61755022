#include "wrapgen/templates.h"

#include "runtime/layout.h"

#include <string.h>

uint32_t template_import(Object *object, const char *name)
{
    const Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                             .st_other = STV_HIDDEN};
    return object_add_symbol(object, (Symbol){name, entry, 0});
}

uint32_t template_anchor(Object *object, uint32_t section)
{
    const Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION)};
    return object_add_symbol(object, (Symbol){"", entry, section});
}

/* Where the unwind entries end: a length of zero would hide all that follows it. */
static size_t end_of_entries(Span entries)
{
    size_t end = 0;
    for (uint32_t length; end + sizeof length <= entries.size; end += sizeof length + length) {
        memcpy(&length, entries.data + end, sizeof length);
        if (!length)
            return end;
    }
    return entries.size;
}

/* Linkers expect one .eh_frame in an object, so the entries go at the end of the member's own. */
static void start_unwind_entries(Stamper *stamper)
{
    Object *object = stamper->object;
    uint32_t section = object_find_section(object, ".eh_frame");
    if (!section)
        section = object_add_section(object, ".eh_frame", SHT_PROGBITS, SHF_ALLOC, 8);
    object_truncate(object, section, end_of_entries(object_section(object, section)->data));
    const Span common =
        object_section(stamper->templates, object_find_section(stamper->templates, ".cie"))->data;
    stamper->unwind_section = section;
    stamper->common_entry = object_append(object, section, common.data, common.size);
}

static void add_unwind_entry(Stamper *stamper, const Symbol *code)
{
    Object *object = stamper->object;
    if (!stamper->unwind_section)
        start_unwind_entries(stamper);
    const size_t start = object_section(object, stamper->unwind_section)->data.size;
    struct {
        uint32_t length, distance_to_common, address, size, no_rules[2];
    } entry = {.size = (uint32_t)code->entry.st_size};
    entry.length = sizeof entry - sizeof entry.length;
    entry.distance_to_common = (uint32_t)(start + sizeof entry.length - stamper->common_entry);
    object_append(object, stamper->unwind_section, &entry, sizeof entry);
    object_add_relocation(object, stamper->unwind_section, start + 2 * sizeof(uint32_t),
                          object->target->relative_32, template_anchor(object, code->section),
                          (int64_t)code->entry.st_value);
}

static uint32_t fill(Stamper *stamper, const char *blank, Blanks blanks)
{
    if (strcmp(blank, "BODY") == 0)
        return blanks.body;
    if (strcmp(blank, "FUNCTION") == 0)
        return blanks.function;
    if (strcmp(blank, "DESCRIPTOR") == 0)
        return blanks.descriptor;
    uint32_t *imported = &stamper->runtime_symbols[strcmp(blank, WRAP_NAME_OF(WRAP_ENTRY)) == 0];
    if (!*imported)
        *imported = template_import(stamper->object, blank);
    return *imported;
}

Symbol template_stamp(Stamper *stamper, Template template, Blanks blanks)
{
    static const char *const names[] = {".text.entry", ".text.inside", ".text.indirect",
                                        ".text.loaded"};
    Object *object = stamper->object;
    const uint32_t index = object_find_section(stamper->templates, names[template]);
    const Section *source = object_section(stamper->templates, index);
    const uint32_t code =
        blanks.section ? blanks.section
                       : object_add_section(object, ".text.wrapcc", SHT_PROGBITS,
                                            source->header.sh_flags, source->header.sh_addralign);
    const size_t start = object_append(object, code, source->data.data, source->data.size);

    size_t count = 0;
    const Elf64_Rela *relocations = object_relocations(stamper->templates, index, &count);
    for (const Elf64_Rela *relocation = relocations; count--; relocation++) {
        const char *blank =
            object_symbol(stamper->templates, ELF64_R_SYM(relocation->r_info))->name;
        if (strcmp(blank, "MARK") == 0)
            memcpy(object_section(object, code)->edited->data + start + relocation->r_offset,
                   &stamper->mark, sizeof stamper->mark);
        else
            object_add_relocation(object, code, start + relocation->r_offset,
                                  ELF64_R_TYPE(relocation->r_info), fill(stamper, blank, blanks),
                                  relocation->r_addend);
    }
    const Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                             .st_value = start,
                             .st_size = source->data.size};
    const Symbol copy = {"", entry, code};
    add_unwind_entry(stamper, &copy);
    return copy;
}
