#include "wrapgen/archive.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"

#define PACKAGE "wrapcc" /* bfd.h insists */
#include <bfd.h>

#include <ar.h>
#include <elf.h>
#include <string.h>

#define THIN_MAGIC "!<thin>\n"

static void member_free(void *data)
{
    Member *member = data;
    g_free(member->name);
    g_bytes_unref(member->bytes);
    g_free(member);
}

Archive *archive_new(const char *path)
{
    Archive *archive = g_new0(Archive, 1);
    archive->path = g_strdup(path);
    archive->members = g_ptr_array_new_with_free_func(member_free);
    archive->index = g_array_new(FALSE, FALSE, sizeof(IndexEntry));
    archive->strings = g_string_chunk_new(4096);
    return archive;
}

void archive_free(Archive *archive)
{
    if (archive->handle)
        bfd_close(archive->handle);
    g_free(archive->path);
    g_ptr_array_unref(archive->members);
    g_array_unref(archive->index);
    g_string_chunk_free(archive->strings);
    g_free(archive);
}

guint archive_add(Archive *archive, const char *name, GBytes *bytes)
{
    Member *member = g_new(Member, 1);
    *member = (Member){g_path_get_basename(name), bytes, nullptr};
    g_ptr_array_add(archive->members, member);
    return archive->members->len - 1;
}

void archive_add_to_index(Archive *archive, const char *symbol, guint member)
{
    const IndexEntry entry = {g_string_chunk_insert(archive->strings, symbol), member};
    g_array_append_val(archive->index, entry);
}

[[noreturn]] static void damaged(const Archive *archive, const char *what)
{
    die("%s: the archive is cut off or damaged (%s); rebuild or reinstall it", archive->path, what);
}

bool archive_is_thin(Span file)
{
    return file.size >= SARMAG && memcmp(file.data, THIN_MAGIC, SARMAG) == 0;
}

static void check_magic(Archive *archive, Span file)
{
    if (!file.size)
        die("%s: the file is empty; rebuild or reinstall it", archive->path);
    if (file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0)
        die("%s: an ELF file, not a static archive; name a .a file", archive->path);
    archive->thin = archive_is_thin(file);
    if (archive->thin || (file.size >= SARMAG && memcmp(file.data, ARMAG, SARMAG) == 0))
        return;
    if (memmem(file.data, file.size, "GROUP", 5) || memmem(file.data, file.size, "INPUT", 5))
        die("%s: a linker script, not a static archive; name the archives that it lists",
            archive->path);
    die("%s: not a static archive; name a .a file", archive->path);
}

/* A thin archive's member is a file of its own, or lies in another archive. */
static GBytes *read_member(const Archive *archive, GBytes *file, bfd *member, size_t *end)
{
    if (!member->my_archive || bfd_is_thin_archive(member->my_archive))
        return file_map(bfd_get_filename(member));
    g_autoptr(GBytes) holder = member->my_archive == archive->handle
                                   ? g_bytes_ref(file)
                                   : file_map(bfd_get_filename(member->my_archive));
    struct stat status;
    const size_t size = g_bytes_get_size(holder);
    if (bfd_stat_arch_elt(member, &status) != 0 || member->origin > size ||
        (size_t)status.st_size > size - member->origin)
        damaged(archive, bfd_get_filename(member));
    *end = member->origin + (size_t)status.st_size;
    return g_bytes_new_from_bytes(holder, member->origin, (size_t)status.st_size);
}

static void read_members(Archive *archive, GBytes *file, GHashTable *numbers)
{
    size_t end = SARMAG;
    for (bfd *member = nullptr; (member = bfd_openr_next_archived_file(archive->handle, member));) {
        if (g_hash_table_contains(numbers, member))
            damaged(archive, "its members form a loop");
        const guint number = archive_add(archive, bfd_get_filename(member),
                                         read_member(archive, file, member, &end));
        archive_member(archive, number)->handle = member;
        g_hash_table_insert(numbers, member, GUINT_TO_POINTER(number));
    }
    if (archive->thin && bfd_get_error() != bfd_error_no_more_archived_files)
        die("%s: a member of this thin archive is missing; rebuild it", archive->path);
    if (bfd_get_error() != bfd_error_no_more_archived_files ||
        (!archive->thin && archive->members->len && g_bytes_get_size(file) > end + 1))
        damaged(archive, "a member's header");
}

static void read_index(Archive *archive, GHashTable *numbers)
{
    carsym *entry = nullptr;
    for (symindex i = BFD_NO_MORE_SYMBOLS;
         bfd_has_map(archive->handle) &&
         (i = bfd_get_next_mapent(archive->handle, i, &entry)) != BFD_NO_MORE_SYMBOLS;) {
        void *number = nullptr;
        if (!g_hash_table_lookup_extended(numbers, bfd_get_elt_at_index(archive->handle, i),
                                          nullptr, &number))
            damaged(archive, "its index names a member that is not there");
        archive_add_to_index(archive, entry->name, GPOINTER_TO_UINT(number));
    }
}

/* Our own messages name the cause. */
static void keep_quiet(const char *, va_list)
{
}

Archive *archive_read(const char *path)
{
    Archive *archive = archive_new(path);
    g_autoptr(GBytes) file = file_map(path);
    check_magic(archive, span_of_bytes(file));
    bfd_init();
    bfd_set_error_handler(keep_quiet);
    bfd_set_error_program_name("wrapgen"); /* for the warnings that go around the handler */
    archive->handle = bfd_openr(path, "elf64-little"); /* in every libbfd, for any processor */
    if (!archive->handle || !bfd_check_format(archive->handle, bfd_archive))
        damaged(archive, "its index or its list of names");
    g_autoptr(GHashTable) numbers = g_hash_table_new(nullptr, nullptr);
    read_members(archive, file, numbers);
    read_index(archive, numbers);
    return archive;
}

static GArray *read_exports(bfd *handle)
{
    const long room =
        bfd_check_format(handle, bfd_object) ? bfd_get_symtab_upper_bound(handle) : -1;
    g_autofree asymbol **symbols = room > 0 ? g_try_malloc((size_t)room) : nullptr;
    const long count = symbols ? bfd_canonicalize_symtab(handle, symbols) : -1;
    if (count < 0)
        return nullptr;
    GArray *exports = g_array_new(FALSE, FALSE, sizeof(Export));
    for (long i = 0; i < count; i++) {
        const asymbol *symbol = symbols[i];
        if (symbol->flags & BSF_LOCAL || bfd_is_und_section(symbol->section))
            continue;
        /* libbfd lists the table in order, without its null entry. */
        const Export export = {(uint32_t)i + 1, symbol->section->flags & SEC_CODE};
        g_array_append_val(exports, export);
    }
    return exports;
}

/* libbfd takes some 50 KB for each object that it has read. */
GArray *member_exports(Member *member)
{
    GArray *exports = read_exports(member->handle);
    bfd_close(g_steal_pointer(&member->handle));
    return exports;
}
