/* An archive is a magic string and then members, each behind a 60-byte header of text and padded to
 * an even size. The member `/` is the index, in big-endian words (`/SYM64/` past 4 GiB), and `//`
 * holds the names. libbfd would index the members anew, which for LTO takes the compiler. */
#include "wrapgen/archive.h"

#include "lib/basics/files.h"

#include <ar.h>
#include <string.h>

static size_t stored_size(size_t size)
{
    return sizeof(struct ar_hdr) + size + size % 2;
}

static void add_member(GString *file, const char *name, Span contents)
{
    g_string_append_printf(file, "%-16s%-12d%-6d%-6d%-8o%-10zu" ARFMAG, name, 0, 0, 0, 0644U,
                           contents.size);
    g_string_append_len(file, contents.data, (gssize)contents.size);
    if (contents.size % 2)
        g_string_append_c(file, '\n');
}

static void add_word(GString *index, uint64_t value, size_t width)
{
    while (width--)
        g_string_append_c(index, (char)(value >> 8 * width));
}

/* `offsets` count from the end of the index. */
static void add_index(GString *file, const Archive *archive, const size_t *offsets)
{
    const IndexEntry *entries = &g_array_index(archive->index, IndexEntry, 0);
    g_autoptr(GString) symbols = g_string_new(nullptr);
    for (guint i = 0; i < archive->index->len; i++)
        g_string_append_len(symbols, entries[i].symbol, (gssize)strlen(entries[i].symbol) + 1);
    if (symbols->len % 2)
        g_string_append_c(symbols, '\0');

    const size_t words = archive->index->len + 1;
    const size_t width =
        offsets[archive->members->len] + stored_size(8 * words + symbols->len) > G_MAXUINT32 ? 8
                                                                                             : 4;
    const size_t start = SARMAG + stored_size(width * words + symbols->len);
    g_autoptr(GString) index = g_string_new(nullptr);
    add_word(index, archive->index->len, width);
    for (guint i = 0; i < archive->index->len; i++)
        add_word(index, start + offsets[entries[i].member], width);
    g_string_append_len(index, symbols->str, (gssize)symbols->len);
    add_member(file, width == 8 ? "/SYM64/" : "/", (Span){index->str, index->len});
}

GBytes *archive_bytes(const Archive *archive)
{
    const guint count = archive->members->len;
    g_autoptr(GString) names = g_string_new(nullptr);
    g_autofree size_t *name_offsets = g_new0(size_t, count + 1);
    for (guint i = 0; i < count; i++) {
        name_offsets[i] = names->len;
        g_string_append_printf(names, "%s/\n", archive_member(archive, i)->name);
    }
    g_autofree size_t *offsets = g_new0(size_t, count + 1);
    offsets[0] = stored_size(names->len);
    for (guint i = 0; i < count; i++)
        offsets[i + 1] =
            offsets[i] + stored_size(g_bytes_get_size(archive_member(archive, i)->bytes));

    constexpr int USUAL_INDEX_ENTRY = 64;
    GString *file = g_string_append(
        g_string_sized_new(offsets[count] + USUAL_INDEX_ENTRY * (gsize)archive->index->len), ARMAG);
    if (archive->index->len)
        add_index(file, archive, offsets);
    add_member(file, "//", (Span){names->str, names->len});
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("/%zu", name_offsets[i]);
        add_member(file, name, span_of_bytes(archive_member(archive, i)->bytes));
    }
    return g_string_free_to_bytes(file);
}
