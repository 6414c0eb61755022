#include "lib/report/top.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/formats.h"
#include "lib/basics/words.h"
#include "lib/report/figures.h"
#include "lib/report/keys.h"
#include "lib/report/lines.h"
#include "lib/report/snapshot.h"
#include "lib/report/summary.h"
#include "lib/run/newest.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* `3,999 in MPI_Allreduce, rank 17 in H5Dwrite` */
static char *describe_crowds(const Snapshot *snapshot)
{
    g_autoptr(GPtrArray) parts = words_new();
    for (guint i = 0; i < snapshot->crowds->len; i++) {
        const Crowd *crowd = &g_array_index(snapshot->crowds, Crowd, i);
        g_autofree char *count = format_count(crowd->ranks->len),
                        *ranks = format_ranks(crowd->ranks);
        const bool alone = crowd->ranks->len == 1 && snapshot->run->ranks > 1;
        g_ptr_array_add(parts, g_strdup_printf("%s%s in %s", alone ? "rank " : "",
                                               alone ? ranks : count, crowd->name));
    }
    return words_sample(parts, 4);
}

static void print_crowds(const Snapshot *snapshot, const Terminal *terminal, Quota quota)
{
    const Column columns[] = {
        {.title = snapshot->any_running ? "Now in" : "Last in", .elastic = true},
        {.title = "threads", .right_aligned = true},
        {.title = "for", .right_aligned = true},
        {.title = "up to", .right_aligned = true},
        {.title = "ranks", .elastic = true},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < snapshot->crowds->len; i++) {
        const Crowd *crowd = &g_array_index(snapshot->crowds, Crowd, i);
        /* The smallest crowds are the suspects, so they stay when there is no room. */
        if (i && quota.limit && snapshot->crowds->len - i >= quota.limit) {
            quota.left_out++;
            continue;
        }
        table_add(table, i && crowd->shortest > 1 ? STYLE_WARNING : STYLE_PLAIN,
                  g_strdup(crowd->name));
        table_add(table, STYLE_PLAIN, format_count(crowd->ranks->len));
        table_add(table, STYLE_PLAIN, format_seconds(terminal, crowd->shortest));
        table_add(table, STYLE_PLAIN,
                  crowd->ranks->len > 1 ? format_seconds(terminal, crowd->longest) : nullptr);
        table_add(table, STYLE_DIM,
                  snapshot->run->ranks > 1 ? format_ranks(crowd->ranks) : nullptr);
    }
    table_print_section(table, terminal, quota.left_out);
}

static void print_activities(const Snapshot *snapshot, const Terminal *terminal, Quota quota)
{
    static const Column columns[] = {
        {.title = "Lately", .elastic = true},
        {.title = "library", .elastic = true, .drop_rank = 2},
        {.title = "calls a second", .right_aligned = true},
        {.title = "share", .right_aligned = true},
        {.title = "", .drop_rank = 1},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < snapshot->activities->len; i++) {
        const Activity *activity = &g_array_index(snapshot->activities, Activity, i);
        const Library *library = activity->function->library;
        if (!quota_admits(&quota))
            continue;
        table_add(table, STYLE_PLAIN, g_strdup(activity->function->name));
        table_add(table, STYLE_SERIES + library->number, g_strdup(library->name));
        table_add(table, STYLE_PLAIN, format_number(activity->rate));
        table_add(table, STYLE_PLAIN,
                  snapshot->run->mode == WRAP_MODE_COUNT ? nullptr : format_share(activity->share));
        table_add(table, STYLE_SERIES + library->number, format_bar(terminal, activity->share));
    }
    table_print_section(table, terminal, quota.left_out);
}

static int compare_oddness(const void *left, const void *right, void *mean)
{
    const double one = fabs(((const Process *)left)->load - *(double *)mean),
                 other = fabs(((const Process *)right)->load - *(double *)mean);
    return (one < other) - (one > other);
}

/* Where not all fit, those come first whose load is farthest from the mean. */
static void print_processes(const Snapshot *snapshot, const Terminal *terminal, Quota quota)
{
    static const Column columns[] = {
        {.title = "Rank", .right_aligned = true},       {.title = "host", .elastic = true},
        {.title = "pid", .right_aligned = true},        {.title = "state"},
        {.title = "processor", .right_aligned = true},  {.title = "memory", .right_aligned = true},
        {.title = "data's age", .right_aligned = true},
    };
    g_autoptr(GArray) processes =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Process)), snapshot->processes->data,
                            snapshot->processes->len);
    double mean = 0;
    for (guint i = 0; i < processes->len; i++)
        mean += g_array_index(processes, Process, i).load / processes->len;
    if (quota.limit && processes->len > quota.limit)
        g_array_sort_with_data(processes, compare_oddness, &mean);
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = &g_array_index(processes, Process, i);
        if (!quota_admits(&quota))
            continue;
        table_add(table, STYLE_PLAIN,
                  process->rank == WRAP_NO_RANK ? nullptr : g_strdup_printf("%u", process->rank));
        table_add(table, STYLE_PLAIN, g_strdup(process->host));
        table_add(table, STYLE_DIM, g_strdup_printf("%" G_GUINT64_FORMAT, process->pid));
        table_add(table, STYLE_PLAIN, g_strdup(process->state));
        table_add(table, STYLE_PLAIN,
                  process->load < 0 ? nullptr : g_strdup_printf("%.0f%%", 100 * process->load));
        table_add(table, STYLE_PLAIN,
                  process->resident ? format_bytes(process->resident) : nullptr);
        table_add(table, STYLE_PLAIN,
                  process->age > 0 ? format_seconds(terminal, process->age) : nullptr);
    }
    table_print_section(table, terminal, quota.left_out);
}

