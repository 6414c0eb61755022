#include "runtime/source/symbols.h"

#include "runtime/common/aliases.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef struct Table {
    struct Table *next;
    const Elf64_Phdr *segments;
    Span file; /* empty if it cannot be read */
} Table;

static Table *tables;

static Span map_file(const char *path)
{
    struct stat status = {0};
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

static Span file_of(Hub *hub, const Module *module)
{
    for (const Table *table = tables; table; table = table->next)
        if (table->segments == module->segments &&
            (!table->file.size || is_file_of(module, table->file)))
            return table->file;
    Table *table = arena_take(&hub->labels, sizeof *table);
    if (!table)
        return span_of("");
    const Span file = map_file(*module->name ? module->name : "/proc/self/exe");
    *table = (Table){tables, module->segments, is_file_of(module, file) ? file : span_of("")};
    tables = table;
    return table->file;
}

static const char *search(Span file, const Elf64_Shdr *table, const Elf64_Shdr *names,
                          uint64_t value)
{
    if (!holds(file, table->sh_offset, table->sh_size) ||
        !holds(file, names->sh_offset, names->sh_size))
        return NULL;
    const char *best = NULL;
    const Elf64_Sym *symbols = (const void *)(file.data + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        if (symbols[i].st_value != value || ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC ||
            symbols[i].st_name >= names->sh_size)
            continue;
        const char *name = file.data + names->sh_offset + symbols[i].st_name;
        best = !best || alias_compare(name, best) < 0 ? name : best;
    }
    return best;
}

/* The full table comes after the dynamic one. */
const char *symbols_name_at(Hub *hub, const Module *module, uintptr_t address)
{
    const Span file = file_of(hub, module);
    if (!file.size)
        return NULL;
    const Elf64_Ehdr *header = (const void *)file.data;
    const Elf64_Shdr *sections = (const void *)(file.data + header->e_shoff);
    const char *name = NULL;
    for (size_t i = header->e_shnum; !name && i--;)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            name =
                search(file, &sections[i], &sections[sections[i].sh_link], address - module->bias);
    return name;
}
