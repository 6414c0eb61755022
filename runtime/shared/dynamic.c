#include "runtime/shared/dynamic.h"

#include "runtime/modules.h"
#include "runtime/shared/code.h"
#include "runtime/system.h"

#include <sys/mman.h>

constexpr int TAG_RELR_SIZE = 35;
constexpr int TAG_RELR = 36; /* elf.h has them from glibc 2.36 */

static void read_entry(Dynamic *dynamic, const Elf64_Dyn *entry, size_t *soname)
{
    /* The loader adds the bias in place, except where the section is read-only. */
    const uintptr_t value = entry->d_un.d_val, bias = dynamic->module.bias;
    const void *pointer = (const void *)(value < bias ? value + bias : value);
    switch (entry->d_tag) {
    case DT_SONAME:
        *soname = value;
        break;
    case DT_STRTAB:
        dynamic->strings = pointer;
        break;
    case DT_SYMTAB:
        dynamic->symbols = pointer;
        break;
    case DT_GNU_HASH:
        dynamic->gnu_hash = pointer;
        break;
    case DT_HASH:
        dynamic->old_hash = pointer;
        break;
    case DT_JMPREL:
        dynamic->slots.first = pointer;
        break;
    case DT_PLTRELSZ:
        dynamic->slots.count = value / sizeof(Elf64_Rela);
        break;
    case DT_RELA:
        dynamic->data.first = pointer;
        break;
    case DT_RELASZ:
        dynamic->data.count = value / sizeof(Elf64_Rela);
        break;
    case DT_RELACOUNT:
        dynamic->relative_count = value;
        break;
    case TAG_RELR:
        dynamic->packed = pointer;
        break;
    case TAG_RELR_SIZE:
        dynamic->packed_count = value / sizeof(uint64_t);
        break;
    default:
        dynamic->binds_now |= entry->d_tag == DT_BIND_NOW ||
                              (entry->d_tag == DT_FLAGS && value & DF_BIND_NOW) ||
                              (entry->d_tag == DT_FLAGS_1 && value & DF_1_NOW);
    }
}

/* DT_GNU_HASH is four counts, a Bloom filter, the buckets, and a hash for each symbol from
 * `first` on, whose lowest bit ends a bucket's chain. */
typedef struct {
    uint32_t bucket_count, first, bloom_count, bloom_shift;
    uint64_t bloom[];
} GnuHash;

static const uint32_t *buckets_of(const GnuHash *table)
{
    return (const void *)(table->bloom + table->bloom_count);
}

static const uint32_t *hash_of_symbol(const GnuHash *table, size_t index)
{
    return &buckets_of(table)[table->bucket_count + index - table->first];
}

static size_t count_symbols(const Dynamic *dynamic)
{
    const GnuHash *table = (const void *)dynamic->gnu_hash;
    if (!table)
        return dynamic->old_hash ? dynamic->old_hash[1] : 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < table->bucket_count; i++)
        last = buckets_of(table)[i] > last ? buckets_of(table)[i] : last;
    while (last && !(*hash_of_symbol(table, last) & 1))
        last++;
    return last + 1;
}

/* `dynamic` starts as zeros. */
void dynamic_read(Dynamic *dynamic, const Module *module)
{
    dynamic->module = *module;
    dynamic->range = module_range(module);
    size_t soname = 0;
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == PT_DYNAMIC)
            for (const Elf64_Dyn *entry =
                     (const void *)(module->bias + module->segments[i].p_vaddr);
                 entry->d_tag != DT_NULL; entry++)
                read_entry(dynamic, entry, &soname);
    dynamic->soname = dynamic->strings ? dynamic->strings + soname : "";
    dynamic->symbol_count = count_symbols(dynamic);
}

uint32_t dynamic_hash(const char *name)
{
    uint32_t hash = 5381;
    while (*name)
        hash = 33 * hash + (unsigned char)*name++;
    return hash;
}

static bool defines(const Dynamic *dynamic, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &dynamic->symbols[index];
    const char *rest = string_after(dynamic->strings + symbol->st_name, name);
    return symbol->st_shndx != SHN_UNDEF && rest && !*rest;
}

static const Elf64_Sym *find_by_old_hash(const Dynamic *dynamic, const char *name)
{
    const uint32_t *table = dynamic->old_hash;
    uint32_t hash = 0;
    for (const char *letter = name; *letter; letter++) {
        hash = (hash << 4) + (unsigned char)*letter;
        hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
    }
    uint32_t index = table && table[0] ? table[2 + hash % table[0]] : 0;
    while (index && !defines(dynamic, index, name))
        index = table[2 + table[0] + index];
    return index ? &dynamic->symbols[index] : nullptr;
}

static bool passes_filter(const GnuHash *table, uint32_t hash)
{
    const uint64_t word =
        table->bucket_count ? table->bloom[hash / 64 & (table->bloom_count - 1)] : 0;
    return word >> hash % 64 & word >> (hash >> table->bloom_shift) % 64 & 1;
}

const uint32_t *dynamic_kept_hash(const Dynamic *dynamic, size_t index)
{
    const GnuHash *table = (const void *)dynamic->gnu_hash;
    return table && index >= table->first && index < dynamic->symbol_count
               ? hash_of_symbol(table, index)
               : nullptr;
}

/* From `index` to the end of its chain: the first symbol that may have this hash, or 0. */
static uint32_t search_chain(const GnuHash *table, uint32_t index, uint32_t hash)
{
    for (; index && (*hash_of_symbol(table, index) | 1) != (hash | 1); index++)
        if (*hash_of_symbol(table, index) & 1)
            return 0;
    return index;
}

static uint32_t first_with_hash(const GnuHash *table, uint32_t hash)
{
    return passes_filter(table, hash)
               ? search_chain(table, buckets_of(table)[hash % table->bucket_count], hash)
               : 0;
}

bool dynamic_may_share(const Dynamic *dynamic, size_t index, const Dynamic *other)
{
    const GnuHash *table = (const void *)other->gnu_hash;
    const uint32_t *hash = dynamic_kept_hash(dynamic, index);
    return !table || !hash || first_with_hash(table, *hash | 1) ||
           first_with_hash(table, *hash & ~1U);
}

const Elf64_Sym *dynamic_find(const Dynamic *dynamic, const char *name, uint32_t hash)
{
    const GnuHash *table = (const void *)dynamic->gnu_hash;
    if (!table)
        return find_by_old_hash(dynamic, name);
    uint32_t index = first_with_hash(table, hash);
    while (index && !defines(dynamic, index, name))
        index = *hash_of_symbol(table, index) & 1 ? 0 : search_chain(table, index + 1, hash);
    return index ? &dynamic->symbols[index] : nullptr;
}

int dynamic_protection(const Dynamic *dynamic, uintptr_t address, Range *extent)
{
    const uintptr_t page = ~(uintptr_t)(this_copy.hub->page_size - 1);
    int protection = PROT_NONE;
    for (size_t i = 0; i < dynamic->module.segment_count; i++) {
        const Elf64_Phdr *segment = &dynamic->module.segments[i];
        const uintptr_t start = dynamic->module.bias + segment->p_vaddr;
        const uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && range_holds((Range){start, end & page}, address)) {
            *extent = (Range){start & page, end & page};
            return PROT_READ;
        }
        if (segment->p_type == PT_LOAD && range_holds((Range){start, end}, address)) {
            *extent = (Range){start & page, align_up(end, this_copy.hub->page_size)};
            protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
                         (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? code_protection(&dynamic->module) : 0);
        }
    }
    return protection;
}
