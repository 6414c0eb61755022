#include "lib/run/merge.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/draft.h"
#include "lib/basics/words.h"
#include "lib/run/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a checkpoint, takes only its parts: those in it, and those that are fresher. `extra` is a
 * record for the end of the first part, or empty. Returns how many. */
static guint write_parts(Folder *folder, const char *output, const char *checkpoint, Span extra)
{
    Draft *draft = draft_open(output);
    guint count = 0;
    for (guint i = 0; i < folder->parts->len; i++) {
        const Part *part = &g_array_index(folder->parts, Part, i);
        if (checkpoint && part->checkpoint != checkpoint && part->path != checkpoint)
            continue;
        const Span profile = folder_read(folder, part);
        if (!profile.size)
            draft_abandon(draft, "it would lack a part of the run");
        WrapHeader header = part->header;
        header.flags |= WRAP_FILE_PACKED;
        if (part->checkpoint)
            header.copied_unix_ns = (uint64_t)g_get_real_time() * 1000;
        const Chunks chunks = part_chunks(part);
        header.trace_size = checkpoint ? 0 : chunks.size;
        extra.size = count || header.used + extra.size > UINT32_MAX ? 0 : extra.size;
        header.used += (uint32_t)extra.size;
        fwrite(&header, sizeof header, 1, draft_stream(draft));
        fwrite(profile.data + sizeof header, 1, profile.size - sizeof header, draft_stream(draft));
        fwrite(extra.data, 1, extra.size, draft_stream(draft));
        for (uint64_t j = 0; j < header.trace_size / WRAP_CHUNK_SIZE; j++) {
            static WrapEvents chunk;
            if (!chunks_read(&chunks, j, &chunk, sizeof chunk))
                draft_abandon(draft, "a part of the trace cannot be read");
            fwrite(&chunk, sizeof chunk, 1, draft_stream(draft));
        }
        g_free(chunks.path);
        count++;
    }
    draft_commit(draft, nullptr);
    return count;
}

static void tell(guint count, const char *output)
{
    g_autofree char *processes = words_count(count, "process"), *name = words_printable(output);
    printf("%s: %s\n", name, processes);
}

static GString *make_sites_record(Folder *folder)
{
    g_autoptr(Run) run = run_read(folder, &(ReadOptions){.rank = ANY, .thread = ANY});
    GString *bytes = sites_to_keep(run->sites);
    while (bytes->len % sizeof(WrapRecord))
        g_string_append_c(bytes, '\0');
    const WrapRecord head = {.size = (uint32_t)(sizeof head + bytes->len),
                             .type = WRAP_RECORD_SITES};
    return g_string_prepend_len(bytes, (const char *)&head, sizeof head);
}

int run_merge(Folder *folder, const char *output)
{
    g_autofree char *usual = folder_name_with(folder, WRAP_FILE_SUFFIX);
    output = output ? output : usual;
    g_autoptr(GString) sites = folder->unreadable ? nullptr : make_sites_record(folder);
    if (!sites || folder->unreadable)
        die("%s: not written: it would lack a part of the run; mend or remove that file", output);
    tell(write_parts(folder, output, nullptr, (Span){sites->str, sites->len}), output);
    return EXIT_SUCCESS;
}

int run_collect(Folder *folder)
{
    g_autoptr(GPtrArray) checkpoints = g_ptr_array_new();
    for (guint i = 0; i < folder->parts->len; i++) {
        const char *checkpoint = g_array_index(folder->parts, Part, i).checkpoint;
        if (checkpoint && !g_ptr_array_find(checkpoints, checkpoint, nullptr))
            g_ptr_array_add(checkpoints, (void *)(uintptr_t)checkpoint);
    }
    for (guint i = 0; i < checkpoints->len; i++)
        tell(write_parts(folder, checkpoints->pdata[i], checkpoints->pdata[i], span_of("")),
             checkpoints->pdata[i]);
    g_autofree char *name = words_printable(folder->path);
    if (!checkpoints->len)
        printf("%s: this machine has nothing to add\n", name);
    return folder->unreadable ? EXIT_FAILURE : EXIT_SUCCESS;
}
