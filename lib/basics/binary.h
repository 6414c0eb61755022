/* Reading ELF files with libelf. The bytes need not be trusted, and must outlive what is read. */
#ifndef WRAP_BINARY_H
#define WRAP_BINARY_H

#include "runtime/common/text.h"

#include <gelf.h>
#include <glib.h>

/* nullptr if it cannot be read; libelf's functions take that too. */
Elf *binary_open(Span file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* The next section of this type after `section`, which may be nullptr; or nullptr. */
Elf_Scn *binary_next_section(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header);

typedef struct {
    const char *name;
    GElf_Sym entry;
} BinarySymbol;

/* The BinarySymbols of its SHT_SYMTAB or SHT_DYNSYM, by their index. A bad name is "". */
GArray *binary_symbols(Elf *elf, uint32_t table_type);

static inline bool binary_defines_function(const BinarySymbol *symbol)
{
    const unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
    return *symbol->name && symbol->entry.st_shndx != SHN_UNDEF &&
           (type == STT_FUNC || type == STT_GNU_IFUNC);
}

typedef struct {
    const char *name;
    GElf_Rela entry;
} BinaryRelocation;

/* The BinaryRelocations of a shared library that have a symbol. */
GArray *binary_named_relocations(Elf *elf);

typedef struct {
    uint64_t address;
    Span code;
} BinarySegment;

/* The BinarySegments that are loaded as code. */
GArray *binary_code(Elf *elf, Span file);
/* From an address to the end of its segment; empty if it is in none. */
Span binary_code_at(const GArray *segments, uint64_t address);

/* Adds the contents of wrapcc's notes of this type to an array of GBytes, made if it is nullptr. */
GPtrArray *binary_notes(GPtrArray *found, Span file, uint32_t type);

#endif
