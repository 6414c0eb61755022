#include "runtime/source/symbols.h"

#include "runtime/common/aliases.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* A module's function symbols, by address. */
typedef struct Table {
    struct Table *next;
    const Elf64_Phdr *segments;
    Span file; /* empty if it cannot be read */
    const Elf64_Sym *symbols;
    Span names;
    uint32_t *places; /* open addressing: each is a symbol's index, or 0 */
    size_t size;      /* of `places`, and 0 if there are no symbols */
} Table;

static Table *tables;

static Span map_file(const char *path)
{
    struct stat status = {};
    const long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return span_of("");
    SYSTEM_CALL(SYS_fstat, file, &status);
    const long address = SYSTEM_CALL(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    SYSTEM_CALL(SYS_close, file);
    return address < 0 ? span_of("") : (Span){(const char *)address, (size_t)status.st_size};
}

static bool holds(Span file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

/* By its program headers and its notes, among which is the build ID. */
static bool is_file_of(const Module *module, Span file)
{
    const Elf64_Ehdr *header = (const void *)file.data;
    const Span segments = {(const char *)module->segments,
                           module->segment_count * sizeof *module->segments};
    bool same = holds(file, 0, sizeof *header) && holds(file, header->e_phoff, segments.size) &&
                span_equal(segments, (Span){file.data + header->e_phoff, segments.size});
    for (const Elf64_Phdr *note = module->segments;
         same && note < module->segments + module->segment_count; note++)
        same = note->p_type != PT_NOTE ||
               (holds(file, note->p_offset, note->p_filesz) &&
                span_equal((Span){(const char *)(module->bias + note->p_vaddr), note->p_filesz},
                           (Span){file.data + note->p_offset, note->p_filesz}));
    return same && holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
}

/* The full table, or in a stripped file the dynamic one; or nullptr. */
static const Elf64_Shdr *find_symbols(Span file, Span *names)
{
    const Elf64_Ehdr *header = (const void *)file.data;
    const Elf64_Shdr *sections = (const void *)(file.data + header->e_shoff), *found = nullptr;
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Shdr *strings =
            &sections[table->sh_link < header->e_shnum ? table->sh_link : 0];
        if ((table->sh_type == SHT_SYMTAB || (table->sh_type == SHT_DYNSYM && !found)) &&
            holds(file, table->sh_offset, table->sh_size) &&
            holds(file, strings->sh_offset, strings->sh_size)) {
            found = table;
            *names = (Span){file.data + strings->sh_offset, strings->sh_size};
        }
    }
    return found;
}

static uint32_t *place_of(const Table *table, uint64_t value)
{
    size_t place = (value * 0x9e3779b97f4a7c15U >> 32) * table->size >> 32;
    while (table->places[place] && table->symbols[table->places[place]].st_value != value)
        place = place + 1 < table->size ? place + 1 : 0;
    return &table->places[place];
}

static const char *name_of(const Table *table, uint32_t index)
{
    return table->names.data + table->symbols[index].st_name;
}

static void index_symbols(Hub *hub, Table *table)
{
    const Elf64_Shdr *section = find_symbols(table->file, &table->names);
    const size_t count = section ? section->sh_size / sizeof(Elf64_Sym) : 0;
    table->places = count ? arena_take(&hub->labels, 2 * count * sizeof *table->places) : nullptr;
    if (!table->places)
        return;
    table->symbols = (const void *)(table->file.data + section->sh_offset);
    table->size = 2 * count;
    for (uint32_t i = 1; i < count; i++) {
        const Elf64_Sym *symbol = &table->symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_name >= table->names.size)
            continue;
        uint32_t *place = place_of(table, symbol->st_value);
        if (!*place || alias_compare(name_of(table, i), name_of(table, *place)) < 0)
            *place = i;
    }
}

static const Table *table_of(Hub *hub, const Module *module)
{
    for (const Table *table = tables; table; table = table->next)
        if (table->segments == module->segments &&
            (!table->file.size || is_file_of(module, table->file)))
            return table;
    Table *table = arena_take(&hub->labels, sizeof *table);
    if (!table)
        return nullptr;
    const Span file = map_file(*module->name ? module->name : "/proc/self/exe");
    *table = (Table){.next = tables,
                     .segments = module->segments,
                     .file = is_file_of(module, file) ? file : span_of("")};
    if (table->file.size)
        index_symbols(hub, table);
    return tables = table;
}

const char *symbols_name_at(Hub *hub, const Module *module, uintptr_t address)
{
    const Table *table = table_of(hub, module);
    const uint32_t index = table && table->size ? *place_of(table, address - module->bias) : 0;
    return index ? name_of(table, index) : nullptr;
}
