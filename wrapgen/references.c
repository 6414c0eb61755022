/* It follows the linker in pulling the members that define what is wanted, but takes all archives
 * as one group. libelf reads an archive's index without touching its members. */
#include "wrapgen/references.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/choice/choice.h"
#include "wrapgen/archive.h"

#include <string.h>

typedef struct {
    GHashTable *is_defined; /* for each global symbol met */
    GStringChunk *names;
    bool has_hidden_code;
} Symbols;

typedef struct {
    GBytes *bytes;
    Elf *elf;
    const Elf_Arsym *index;
    size_t count;
} Indexed;

static void read_object(Symbols *symbols, Elf *elf)
{
    const char *start = elf_rawfile(elf, NULL);
    symbols->has_hidden_code |= elf_kind(elf) == ELF_K_NONE && start && *start == 'B'; /* bitcode */
    g_autoptr(GArray) table = binary_symbols(elf, SHT_SYMTAB);
    for (guint i = 0; i < table->len; i++) {
        const BinarySymbol *symbol = &g_array_index(table, BinarySymbol, i);
        const bool defined = symbol->entry.st_shndx != SHN_UNDEF;
        symbols->has_hidden_code |= strcmp(symbol->name, "__gnu_lto_slim") == 0;
        if (GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL &&
            (defined || !g_hash_table_contains(symbols->is_defined, symbol->name)))
            g_hash_table_insert(symbols->is_defined,
                                g_string_chunk_insert(symbols->names, symbol->name),
                                GINT_TO_POINTER(defined));
    }
}

static void read_whole(Symbols *symbols, const char *path)
{
    const char *why = NULL;
    g_autoptr(GBytes) bytes = file_try_map(path, &why); /* else the linker will complain */
    const Span file = bytes ? span_of_bytes(bytes) : span_of("");
    g_autoptr(Elf) elf = binary_open(file);
    g_autoptr(Archive) archive =
        elf_kind(elf) == ELF_K_AR || archive_is_thin(file) ? archive_read(path) : NULL;
    for (guint i = 0; archive && i < archive->members->len; i++) {
        g_autoptr(Elf) member = binary_open(span_of_bytes(archive_member(archive, i)->bytes));
        read_object(symbols, member);
    }
    if (!archive)
        read_object(symbols, elf);
}

static bool is_wanted(const Symbols *symbols, const char *name)
{
    void *defined = NULL;
    return name && g_hash_table_lookup_extended(symbols->is_defined, name, NULL, &defined) &&
           !defined;
}

static void indexed_clear(void *data)
{
    const Indexed *archive = data;
    elf_end(archive->elf);
    g_bytes_unref(archive->bytes);
}

static GArray *open_all(const GPtrArray *paths)
{
    GArray *archives = g_array_new(FALSE, FALSE, sizeof(Indexed));
    g_array_set_clear_func(archives, indexed_clear);
    for (guint i = 0; i < paths->len; i++) {
        Indexed archive = {.bytes = file_map(paths->pdata[i])};
        archive.elf = binary_open(span_of_bytes(archive.bytes));
        archive.index = elf_getarsym(archive.elf, &archive.count);
        archive.count = archive.index ? archive.count : 0;
        g_array_append_val(archives, archive);
    }
    return archives;
}

/* Says whether it pulled a member. */
static bool pull(Symbols *symbols, const Indexed *archive)
{
    bool any = false;
    for (const Elf_Arsym *entry = archive->index; entry < archive->index + archive->count;
         entry++) {
        if (!is_wanted(symbols, entry->as_name))
            continue;
        g_hash_table_insert(symbols->is_defined, entry->as_name, GINT_TO_POINTER(true));
        g_autoptr(Elf) member = elf_rand(archive->elf, entry->as_off)
                                    ? elf_begin(-1, ELF_C_READ_MMAP, archive->elf)
                                    : NULL;
        read_object(symbols, member);
        any = true;
    }
    return any;
}

GString *references_describe(const LinkedCode *code)
{
    if (!code->wrapped->len)
        return NULL;
    g_autoptr(GHashTable) is_defined = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
    Symbols symbols = {is_defined, names, false};
    for (guint i = 0; i < code->whole->len; i++)
        read_whole(&symbols, code->whole->pdata[i]);
    g_autoptr(GArray) archives = open_all(code->archives);
    for (guint i = 0; i < archives->len; i++) /* libelf does not know them */
        if (archive_is_thin(span_of_bytes(g_array_index(archives, Indexed, i).bytes)))
            read_whole(&symbols, code->archives->pdata[i]);
    for (guint i = 0, idle = 0; idle < archives->len; i = (i + 1) % archives->len)
        idle = pull(&symbols, &g_array_index(archives, Indexed, i)) ? 0 : idle + 1;
    if (symbols.has_hidden_code)
        return NULL;

    GString *fields = g_string_new(NULL);
    fields_add(fields, "references", "known");
    g_autoptr(GArray) wrapped = open_all(code->wrapped);
    for (guint i = 0; i < wrapped->len; i++) {
        const Indexed *archive = &g_array_index(wrapped, Indexed, i);
        for (size_t j = 0; j < archive->count; j++)
            if (is_wanted(&symbols, archive->index[j].as_name))
                fields_add(fields, "reference", archive->index[j].as_name);
    }
    return fields;
}
