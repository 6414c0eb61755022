#include "lib/report/diff.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/report/comparison.h"
#include "lib/report/figures.h"
#include "lib/report/keys.h"

#include <math.h>
#include <stdio.h>

#define LEVEL_KEYS "libraries", "functions", "call_sites"

static char *format_value(const Terminal *terminal, double value, bool timed)
{
    return timed ? format_seconds(terminal, value) : format_number(value);
}

static void add_change(Table *table, const Terminal *terminal, double before, double after,
                       bool timed)
{
    g_autofree char *size = format_value(terminal, fabs(after - before), timed);
    const unsigned style = after > 1.05 * before   ? STYLE_WARNING
                           : after < 0.95 * before ? STYLE_BOLD
                                                   : STYLE_DIM;
    table_add(table, style,
              g_strconcat(after > before   ? "+"
                          : after < before ? "-"
                                           : "",
                          size, nullptr));
    table_add(table, style,
              after == before ? nullptr
              : before <= 0   ? g_strdup("new")
              : after <= 0    ? g_strdup("gone")
                              : g_strdup_printf("%+.1f%%", 100 * (after - before) / before));
}

static char *label_of(guint run)
{
    return run < 26 ? g_strdup_printf("%c", 'A' + run) : g_strdup_printf("%u", run + 1);
}

/* Efficiency is of the same work on more threads. */
static void print_runs(const GPtrArray *runs, const Terminal *terminal)
{
    static const Column columns[] = {
        {.title = ""},
        {.title = "Run", .elastic = true},
        {.title = "command", .elastic = true, .drop_rank = 2},
        {.title = "ranks", .right_aligned = true},
        {.title = "threads", .right_aligned = true, .drop_rank = 1},
        {.title = "wall time", .right_aligned = true},
        {.title = "speed-up", .right_aligned = true},
        {.title = "efficiency", .right_aligned = true},
        {.title = ""},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const Run *first = runs->pdata[0];
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        const double speed = run_wall_seconds(first) / MAX(run_wall_seconds(run), 1e-9);
        table_add(table, STYLE_BOLD, label_of(i));
        table_add(table, STYLE_PLAIN, g_strdup(run->path));
        table_add(table, STYLE_DIM, g_strdup(run->command));
        table_add(table, STYLE_PLAIN, run->ranks ? format_count(run->members->len) : nullptr);
        table_add(table, STYLE_PLAIN, format_count(run->threads));
        table_add(table, STYLE_PLAIN, format_seconds(terminal, run_wall_seconds(run)));
        table_add(table, STYLE_PLAIN, g_strdup_printf("%.2f", speed));
        table_add(table, STYLE_PLAIN,
                  run->threads == first->threads ? nullptr
                                                 : format_share(speed * (double)first->threads /
                                                                (double)MAX(run->threads, 1)));
        table_add(table, STYLE_WARNING, g_strdup(run_is_complete(run) ? nullptr : "incomplete"));
    }
    table_print(table, terminal);
}

static void print_level(const GPtrArray *runs, const Terminal *terminal, Level level, Quota quota)
{
    const bool timed = comparison_is_timed(runs), with_calls = timed && runs->len == 2;
    g_autofree char *title = g_strconcat(timed ? "Self time by " : "Calls by ",
                                         WORDS("library", "function", "call site")[level], nullptr);
    const Column first[] = {LINE_COLUMNS(title)},
                 last[] = {{.title = "change", .right_aligned = true},
                           {.title = "", .right_aligned = true},
                           {.title = "calls A", .right_aligned = true, .drop_rank = 1},
                           {.title = "calls B", .right_aligned = true, .drop_rank = 2}};
    g_autoptr(GArray) columns =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Column)), first, G_N_ELEMENTS(first));
    g_autoptr(GPtrArray) labels = words_new();
    for (guint i = 0; i < runs->len; i++) {
        g_ptr_array_add(labels, label_of(i));
        g_array_append_vals(columns, &(Column){.title = labels->pdata[i], .right_aligned = true},
                            1);
    }
    g_array_append_vals(columns, last, G_N_ELEMENTS(last));

    Table *table = table_new((const void *)columns->data, columns->len);
    g_autoptr(GPtrArray) rows = comparison_of(runs, level);
    for (guint i = 0; i < rows->len; i++) {
        const Compared *row = rows->pdata[i];
        if (!quota_admits(&quota))
            continue;
        line_add_cells(table, &row->line);
        for (guint j = 0; j < runs->len; j++)
            table_add(table, STYLE_PLAIN,
                      format_value(terminal, sample_value(row->samples[j], timed), timed));
        add_change(table, terminal, sample_value(row->samples[0], timed),
                   sample_value(row->samples[runs->len - 1], timed), timed);
        for (guint j = 0; j < 2; j++)
            table_add(table, STYLE_DIM,
                      with_calls && row->samples[0].calls + row->samples[1].calls > 0
                          ? format_count((uint64_t)llround(row->samples[j].calls))
                          : nullptr);
    }
    table_print_section(table, terminal, quota.left_out);
}

