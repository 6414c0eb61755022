#include "wrapgen/notes.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "lib/choice/choice.h"

uint32_t notes_add(Object *object, uint32_t type, const GString *contents)
{
    const struct {
        Elf64_Nhdr header;
        char owner[8];
    } start = {{sizeof WRAP_NOTE_OWNER, (Elf64_Word)contents->len, type}, WRAP_NOTE_OWNER};
    const uint32_t section =
        type == WRAP_NOTE_INTERFACE /* only wrapprof reads it */
            ? object_add_section(object, ".note.wrapcc-interface", SHT_NOTE, 0, 4)
            : object_add_section(object, ".note.wrapcc", SHT_NOTE, SHF_ALLOC, 4);
    object_append(object, section, &start, sizeof start);
    object_append(object, section, contents->str, contents->len);
    object_append(object, section, "\0\0", -contents->len % 4);
    return section;
}

void notes_add_parameters(Object *object, const char *name, const char *lines)
{
    g_autoptr(GString) fields = g_string_new(nullptr);
    fields_add(fields, "name", name);
    fields_add(fields, "parameters", lines);
    if (*lines)
        notes_add(object, WRAP_NOTE_PARAMETERS, fields);
}

GPtrArray *notes_of_archive(const Archive *archive)
{
    GPtrArray *found = binary_notes(nullptr, span_of(""), WRAP_NOTE_SETTINGS);
    for (guint i = 0; i < archive->members->len; i++)
        if (g_str_has_suffix(archive_member(archive, i)->name, NOTES_MEMBER))
            binary_notes(found, span_of_bytes(archive_member(archive, i)->bytes),
                         WRAP_NOTE_SETTINGS);
    return found;
}
