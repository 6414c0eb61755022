#include "runtime/common/fields.h"

#include "runtime/layout.h"

const char *fields_take(Span *fields)
{
    const char *field = fields->data;
    for (size_t end = 0; end < fields->size;)
        if (!field[end++]) {
            *fields = (Span){field + end, fields->size - end};
            return field;
        }
    return nullptr;
}

const char *fields_next(Span *fields, const char *key)
{
    for (const char *field; (field = fields_take(fields));) {
        const char *rest = string_after(field, key);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return nullptr;
}

const char *fields_get(Span fields, const char *key)
{
    return fields_next(&fields, key);
}

void fields_put(Text *fields, const char *key, const char *value)
{
    if (!value)
        return;
    text_add(fields, key);
    text_add(fields, "=");
    text_add_whole(fields, value);
}

/* Whatever alignment a segment claims: mold puts notes of both kinds in one, and the only ones that
 * are aligned to 8, GNU properties, need no padding. */
static size_t round_up(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

const Elf64_Nhdr *note_next(Span *notes, const char *owner, uint32_t type)
{
    const Span wanted = {owner, span_of(owner).size + 1};
    while (notes->size >= sizeof(Elf64_Nhdr)) {
        const Elf64_Nhdr *note = (const void *)notes->data;
        const size_t size = round_up(sizeof *note + note->n_namesz) + note->n_descsz;
        if (size > notes->size)
            break;
        const size_t padded = round_up(size);
        const size_t step = padded < notes->size ? padded : notes->size;
        *notes = (Span){notes->data + step, notes->size - step};
        if (note->n_type == type &&
            span_equal((Span){(const char *)(note + 1), note->n_namesz}, wanted))
            return note;
    }
    return nullptr;
}

Span note_contents(const Elf64_Nhdr *note)
{
    return (Span){(const char *)(note + 1) + round_up(note->n_namesz), note->n_descsz};
}

void build_id_add(Text *text, Span id)
{
    for (size_t i = 0; i < id.size && i < BUILD_ID_ROOM / 2; i++)
        text_add_number(text, (unsigned char)id.data[i], 16, 2);
}

void trace_add_file_name(Text *path, uint64_t pid, uint64_t start_unix_ns)
{
    text_add_number(path, pid, 10, 1);
    text_add(path, "-");
    text_add_number(path, start_unix_ns, 36, 1);
    text_add(path, WRAP_TRACE_SUFFIX);
}

void control_add_file_name(Text *path, uint64_t launch, const char *suffix)
{
    text_add(path, "/control-");
    text_add_number(path, launch, 36, 1);
    text_add(path, suffix);
}
