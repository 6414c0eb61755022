#include "lib/run/facts.h"

#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "lib/run/profile_check.h"
#include "runtime/common/fields.h"

#include <string.h>

static void set_text(char **text, const char *value)
{
    g_free(*text);
    *text = value ? words_printable(value) : nullptr;
}

/* Returns its place. */
static guint add_once(GPtrArray *texts, const char *text)
{
    g_autofree char *printable = words_printable(text);
    guint place = texts->len;
    if (!g_ptr_array_find_with_equal_func(texts, printable, g_str_equal, &place))
        g_ptr_array_add(texts, g_steal_pointer(&printable));
    return place;
}

const char *facts_host(Span profile)
{
    const char *host = fields_get(profile_process_fields(profile), "host");
    return host ? host : "?";
}

static unsigned map_counters(const Run *run, Span fields, int *counters)
{
    for (int i = 0; i < WRAP_MAX_COUNTERS; i++)
        counters[i] = -1;
    int place = 0;
    for (const char *name; (name = fields_next(&fields, "counter")); place++) {
        const guint number = add_once(run->counters, name);
        if (number < WRAP_MAX_COUNTERS)
            counters[number] = place;
        else
            g_ptr_array_remove_index(run->counters, number);
    }
    return (unsigned)place;
}

/* The process that started first speaks for the run. */
unsigned facts_begin_process(Run *run, Span profile, int *counters)
{
    const WrapHeader *header = (const void *)profile.data;
    Span fields = profile_process_fields(profile);
    const unsigned count = map_counters(run, fields, counters);
    const char *filter = fields_get(fields, "filter");
    if (filter)
        add_once(run->filters, filter);
    if (run->processes++ && header->start_unix_ns >= run->start_unix_ns)
        return count;
    run->start_unix_ns = header->start_unix_ns;
    set_text(&run->host, fields_get(fields, "host"));
    set_text(&run->job, fields_get(fields, "job"));
    g_autoptr(GPtrArray) arguments = words_new();
    for (const char *argument; (argument = fields_next(&fields, "argument"));)
        words_add(arguments, argument);
    g_autofree char *command = words_quote(arguments);
    set_text(&run->command, command);
    set_text(&run->program_name, arguments->len && *string_basename(arguments->pdata[0])
                                     ? string_basename(arguments->pdata[0])
                                     : "program");
    return count;
}

static Library *read_library(Run *run, Span fields)
{
    g_autoptr(GPtrArray) parts = words_new();
    for (const char *const *key = WORDS("scope", "recipe", "include", "exclude", "filter"); *key;
         key++) {
        Span rest = fields;
        for (const char *value; (value = fields_next(&rest, *key));)
            g_ptr_array_add(parts, g_strconcat(*key, " ", value, nullptr));
    }
    g_autofree char *settings = words_join(parts, ", ");
    const char *name = fields_get(fields, "name");
    Library *library = run_library(run, name ? name : "?", settings);
    if (!library->fields)
        library->fields = g_bytes_new(fields.data, fields.size);
    library->own |= fields_get(fields, "own") != nullptr;
    library->observed |= fields_get(fields, "observer") != nullptr;
    for (const char *symbol; (symbol = fields_next(&fields, "unseen"));) {
        g_autofree char *display = symbol_display_name(symbol);
        add_once(library->unseen, display);
    }
    return library;
}

void *facts_read_record(Run *run, const WrapRecord *record, uint32_t rank)
{
    const void *whole = record;
    if (record->type == WRAP_RECORD_LIBRARY)
        return read_library(run, (Span){(const char *)(record + 1), record->size - sizeof *record});
    if (record->type == WRAP_RECORD_MODULE)
        return sites_module(run->sites, whole);
    if (record->type == WRAP_RECORD_NOTE)
        add_once(run->notes, (const char *)(record + 1));
    const WrapPeer *peer = whole;
    if (record->type == WRAP_RECORD_PEER && rank != WRAP_NO_RANK)
        g_array_append_vals(run->flows, &(Flow){rank, peer->rank, peer->messages, peer->bytes}, 1);
    return nullptr;
}

/* What a call adds, in reads of the clock: see `make bench`. The monotonic clock costs about two
 * reads of the counter. Light mode always times the former, and count mode reads neither. */
static double ticks_of_call(const WrapHeader *header)
{
    static const double reads[] = {[WRAP_MODE_COUNT] = 0.08,
                                   [WRAP_MODE_LIGHT] = 0.2,
                                   [WRAP_MODE_PROFILE] = 2.1,
                                   [WRAP_MODE_TRACE] = 2.8};
    const bool has_short_reads =
        header->mode == WRAP_MODE_COUNT && header->clock == WRAP_CLOCK_COUNTER;
    return (has_short_reads ? 2 : 1) * reads[header->mode] * (double)header->clock_cost /
               (double)WRAP_CLOCK_COST_READS +
           2 * (double)header->counter_cost;
}

void facts_end_process(Run *run, const WrapHeader *header, uint64_t calls, uint64_t end)
{
    const double tick = 1 / (double)header->ticks_per_second;
    const double length = (double)(end - MIN(end, header->start)) * tick;
    const bool finished = header->flags & WRAP_FILE_FINISHED;
    run->end_unix_ns =
        MAX(run->end_unix_ns, header->start_unix_ns + (uint64_t)MIN(length * 1e9, 1e18));
    run->mode = MIN(run->mode, (WrapMode)header->mode);
    run->unfinished += !finished;
    run->refiltered |= header->filter_number != 0;
    run->stunted += !!(header->flags & WRAP_FILE_STUNTED);
    run->overhead += ((double)calls * ticks_of_call(header) + (double)header->fetch_cost) * tick;
    run->paused += (double)header->paused * tick;
    if (!finished && header->copied_unix_ns)
        run->oldest_copy_unix_ns =
            MIN(run->oldest_copy_unix_ns - 1, header->copied_unix_ns - 1) + 1;
    if (header->flags & WRAP_FILE_COUNTERS_LOST)
        add_once(run->notes, "The counters are too low: the program closed their descriptors, or "
                             "they were lost to another user of them");
    if (header->mode == WRAP_MODE_LIGHT)
        run->tick = MAX(run->tick, 1e-6 * (double)header->step_squares_us /
                                       (double)MAX(header->step_sum_us, 1));
    g_hash_table_add(run->launches, (void *)(uintptr_t)header->launch);
}
