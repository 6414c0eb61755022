#include "lib/run/profile_check.h"

#include "runtime/layout.h"

#include <glib.h>
#include <string.h>

enum { UNIT = sizeof(WrapRecord) };

/* `types` has the type of the record at each offset before `end`. */
typedef struct {
    guint8 *types;
    size_t end;
} Seen;

static bool leads_to(const Seen *seen, WrapReference reference, WrapRecordType type)
{
    return reference < seen->end && reference % UNIT == 0 && seen->types[reference / UNIT] == type;
}

static bool has_strings(const WrapRecord *record, size_t fixed_size, int count)
{
    for (size_t i = fixed_size; i < record->size && count; i++)
        count -= !((const char *)record)[i];
    return !count;
}

static bool node_is_sound(const Seen *seen, const WrapNode *node)
{
    if (!node->function)
        return leads_to(seen, node->parent, WRAP_RECORD_THREAD);
    return leads_to(seen, node->parent, WRAP_RECORD_NODE) &&
           leads_to(seen, node->function, WRAP_RECORD_FUNCTION) &&
           (!node->module || leads_to(seen, node->module, WRAP_RECORD_MODULE));
}

static bool record_is_sound(const Seen *seen, const WrapRecord *record)
{
    const void *whole = record;
    switch (record->type) {
    case WRAP_RECORD_FUNCTION:
        return has_strings(record, sizeof(WrapFunction), 1) &&
               leads_to(seen, ((const WrapFunction *)whole)->library, WRAP_RECORD_LIBRARY);
    case WRAP_RECORD_MODULE:
        return has_strings(record, sizeof(WrapModule), 2);
    case WRAP_RECORD_THREAD:
        return record->size >= sizeof(WrapThread);
    case WRAP_RECORD_NODE:
        return record->size >= sizeof(WrapNode) && node_is_sound(seen, whole);
    default: /* a later release's record is skipped */
        return record->type != 0;
    }
}

static char *check_header(Span file)
{
    const WrapHeader *header = (const void *)file.data;
    if (!file.size)
        return g_strdup("the file is empty");
    if (memcmp(file.data, WRAP_FILE_MAGIC, MIN(file.size, sizeof header->magic)) != 0)
        return g_strdup("not a wrapcc profile");
    if (file.size >= sizeof *header && header->version != WRAP_FILE_VERSION)
        return g_strdup_printf("its format is version %u, and this wrapprof reads version %d; use "
                               "a newer wrapprof",
                               header->version, WRAP_FILE_VERSION);
    if (file.size < sizeof *header || header->used > file.size)
        return g_strdup("the file is cut off; copy it again");
    if (header->first_record < sizeof *header || header->first_record % UNIT ||
        header->used % UNIT || header->first_record > header->used || !header->ticks_per_second ||
        header->mode == WRAP_MODE_OFF || header->mode > WRAP_MODE_PROFILE)
        return g_strdup("its header is damaged");
    return NULL;
}

char *profile_check(Span file)
{
    char *why = check_header(file);
    if (why)
        return why;
    const WrapHeader *header = (const void *)file.data;
    g_autofree guint8 *types = g_malloc0(header->used / UNIT);
    for (Seen seen = {types, header->first_record}; seen.end < header->used;) {
        const WrapRecord *record = (const void *)(file.data + seen.end);
        if (!record->size || record->size % UNIT || record->size > header->used - seen.end ||
            !record_is_sound(&seen, record))
            return g_strdup_printf("the record at byte %zu is damaged", seen.end);
        types[seen.end / UNIT] = (guint8)MIN(record->type, G_MAXUINT8);
        seen.end += record->size;
    }
    return NULL;
}
