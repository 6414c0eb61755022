/* A loaded module's dynamic section: its symbols and relocations. */
#ifndef WRAP_DYNAMIC_H
#define WRAP_DYNAMIC_H

#include "runtime/state.h"

typedef struct {
    const Elf64_Rela *first;
    size_t count;
} Relocations;

typedef struct {
    Module module;
    Range range;
    const char *soname; /* "" if it has none */
    const char *strings;
    const Elf64_Sym *symbols; /* nullptr if the module is not dynamic */
    size_t symbol_count;
    const uint32_t *gnu_hash, *old_hash;
    Relocations slots; /* of the PLT */
    Relocations data;
    size_t relative_count;  /* at the start of `data` */
    const uint64_t *packed; /* DT_RELR */
    size_t packed_count;
    bool binds_now;
} Dynamic;

void dynamic_read(Dynamic *dynamic, const Module *module);
uint32_t dynamic_hash(const char *name);
/* The module's own definition of `name`, in any version, or nullptr. */
const Elf64_Sym *dynamic_find(const Dynamic *dynamic, const char *name, uint32_t hash);
/* Where the module keeps the hash of that symbol's name, but for its lowest bit; or nullptr. */
const uint32_t *dynamic_kept_hash(const Dynamic *dynamic, size_t index);
/* A quick test, which reads no name, of whether `other` may define one of the module's symbols. */
bool dynamic_may_share(const Dynamic *dynamic, size_t index, const Dynamic *other);
/* The PROT_… bits that the loader has left on a place in the module. */
int dynamic_protection(const Dynamic *dynamic, uintptr_t address, Range *extent);

#endif
