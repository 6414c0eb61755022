#include "lib/run/profile_check.h"

#include <glib.h>
#include <string.h>

constexpr int UNIT = sizeof(WrapRecord);

/* `types` has the type of the record at each offset before `end`. */
typedef struct {
    guint8 *types;
    size_t end;
} Seen;

static bool leads_to(const Seen *seen, WrapReference reference, WrapRecordType type)
{
    return reference < seen->end && reference % UNIT == 0 && seen->types[reference / UNIT] == type;
}

static bool may_lead_to_module(const Seen *seen, WrapReference reference)
{
    return !reference || leads_to(seen, reference, WRAP_RECORD_MODULE);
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
           may_lead_to_module(seen, node->module);
}

static bool record_is_sound(const Seen *seen, const WrapRecord *record)
{
    const void *whole = record;
    switch (record->type) {
    case WRAP_RECORD_FUNCTION:
        return has_strings(record, sizeof(WrapFunction), 1) &&
               leads_to(seen, ((const WrapFunction *)whole)->library, WRAP_RECORD_LIBRARY) &&
               may_lead_to_module(seen, ((const WrapFunction *)whole)->module);
    case WRAP_RECORD_HOME:
        return record->size >= sizeof(WrapFunction) &&
               leads_to(seen, ((const WrapFunction *)whole)->library, WRAP_RECORD_LIBRARY) &&
               leads_to(seen, ((const WrapFunction *)whole)->module, WRAP_RECORD_MODULE);
    case WRAP_RECORD_MODULE:
        return has_strings(record, sizeof(WrapModule), 2);
    case WRAP_RECORD_THREAD:
        return record->size >= sizeof(WrapThread);
    case WRAP_RECORD_NODE:
        return record->size >= sizeof(WrapNode) && node_is_sound(seen, whole);
    case WRAP_RECORD_TRAFFIC:
        return record->size >= sizeof(WrapTraffic) &&
               leads_to(seen, ((const WrapTraffic *)whole)->node, WRAP_RECORD_NODE);
    case WRAP_RECORD_ARGUMENTS:
        return record->size >= sizeof(WrapArguments) && ((const WrapArguments *)whole)->count &&
               ((const WrapArguments *)whole)->count <=
                   (record->size - sizeof(WrapArguments)) / sizeof(WrapValue) &&
               leads_to(seen, ((const WrapArguments *)whole)->node, WRAP_RECORD_NODE);
    case WRAP_RECORD_PEER:
        return record->size >= sizeof(WrapPeer) && ((const WrapPeer *)whole)->rank < WRAP_MAX_RANKS;
    case WRAP_RECORD_EVENTS:
        return record->size == sizeof(WrapEvents) &&
               ((const WrapEvents *)whole)->used <= sizeof((const WrapEvents *)whole)->bytes &&
               leads_to(seen, ((const WrapEvents *)whole)->thread, WRAP_RECORD_THREAD);
    case WRAP_RECORD_NOTE:
        return has_strings(record, sizeof *record, 1);
    default: /* a later release's record is skipped */
        return record->type != 0;
    }
}

char *profile_check_header(const WrapHeader *header, uint64_t size)
{
    if (!size)
        return g_strdup("the file is empty");
    if (memcmp(header->magic, WRAP_FILE_MAGIC, MIN(size, sizeof header->magic)) != 0)
        return g_strdup("not a wrapcc profile");
    if (size >= sizeof *header && header->version != WRAP_FILE_VERSION)
        return g_strdup_printf("its format is version %u, and this wrapprof reads version %d; use "
                               "a newer wrapprof",
                               header->version, WRAP_FILE_VERSION);
    if (size < sizeof *header || header->used > size || header->trace_size > size - header->used)
        return g_strdup("the file is cut off; copy it again");
    if (header->first_record < sizeof *header || header->first_record % UNIT ||
        header->used % UNIT || header->first_record > header->used || !header->ticks_per_second ||
        header->mode == WRAP_MODE_OFF || header->mode > WRAP_MODE_TRACE ||
        header->ranks > WRAP_MAX_RANKS ||
        (header->rank >= WRAP_MAX_RANKS && header->rank != WRAP_NO_RANK))
        return g_strdup("its header is damaged");
    return nullptr;
}

char *profile_check(Span file)
{
    const WrapHeader *header = (const void *)file.data;
    char *why = profile_check_header(header, file.size);
    if (why)
        return why;
    g_autofree guint8 *types = g_malloc0(header->used / UNIT);
    for (Seen seen = {types, header->first_record}; seen.end < header->used;) {
        const WrapRecord *record = (const void *)(file.data + seen.end);
        if (!record->size || record->size % UNIT || record->size > header->used - seen.end ||
            !record_is_sound(&seen, record))
            return g_strdup_printf("the record at byte %zu is damaged", seen.end);
        types[seen.end / UNIT] = (guint8)MIN(record->type, G_MAXUINT8);
        seen.end += record->size;
    }
    return nullptr;
}

Span profile_process_fields(Span profile)
{
    const WrapRecord *record = profile_next(profile, nullptr);
    return record && record->type == WRAP_RECORD_PROCESS
               ? (Span){(const char *)(record + 1), record->size - sizeof *record}
               : span_of("");
}
