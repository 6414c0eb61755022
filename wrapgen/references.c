/* It follows the linker in pulling the members that define what is wanted, but takes all archives
 * as one group. libelf reads an archive's index without touching its members. */
#include "wrapgen/references.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/choice/choice.h"
#include "wrapgen/archive.h"
#include "wrapgen/hidden.h"

#include <string.h>

constexpr size_t HASHES = 1 << 16;

typedef struct {
    GHashTable *is_defined; /* for each global symbol met */
    /* By elf_hash, which the indexes have at hand. Most looks at an index are in vain. */
    bool *may_be_wanted;
    GStringChunk *names;
    const char *plugin;
    bool is_incomplete;
} Symbols;

typedef struct {
    const char *path;
    GBytes *bytes;
    Elf *elf;
    const Elf_Arsym *index;
    size_t count;
    GHashTable *hidden; /* from hidden_symbols, once a member needs it */
} Indexed;

static void add_symbol(const Symbols *symbols, const char *name, bool defined)
{
    if (!defined && g_hash_table_contains(symbols->is_defined, name))
        return;
    g_hash_table_insert(symbols->is_defined, g_string_chunk_insert(symbols->names, name),
                        GINT_TO_POINTER(defined));
    if (!defined)
        symbols->may_be_wanted[elf_hash(name) % HASHES] = true;
}

static void add_hidden(void *, void *words, void *symbols)
{
    for (guint i = 0; words && i < ((const GPtrArray *)words)->len; i++) {
        const char *word = ((const GPtrArray *)words)->pdata[i];
        add_symbol(symbols, word + 1, *word == 'D');
    }
}

/* Returns false if it holds only LTO code. */
static bool read_object(const Symbols *symbols, Elf *elf)
{
    const char *start = elf_rawfile(elf, nullptr);
    bool is_hidden = elf_kind(elf) == ELF_K_NONE && start && *start == 'B'; /* bitcode */
    g_autoptr(GArray) table = binary_symbols(elf, SHT_SYMTAB);
    for (guint i = 0; i < table->len; i++) {
        const BinarySymbol *symbol = &g_array_index(table, BinarySymbol, i);
        is_hidden |= strcmp(symbol->name, "__gnu_lto_slim") == 0;
        if (GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL)
            add_symbol(symbols, symbol->name, symbol->entry.st_shndx != SHN_UNDEF);
    }
    return !is_hidden;
}

static bool read_file(const Symbols *symbols, const char *path)
{
    const char *why = nullptr;
    g_autoptr(GBytes) bytes = file_try_map(path, &why); /* else the linker will complain */
    const Span file = bytes ? span_of_bytes(bytes) : span_of("");
    g_autoptr(Elf) elf = binary_open(file);
    g_autoptr(Archive) archive =
        elf_kind(elf) == ELF_K_AR || archive_is_thin(file) ? archive_read(path) : nullptr;
    bool is_plain = archive || read_object(symbols, elf);
    for (guint i = 0; archive && i < archive->members->len; i++) {
        g_autoptr(Elf) member = binary_open(span_of_bytes(archive_member(archive, i)->bytes));
        is_plain &= read_object(symbols, member);
    }
    return is_plain;
}

static void read_whole(Symbols *symbols, const GPtrArray *paths)
{
    g_autoptr(GPtrArray) with_lto = words_new();
    for (guint i = 0; i < paths->len; i++)
        if (!read_file(symbols, paths->pdata[i]))
            words_add(with_lto, paths->pdata[i]);
    g_autoptr(GHashTable) hidden =
        with_lto->len ? hidden_symbols(with_lto, symbols->plugin) : nullptr;
    symbols->is_incomplete |= with_lto->len && !hidden;
    if (hidden)
        g_hash_table_foreach(hidden, add_hidden, symbols);
}

