/* Finding a run, and the profiles in it. */
#ifndef WRAP_RUN_FOLDER_H
#define WRAP_RUN_FOLDER_H

#include "runtime/common/text.h"
#include "runtime/layout.h"

#include <glib.h>

/* One process's profile, somewhere in a file. */
typedef struct {
    const char *path;
    uint64_t offset;
    WrapHeader header;      /* as it was when the file was listed */
    const char *checkpoint; /* if it is in a node's local folder: the run's file for that folder */
} Part;

typedef struct {
    char *path;
    GArray *parts; /* the freshest of each process, by rank and then by start */
    unsigned unreadable;
    GPtrArray *strings;
    GByteArray *buffer;
    const Part *last_read;
    bool is_live; /* that part's process is running on this machine */
} Folder;

/* Lists a run's folder, or one file; for nullptr, the newest run here. It includes the local
 * folders that its checkpoints name, where this machine has them. Dies if there is no run. */
Folder *folder_open(const char *path);
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* A name for what is made of the run: its own, with this suffix. The caller frees it. */
char *folder_name_with(const Folder *folder, const char *suffix);

/* The checked bytes of a part, which last until the next call. If they are bad, says why on
 * standard error, counts that, and returns none. */
Span folder_read(Folder *folder, const Part *part);

/* The path of a file in the part's run folder, never in a local one. The caller frees it. */
char *part_path_in_run(const Part *part, const char *name);

/* Where a part's full chunks of events are. There may be none, and no such file. */
typedef struct {
    char *path;
    uint64_t offset, size;
} Chunks;

/* The caller frees the path. */
Chunks part_chunks(const Part *part);
/* Reads the first `size` bytes of a chunk. */
bool chunks_read(const Chunks *chunks, uint64_t index, void *bytes, size_t size);

#endif