/* For CSV each run's figure has a key of its own, and for JSON they are an array. */
static void add_samples(json_t *object, const Compared *row, guint runs, bool flat)
{
    json_t *calls = flat ? json_object() : json_array(),
           *seconds = flat ? json_object() : json_array();
    for (guint i = 0; i < runs; i++) {
        g_autofree char *label = label_of(i);
        if (flat) {
            json_object_set_new(calls, label, keys_count(row->samples[i].calls));
            json_object_set_new(seconds, label, json_real(row->samples[i].seconds));
        } else {
            json_array_append_new(calls, keys_count(row->samples[i].calls));
            json_array_append_new(seconds, json_real(row->samples[i].seconds));
        }
    }
    json_object_set_new(object, "calls", calls);
    json_object_set_new(object, "exclusive_seconds", seconds);
}

static json_t *level_to_json(const GPtrArray *runs, Level level, const ViewOptions *options)
{
    json_t *array = json_array();
    g_autoptr(GPtrArray) rows = comparison_of(runs, level);
    Quota quota = {.limit = options->limit};
    for (guint i = 0; i < rows->len && quota_admits(&quota); i++) {
        const Compared *row = rows->pdata[i];
        json_t *object = level == BY_LIBRARY ? json_pack("{ss}", "name", row->line.library->name)
                                             : keys_add_function(json_object(), row->line.function);
        add_samples(level == BY_SITE ? keys_add_site(object, row->line.site) : object, row,
                    runs->len, options->format == FORMAT_CSV);
        json_array_append_new(array, object);
    }
    return array;
}

static void print_for_programs(const GPtrArray *runs, const ViewOptions *options)
{
    if (options->format == FORMAT_CSV) {
        g_autoptr(GPtrArray) keys = words_new();
        words_add_split(
            keys, options->by_site ? "library symbol name caller file line" : "library symbol name",
            " ");
        for (guint i = 0; i < 2 * runs->len; i++) {
            g_autofree char *label = label_of(i < runs->len ? i : i - runs->len);
            g_ptr_array_add(
                keys, g_strconcat(i < runs->len ? "exclusive_seconds." : "calls.", label, nullptr));
        }
        g_ptr_array_add(keys, nullptr);
        print_csv(level_to_json(runs, options->by_site ? BY_SITE : BY_FUNCTION, options),
                  (const char *const *)keys->pdata);
        return;
    }
    json_t *list = json_array(), *all = json_pack("{siso}", "schema", 1, "runs", list);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        json_array_append_new(
            list, json_pack("{sssbsisIsf}", "run", run->path, "complete", run_is_complete(run),
                            "processes", (int)run->processes, "threads", (json_int_t)run->threads,
                            "wall_seconds", run_wall_seconds(run)));
    }
    for (Level level = 0; level < LEVELS; level++)
        json_object_set_new(all, WORDS(LEVEL_KEYS)[level], level_to_json(runs, level, options));
    print_json(all);
}

/* Growth of less than a hundredth of the whole first run is noise, however large for its row. */
static bool is_within(const GPtrArray *runs, double threshold)
{
    const bool timed = comparison_is_timed(runs);
    double whole = 0;
    bool within = true;
    for (Level level = BY_LIBRARY; level <= BY_FUNCTION; level++) {
        g_autoptr(GPtrArray) rows = comparison_of(runs, level);
        for (guint i = 0; level == BY_LIBRARY && i < rows->len; i++)
            whole += sample_value(((const Compared *)rows->pdata[i])->samples[0], timed);
        for (guint i = 0; i < rows->len; i++) {
            const Compared *row = rows->pdata[i];
            const double before = sample_value(row->samples[0], timed),
                         growth = sample_value(row->samples[runs->len - 1], timed) - before;
            if (growth > threshold / 100 * before && growth > whole / 100) {
                warn("%s: its %s grew by more than %g%%", row->line.name, timed ? "time" : "calls",
                     threshold);
                within = false;
            }
        }
    }
    return within;
}

bool view_diff(const GPtrArray *runs, const ViewOptions *options, double threshold)
{
    const Terminal terminal = terminal_detect();
    if (options->format == FORMAT_TEXT) {
        print_runs(runs, &terminal);
        for (Level level = 0; level < LEVELS; level++)
            print_level(runs, &terminal, level, (Quota){.limit = options->side_limit});
        if (((const Run *)runs->pdata[runs->len - 1])->ranks > 1)
            puts("\nTimes and calls are per rank.");
    } else {
        print_for_programs(runs, options);
    }
    fflush(stdout);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        const GPtrArray *notes = sites_notes(run->sites);
        for (guint j = 0; j < notes->len; j++)
            warn("%s: some call sites are not compared: %s", run->path,
                 (const char *)notes->pdata[j]);
    }
    return threshold < 0 || is_within(runs, threshold);
}
