/* Static archives: read with libbfd, written in GNU ar's format. */
#ifndef WRAP_ARCHIVE_H
#define WRAP_ARCHIVE_H

#include "runtime/common/text.h"

#include <glib.h>

typedef struct {
    char *name; /* without folders; names may repeat */
    GBytes *bytes;
    struct bfd *handle; /* nullptr for a member that was added, or has been read */
} Member;

typedef struct {
    const char *symbol;
    guint member;
} IndexEntry;

typedef struct {
    char *path;
    GPtrArray *members;
    GArray *index; /* as the linker sees it, for members that only a plug-in can read too */
    bool thin;
    GStringChunk *strings;
    struct bfd *handle;
} Archive;

Archive *archive_new(const char *path);
/* Reads an ordinary or a thin archive. Dies with a message if it is none, or damaged. */
Archive *archive_read(const char *path);
bool archive_is_thin(Span file);
void archive_free(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

static inline Member *archive_member(const Archive *archive, size_t index)
{
    return archive->members->pdata[index];
}

/* Takes the bytes, and returns the member's index. */
guint archive_add(Archive *archive, const char *name, GBytes *bytes);
void archive_add_to_index(Archive *archive, const char *symbol, guint member);

/* The same members always give the same bytes. */
GBytes *archive_bytes(const Archive *archive);

/* A symbol that a member defines for others. */
typedef struct {
    uint32_t index; /* in its ELF symbol table */
    bool in_code;
} Export;

/* Returns the member's Exports, or nullptr if libbfd cannot read it as an object. It can be asked
 * once. */
GArray *member_exports(Member *member);

#endif
