#include "wrapgen/notes.h"

#include "lib/basics/files.h"
#include "runtime/common/fields.h"
#include "runtime/layout.h"

#include <gelf.h>
#include <string.h>

uint32_t notes_add(Object *object, const GString *fields)
{
    const struct {
        Elf64_Nhdr header;
        char owner[8];
    } start = {{sizeof WRAP_NOTE_OWNER, (Elf64_Word)fields->len, WRAP_NOTE_SETTINGS},
               WRAP_NOTE_OWNER};
    const uint32_t section = object_add_section(object, ".note.wrapcc", SHT_NOTE, SHF_ALLOC, 4);
    object_append(object, section, &start, sizeof start);
    object_append(object, section, fields->str, fields->len);
    object_append(object, section, "\0\0", -fields->len % 4);
    return section;
}

static void add_notes(GPtrArray *found, Span file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)(uintptr_t)file.data, file.size);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE
                                   ? elf_rawdata(section, NULL)
                                   : NULL;
        if (!data || !data->d_buf)
            continue;
        g_autoptr(GBytes) aligned = g_bytes_new(data->d_buf, data->d_size);
        Span notes = span_of_bytes(aligned);
        for (const Elf64_Nhdr *note;
             (note = note_next(&notes, WRAP_NOTE_OWNER, WRAP_NOTE_SETTINGS));)
            g_ptr_array_add(found, g_bytes_new(note_contents(note).data, note->n_descsz));
    }
    elf_end(elf);
}

GPtrArray *notes_of_elf(Span file)
{
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    add_notes(found, file);
    return found;
}

GPtrArray *notes_of_archive(const Archive *archive)
{
    GPtrArray *found = notes_of_elf(span_of(""));
    for (guint i = 0; i < archive->members->len; i++)
        if (g_str_has_suffix(archive_member(archive, i)->name, NOTES_MEMBER))
            add_notes(found, span_of_bytes(archive_member(archive, i)->bytes));
    return found;
}