static void print_snapshot(const Snapshot *snapshot, unsigned limit)
{
    const Run *run = snapshot->run;
    const Terminal terminal = terminal_detect();
    g_autofree char *time = format_seconds(&terminal, run_wall_seconds(run)),
                    *processes = summary_describe_processes(run);
    g_autofree char *state = g_strdup_printf("%s, %s, %s%s", run->path, processes,
                                             snapshot->any_running ? "" : "ended after ", time);
    g_autofree char *crowds = describe_crowds(snapshot),
                    *command =
                        g_utf8_substring(run->command, 0, MIN(g_utf8_strlen(run->command, -1), 60));
    terminal_paragraph(&terminal, STYLE_DIM, "Command  ", command);
    terminal_paragraph(&terminal, STYLE_DIM, "Run      ", state);
    if (snapshot->crowds->len)
        terminal_paragraph(&terminal, STYLE_DIM, "Threads  ", crowds);
    print_crowds(snapshot, &terminal, (Quota){.limit = limit});
    print_activities(snapshot, &terminal, (Quota){.limit = limit});
    print_processes(snapshot, &terminal, (Quota){.limit = limit});
}

static json_t *snapshot_to_json(const Snapshot *snapshot)
{
    json_t *all = summary_to_json(snapshot->run), *activities = json_array(),
           *processes = json_array();
    for (guint i = 0; i < snapshot->activities->len; i++) {
        const Activity *activity = &g_array_index(snapshot->activities, Activity, i);
        json_array_append_new(activities,
                              keys_add_function(json_pack("{sfsf}", "calls_per_second",
                                                          activity->rate, "share", activity->share),
                                                activity->function));
    }
    for (guint i = 0; i < snapshot->processes->len; i++) {
        const Process *process = &g_array_index(snapshot->processes, Process, i);
        json_array_append_new(
            processes,
            json_pack("{sosssIsssososf}", "rank",
                      process->rank == WRAP_NO_RANK ? json_null() : json_integer(process->rank),
                      "host", process->host, "pid", (json_int_t)process->pid, "state",
                      process->state, "processor_share",
                      process->load < 0 ? json_null() : json_real(process->load), "resident_bytes",
                      process->resident ? json_integer((json_int_t)process->resident) : json_null(),
                      "age_seconds", process->age));
    }
    json_object_set_new(all, "functions", activities);
    json_object_set_new(all, "process_list", processes);
    return all;
}

/* The three tables share the screen. */
static unsigned rows_that_fit(unsigned asked)
{
    constexpr int OTHER_LINES = 15;
    struct winsize size = {};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row && asked ? MIN(asked, (unsigned)MAX((size.ws_row - OTHER_LINES) / 3, 2))
                                : asked;
}

void view_top(const char *path, const ReadOptions *read, const ViewOptions *options,
              double interval)
{
    if (options->format == FORMAT_CSV)
        die_of_usage("top: has several tables; use --format=text or json");
    g_autofree char *run = find_run(path);
    const bool in_place = options->format == FORMAT_TEXT && isatty(STDOUT_FILENO);
    Snapshot *base = snapshot_take(run, read, nullptr), *older = nullptr;
    for (bool again = base->any_running; again;) {
        if (in_place) {
            fputs("\033[H\033[J", stdout);
            print_snapshot(base, rows_that_fit(options->side_limit));
            fflush(stdout);
        }
        g_usleep((gulong)(1e6 * interval));
        /* Between two checkpoints nothing moves, and the rates are those since the one before. */
        Snapshot *next = snapshot_take(run, read, base);
        if (next->run->end_unix_ns > base->run->end_unix_ns) {
            g_clear_pointer(&older, snapshot_free);
            older = base;
        } else {
            snapshot_free(next);
            next = snapshot_take(run, read, older);
            snapshot_free(base);
        }
        base = next;
        again = in_place && base->any_running;
    }
    fputs(in_place && older ? "\033[H\033[J" : "", stdout);
    if (options->format == FORMAT_JSON)
        print_json(snapshot_to_json(base));
    else
        print_snapshot(base, options->side_limit);
    g_clear_pointer(&older, snapshot_free);
    snapshot_free(base);
}
