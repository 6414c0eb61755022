#include "lib/report/keys.h"

#include "lib/basics/words.h"
#include "lib/report/figures.h"
#include "lib/report/formula.h"

#include <math.h>

#define TRAFFIC_KEYS                                                                        \
    "messages_sent", "bytes_sent", "messages_received", "bytes_received", "smallest_bytes", \
        "largest_bytes"
#define STATISTIC_KEYS "mean", "stddev", "min", "min_rank", "max", "max_rank"

static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *inner(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *keys_add_function(json_t *object, const RunFunction *function)
{
    json_object_set_new(object, "library", json_string(function->library->name));
    json_object_set_new(object, "symbol", json_string(function->symbol));
    json_object_set_new(object, "name", json_string(function->name));
    return object;
}

json_t *keys_add_site(json_t *object, const Site *site)
{
    json_object_set_new(object, "caller", site ? json_string(site->caller) : json_null());
    json_object_set_new(object, "file", site && site->file ? json_string(site->file) : json_null());
    json_object_set_new(object, "line",
                        site && site->file ? json_integer(site->line) : json_null());
    if (site && site->inlined_at)
        keys_add_site(inner(object, "inlined_at"), site->inlined_at);
    return object;
}

json_t *keys_count(double count)
{
    return count < 0x1p63 && count == floor(count) ? json_integer((json_int_t)count)
                                                   : json_real(count);
}

/* `names` are the keys of the value, of its rank and of its thread. */
static void add_extreme(json_t *keys, const char *const *names, Measure measure, double value,
                        Participant who, bool of_threads)
{
    json_object_set_new(keys, names[0],
                        measure == MEASURE_CALLS ? keys_count(value) : json_real(value));
    if (who.rank != WRAP_NO_RANK)
        set_count(keys, names[1], who.rank);
    if (of_threads)
        set_count(keys, names[2], who.thread);
}

static void add_spread(json_t *object, const Spread *spread, bool of_threads)
{
    for (Measure measure = 0; measure < MEASURES; measure++) {
        const Statistic *statistic = &spread->of[measure];
        json_t *keys = inner(object, WORDS(MEASURE_NAMES)[measure]);
        set_real(keys, "mean", spread_mean(spread, measure));
        set_real(keys, "stddev", spread_deviation(spread, measure));
        add_extreme(keys, WORDS("min", "min_rank", "min_thread"), measure, statistic->min,
                    statistic->at_min, of_threads);
        add_extreme(keys, WORDS("max", "max_rank", "max_thread"), measure, statistic->max,
                    statistic->at_max, of_threads);
    }
}

json_t *keys_add_threads(json_t *object, const Spread *spread)
{
    set_count(inner(object, "across_threads"), "threads", spread->count);
    add_spread(inner(object, "across_threads"), spread, true);
    return object;
}

static void add_counters(json_t *object, const Run *run, const ViewOptions *options,
                         const Figures *figures)
{
    for (guint i = 0; i < run->counters->len; i++) {
        set_count(inner(object, "counters"), run->counters->pdata[i], figures->inclusive_counts[i]);
        set_count(inner(object, "exclusive_counters"), run->counters->pdata[i],
                  figures->exclusive_counts[i]);
    }
    for (guint i = 0; options->formulas && i < options->formulas->len; i++) {
        const Formula *formula = options->formulas->pdata[i];
        set_real(inner(object, "derived"), formula->name, formula_value(formula, figures, true));
        set_real(inner(object, "exclusive_derived"), formula->name,
                 formula_value(formula, figures, false));
    }
}

json_t *keys_add_figures(json_t *object, const Run *run, const ViewOptions *options,
                         const Figures *figures, const Spread *spread)
{
    set_count(object, "calls", figures->calls);
    if (figures->untimed_calls)
        set_count(object, "untimed_calls", figures->untimed_calls);
    set_real(object, "inclusive_seconds", figures->inclusive);
    set_real(object, "exclusive_seconds", figures->exclusive);
    if (figures->helpers > 0)
        set_real(object, "helper_seconds", figures->helpers);
    if (figures->longest > 0) {
        set_real(object, "shortest_seconds", figures->shortest);
        set_real(object, "longest_seconds", figures->longest);
    }
    if (run->mode == WRAP_MODE_LIGHT) {
        set_real(object, "inclusive_error_seconds", error_of(run, figures, figures->inclusive));
        set_real(object, "exclusive_error_seconds", error_of(run, figures, figures->exclusive));
    }
    const Traffic *traffic = &figures->traffic;
    const uint64_t amounts[] = {traffic->messages_sent,     traffic->bytes_sent,
                                traffic->messages_received, traffic->bytes_received,
                                traffic->smallest,          traffic->largest};
    for (size_t i = 0; traffic_exists(traffic) && i < G_N_ELEMENTS(amounts); i++)
        set_count(object, WORDS(TRAFFIC_KEYS)[i], amounts[i]);
    add_counters(object, run, options, figures);
    if (spread && spread->count > 1)
        add_spread(inner(object, "across_processes"), spread, false);
    return object;
}

static void add_keys(GPtrArray *keys, const char *prefix, const char *const *names)
{
    for (; *names; names++)
        g_ptr_array_add(keys, g_strconcat(prefix, *names, nullptr));
}

static void add_key_if_used(GPtrArray *keys, const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_object_get(json_array_get(rows, i), key)) {
            add_keys(keys, "", WORDS(key));
            return;
        }
}

void keys_print_csv(json_t *rows, const Run *run, const ViewOptions *options,
                    const char *const *first)
{
    g_autoptr(GPtrArray) keys = words_new();
    add_keys(keys, "", first);
    add_keys(keys, "",
             WORDS(MEASURE_NAMES, "shortest_seconds", "longest_seconds", "inclusive_error_seconds",
                   "exclusive_error_seconds"));
    if (traffic_exists(&run->traffic))
        add_keys(keys, "", WORDS(TRAFFIC_KEYS));
    for (guint i = 0; i < run->counters->len; i++) {
        add_keys(keys, "counters.", WORDS(run->counters->pdata[i]));
        add_keys(keys, "exclusive_counters.", WORDS(run->counters->pdata[i]));
    }
    for (guint i = 0; options->formulas && i < options->formulas->len; i++) {
        const Formula *formula = options->formulas->pdata[i];
        add_keys(keys, "derived.", WORDS(formula->name));
        add_keys(keys, "exclusive_derived.", WORDS(formula->name));
    }
    for (Measure measure = 0; run->members->len > 1 && measure < MEASURES; measure++) {
        g_autofree char *prefix =
            g_strdup_printf("across_processes.%s.", WORDS(MEASURE_NAMES)[measure]);
        add_keys(keys, prefix, WORDS(STATISTIC_KEYS));
    }
    add_key_if_used(keys, rows, "untimed_calls");
    add_key_if_used(keys, rows, "helper_seconds");
    g_ptr_array_add(keys, nullptr);
    print_csv(rows, (const char *const *)keys->pdata);
}