static void read_member(Symbols *symbols, Indexed *archive, Elf *member)
{
    if (read_object(symbols, member) || symbols->is_incomplete)
        return;
    g_autoptr(GPtrArray) paths = words_new();
    words_add(paths, archive->path);
    archive->hidden = archive->hidden ? archive->hidden : hidden_symbols(paths, symbols->plugin);
    const Elf_Arhdr *header = elf_getarhdr(member);
    g_autofree char *name = g_strdup_printf("%s[%s]", archive->path, header ? header->ar_name : "");
    void *words = archive->hidden ? g_hash_table_lookup(archive->hidden, name) : nullptr;
    symbols->is_incomplete = !words;
    add_hidden(name, words, symbols);
}

static bool is_wanted(const Symbols *symbols, const Elf_Arsym *entry)
{
    void *defined = nullptr;
    return symbols->may_be_wanted[entry->as_hash % HASHES] && entry->as_name &&
           g_hash_table_lookup_extended(symbols->is_defined, entry->as_name, nullptr, &defined) &&
           !defined;
}

static void indexed_clear(void *data)
{
    Indexed *archive = data;
    g_clear_pointer(&archive->hidden, g_hash_table_unref);
    elf_end(archive->elf);
    g_bytes_unref(archive->bytes);
}

static GArray *open_all(const GPtrArray *paths)
{
    GArray *archives = g_array_new(FALSE, FALSE, sizeof(Indexed));
    g_array_set_clear_func(archives, indexed_clear);
    for (guint i = 0; i < paths->len; i++) {
        Indexed archive = {.path = paths->pdata[i], .bytes = file_map(paths->pdata[i])};
        archive.elf = binary_open(span_of_bytes(archive.bytes));
        archive.index = elf_getarsym(archive.elf, &archive.count);
        archive.count = archive.index ? archive.count : 0;
        g_array_append_val(archives, archive);
    }
    return archives;
}

/* Says whether it pulled a member. */
static bool pull(Symbols *symbols, Indexed *archive)
{
    bool any = false;
    for (const Elf_Arsym *entry = archive->index; entry < archive->index + archive->count;
         entry++) {
        if (!is_wanted(symbols, entry))
            continue;
        g_hash_table_insert(symbols->is_defined, entry->as_name, GINT_TO_POINTER(true));
        g_autoptr(Elf) member = elf_rand(archive->elf, entry->as_off)
                                    ? elf_begin(-1, ELF_C_READ_MMAP, archive->elf)
                                    : nullptr;
        read_member(symbols, archive, member);
        any = true;
    }
    return any;
}

GString *references_describe(const LinkedCode *code)
{
    if (!code->wrapped->len)
        return nullptr;
    g_autoptr(GHashTable) is_defined = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
    g_autofree bool *may_be_wanted = g_new0(bool, HASHES);
    Symbols symbols = {is_defined, may_be_wanted, names, code->plugin, false};
    g_autoptr(GPtrArray) whole = words_new();
    words_add_all(whole, code->whole);
    g_autoptr(GArray) archives = open_all(code->archives);
    for (guint i = 0; i < archives->len; i++) /* libelf does not know them */
        if (archive_is_thin(span_of_bytes(g_array_index(archives, Indexed, i).bytes)))
            words_add(whole, code->archives->pdata[i]);
    read_whole(&symbols, whole);
    for (guint i = 0, idle = 0; idle < archives->len; i = (i + 1) % archives->len)
        idle = pull(&symbols, &g_array_index(archives, Indexed, i)) ? 0 : idle + 1;
    if (symbols.is_incomplete)
        return nullptr;

    GString *fields = g_string_new(nullptr);
    fields_add(fields, "references", "known");
    g_autoptr(GArray) wrapped = open_all(code->wrapped);
    for (guint i = 0; i < wrapped->len; i++) {
        const Indexed *archive = &g_array_index(wrapped, Indexed, i);
        for (size_t j = 0; j < archive->count; j++)
            if (is_wanted(&symbols, &archive->index[j]))
                fields_add(fields, "reference", archive->index[j].as_name);
    }
    return fields;
}
