/* A relocatable ELF object that can be added to, read and written with libelf. Sections and
 * symbols keep their indexes until it is saved; pointers to them last until the next is added. */
#ifndef WRAP_OBJECT_H
#define WRAP_OBJECT_H

#include "wrapgen/target.h"

#include <glib.h>
#include <libelf.h>

typedef struct {
    Elf64_Shdr header;
    const char *name;
    Span data;
    GByteArray *edited;   /* holds the data once it has changed */
    uint32_t relocations; /* the section that holds them, or 0 */
    bool is_comdat;       /* the linker may drop it for another object's copy */
} Section;

typedef struct {
    const char *name;
    Elf64_Sym entry;  /* st_name is 0 for a new name */
    uint32_t section; /* 0 if it is undefined, absolute or common */
} Symbol;

typedef struct {
    Elf *elf;
    char *image;
    Elf64_Ehdr header;
    const Target *target;
    GArray *sections, *symbols;
    uint32_t symbol_table, section_names;
    GStringChunk *strings;
} Object;

/* Returns nullptr and sets `why` (not to be freed) if the bytes are no sound object. Afterwards
 * every index in the object is in range. */
Object *object_load(Span bytes, const char **why);
/* Loads one of the objects that are installed for the target; dies if it cannot. */
Object *object_load_installed(const Target *target, const char *name);
GBytes *object_save(Object *object);
void object_free(Object *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Object, object_free)

static inline Section *object_section(const Object *object, size_t index)
{
    return &g_array_index(object->sections, Section, index);
}

static inline Symbol *object_symbol(const Object *object, size_t index)
{
    return &g_array_index(object->symbols, Symbol, index);
}

static inline unsigned symbol_binding(const Symbol *symbol)
{
    return ELF64_ST_BIND(symbol->entry.st_info);
}

static inline unsigned symbol_type(const Symbol *symbol)
{
    return ELF64_ST_TYPE(symbol->entry.st_info);
}

/* 0 if there is none. */
uint32_t object_find_section(const Object *object, const char *name);
/* The relocations that apply to a section. They may be changed in place. */
Elf64_Rela *object_relocations(const Object *object, uint32_t section, size_t *count);
/* The section's data if it is code, and else nothing. */
Span object_code(const Object *object, uint32_t section);

uint32_t object_add_section(Object *object, const char *name, uint32_t type, uint64_t flags,
                            uint64_t alignment);
/* Returns the offset of the added bytes. */
size_t object_append(Object *object, uint32_t section, const void *data, size_t size);
void object_truncate(Object *object, uint32_t section, size_t size);
/* These copy the name. */
uint32_t object_add_symbol(Object *object, Symbol symbol);
void object_rename_symbol(Object *object, uint32_t symbol, const char *name);
void object_add_relocation(Object *object, uint32_t section, uint64_t offset, uint32_t type,
                           uint32_t symbol, int64_t addend);

#endif
