#include "lib/report/summary.h"

#include "lib/basics/words.h"
#include "lib/report/balance.h"
#include "lib/report/figures.h"

#include <stdio.h>

constexpr int MOST_OPEN_CALLS_SHOWN = 10;
constexpr int MOST_NAMED = 4;

static char *format_date(const Run *run, const char *format)
{
    g_autoptr(GDateTime) date =
        g_date_time_new_from_unix_local((gint64)(run->start_unix_ns / 1000000000U));
    return date ? g_date_time_format(date, format) : g_strdup("?");
}

static const char *mode_name(const Run *run)
{
    return WORDS(WRAP_MODE_NAMES)[run->mode];
}

static double age_of_data(const Run *run)
{
    return MAX(1e-6 * (double)g_get_real_time() - 1e-9 * (double)run->oldest_copy_unix_ns, 0);
}

static char *list_missing_ranks(const Run *run)
{
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t rank = 0, i = 0; rank < run->ranks; rank++)
        if (i < run->members->len && g_array_index(run->members, Participant, i).rank == rank)
            i++;
        else
            g_array_append_val(missing, rank);
    return format_ranks(missing);
}

char *summary_describe_processes(const Run *run)
{
    g_autofree char *processes = words_count(run->processes, "process");
    if (run->ranks < 2)
        return g_steal_pointer(&processes);
    const bool one_each = run->processes == run->members->len;
    return g_strdup_printf("%u of %u ranks%s%s", run->members->len, run->ranks,
                           one_each ? "" : ", ", one_each ? "" : processes);
}

static char *describe_incompleteness(const Run *run)
{
    g_autoptr(GPtrArray) parts = words_new();
    if (run->unfinished && run->processes == 1)
        words_add(parts, "the process is still running, or ended without its exit handlers");
    else if (run->unfinished)
        g_ptr_array_add(parts, g_strdup_printf("%u of %u processes are still running, or ended "
                                               "without their exit handlers",
                                               run->unfinished, run->processes));
    g_autofree char *missing = run->missing_ranks ? list_missing_ranks(run) : nullptr;
    if (run->oldest_copy_unix_ns)
        g_ptr_array_add(parts, g_strdup_printf("their data is from checkpoints up to %.0f s old",
                                               age_of_data(run)));
    if (missing)
        g_ptr_array_add(
            parts,
            g_strdup_printf("the figures leave out the ranks that have no data: %s", missing));
    if (run->stunted)
        words_add(parts, "disk space or memory ran out, and calls by later paths are missing");
    if (run->unreadable)
        g_ptr_array_add(parts,
                        g_strdup_printf("%u of the run's files cannot be read", run->unreadable));
    return words_join(parts, "; ");
}

static void print_line(const Terminal *terminal, const char *label, char *text)
{
    terminal_paragraph(terminal, STYLE_DIM, label, text);
    g_free(text);
}

static char *describe_measurement(const Run *run)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s mode", mode_name(run));
    for (guint i = 0; i < run->libraries->len; i++) {
        const Library *library = run->libraries->pdata[i];
        if (!library->own)
            g_string_append_printf(text, "; %s: %s", library->name, library->settings);
    }
    for (guint i = 0; i < run->filters->len; i++)
        g_string_append_printf(text, "; WRAP_FILTER=%s", (const char *)run->filters->pdata[i]);
    return g_string_free(text, FALSE);
}

void summary_print_header(const Run *run, const Terminal *terminal)
{
    g_autofree char *date = format_date(run, "%Y-%m-%d %H:%M:%S");
    g_autofree char *wall = format_seconds(terminal, run_wall_seconds(run));
    g_autofree char *processes = summary_describe_processes(run);
    g_autofree char *threads = words_count(run->threads, "thread");
    g_autofree char *overhead = format_seconds(terminal, run->overhead);
    g_autofree char *calls = format_count(run->calls);
    const double total = MAX(run_root(run)->figures.inclusive, run_wall_seconds(run));
    g_autofree char *share = format_share(total > 0 ? MIN(run->overhead / total, 1) : 0);

    print_line(terminal, "Command     ", g_strdup(run->command ? run->command : "?"));
    print_line(terminal, "Run         ",
               g_strdup_printf("%s, %s on %s%s%s", run->path, date, run->host ? run->host : "?",
                               run->job ? ", job " : "", run->job ? run->job : ""));
    print_line(terminal, "Took        ", g_strdup_printf("%s in %s, %s", wall, processes, threads));
    if (run->selection)
        print_line(terminal, "Showing     ", g_strconcat("only ", run->selection, nullptr));
    print_line(terminal, "Measured    ", describe_measurement(run));
    const bool distorts = run->mode != WRAP_MODE_COUNT && run->overhead > 0.05 * total;
    print_line(terminal, "Overhead    ",
               g_strdup_printf("about %s (%s) for %s call%s%s", overhead, share, calls,
                               run->calls == 1 ? "" : "s",
                               distorts ? "; `wrapprof filter` finds what to leave out" : ""));
    g_autofree char *imbalance = balance_describe(run, terminal);
    if (imbalance)
        terminal_paragraph(terminal, STYLE_WARNING, "Imbalance   ", imbalance);
    if (!run_is_complete(run)) {
        g_autofree char *why = describe_incompleteness(run);
        terminal_paragraph(terminal, STYLE_WARNING, "Incomplete  ", why);
    }
    putchar('\n');
}

static void add_note(GPtrArray *notes, const char *what, const GPtrArray *names)
{
    g_autofree char *list = words_sample(names, MOST_NAMED);
    if (names->len)
        g_ptr_array_add(notes, g_strdup_printf("%s: %s.", what, list));
}

static void add_flag_note(GPtrArray *notes, const Run *run, unsigned flag, const char *what)
{
    g_autoptr(GPtrArray) names = words_new();
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        if (function->figures.flags & flag)
            words_add(names, function->name);
    }
    add_note(notes, what, names);
}

static void add_uncalled_note(GPtrArray *notes, const Run *run)
{
    g_autoptr(GPtrArray) names = words_new();
    for (guint i = 0; !run->selection && i < run->known_libraries->len; i++) {
        const Library *library = run->known_libraries->pdata[i];
        if (library_is_shared(library) && !g_ptr_array_find(run->libraries, library, nullptr))
            words_add(names, library->name);
    }
    add_note(notes,
             "No call was seen to these libraries; if one that is loaded earlier has the same "
             "functions, as OpenBLAS has LAPACK's, wrap that one",
             names);
}

static GPtrArray *collect_notes(const Run *run)
{
    GPtrArray *notes = words_new();
    if (g_hash_table_size(run->launches) > 1)
        g_ptr_array_add(notes, g_strdup_printf("This folder holds %u launches, which are added up.",
                                               g_hash_table_size(run->launches)));
    if (run->merged_threads)
        g_ptr_array_add(notes,
                        g_strdup_printf("Past %d threads in a process, %" G_GUINT64_FORMAT
                                        " were folded into the trees of ended ones; all their "
                                        "calls are counted.",
                                        WRAP_MAX_THREADS, run->merged_threads));
    add_flag_note(notes, run, WRAP_NODE_TOO_DEEP,
                  "Calls nested deeper than " WRAP_NAME_OF(
                      WRAP_MAX_DEPTH) " are counted, and their time is folded into their caller's");
    add_flag_note(
        notes, run, WRAP_NODE_FOLDED,
        "Past " WRAP_NAME_OF(
            WRAP_MAX_PATHS) " call paths in a thread, new ones are "
                            "folded to the top of the tree; counts and self times are exact");
    add_flag_note(notes, run, WRAP_NODE_NO_STUB,
                  "Past the limit of timed call sites, calls are counted, and their time is folded "
                  "into their caller's");
    add_flag_note(notes, run, WRAP_NODE_UNTIMED,
                  "Counted but not timed, because they depend on their return address");
    add_flag_note(notes, run, WRAP_NODE_COUNTING,
                  "Some calls were only counted, by wrapprof control; times are of the others");
    add_flag_note(notes, run, WRAP_NODE_ABANDONED,
                  "Some calls were left by longjmp or a switch of stacks, and are timed only up to "
                  "the last call or return before that");
    for (guint i = 0; i < run->known_libraries->len; i++)
        add_note(notes,
                 "Calls through a pointer or -fno-plt go unseen, as the code could not be diverted "
                 "safely",
                 ((const Library *)run->known_libraries->pdata[i])->unseen);
    add_uncalled_note(notes, run);
    if (run->paused > 0)
        g_ptr_array_add(notes, g_strdup_printf("Timing was paused for %.3g s in a "
                                               "process, on average; that time is left out.",
                                               run->paused / run->processes));
    for (guint i = 0; i < run->notes->len; i++)
        g_ptr_array_add(notes, g_strconcat(run->notes->pdata[i], ".", nullptr));
    words_add_all(notes, sites_notes(run->sites));
    return notes;
}

static GPtrArray *names_down_to(const Node *node)
{
    GPtrArray *names = words_new();
    g_ptr_array_set_size(names, (int)node->depth);
    for (; node->function; node = node->parent)
        names->pdata[node->depth - 1] = g_strdup(node->function->name);
    return names;
}

void summary_print_footer(const Run *run, const Terminal *terminal)
{
    if (run->open_calls->len) {
        terminal_print(terminal, STYLE_BOLD, "\nCalls still open");
        putchar('\n');
    }
    for (guint i = 0; i < MIN(run->open_calls->len, MOST_OPEN_CALLS_SHOWN); i++) {
        const OpenCall *call = &g_array_index(run->open_calls, OpenCall, i);
        g_autoptr(GPtrArray) names = names_down_to(call->node);
        g_autofree char *path = words_join(names, terminal->unicode ? " → " : " > ");
        g_autofree char *rank =
            call->rank == WRAP_NO_RANK ? g_strdup("") : g_strdup_printf("rank %u, ", call->rank);
        print_line(terminal, "  ",
                   g_strdup_printf("%s (%sprocess %" G_GUINT64_FORMAT ", thread %" G_GUINT64_FORMAT
                                   ")",
                                   path, rank, call->pid, call->tid));
    }
    if (run->open_calls->len > MOST_OPEN_CALLS_SHOWN)
        printf("  and %u more\n", run->open_calls->len - MOST_OPEN_CALLS_SHOWN);
    g_autoptr(GPtrArray) notes = collect_notes(run);
    for (guint i = 0; i < notes->len; i++) {
        fputs(i ? "" : "\n", stdout);
        terminal_paragraph(terminal, STYLE_WARNING, "Note: ", notes->pdata[i]);
    }
}

/* Takes the words. */
static json_t *words_to_json(GPtrArray *words)
{
    json_t *array = json_words(words);
    g_ptr_array_unref(words);
    return array;
}

json_t *summary_to_json(const Run *run)
{
    json_t *open_calls = json_array();
    for (guint i = 0; i < run->open_calls->len; i++) {
        const OpenCall *call = &g_array_index(run->open_calls, OpenCall, i);
        json_array_append_new(
            open_calls,
            json_pack("{sfsosIsIso}", "seconds", call->seconds, "rank",
                      call->rank == WRAP_NO_RANK ? json_null() : json_integer(call->rank), "pid",
                      (json_int_t)call->pid, "tid", (json_int_t)call->tid, "path",
                      words_to_json(names_down_to(call->node))));
    }
    g_autofree char *date = format_date(run, "%Y-%m-%dT%H:%M:%S%:z");
    json_t *summary =
        json_pack("{si sb ss so ss so so ss so si si sI sf sf sf so so}",                //
                  "schema", 1, "complete", run_is_complete(run), "run", run->path,       //
                  "command", json_text(run->command), "date", date,                      //
                  "host", json_text(run->host), "job", json_text(run->job),              //
                  "mode", mode_name(run),                                                //
                  "filters", json_words(run->filters),                                   //
                  "launches", (int)g_hash_table_size(run->launches),                     //
                  "processes", (int)run->processes, "threads", (json_int_t)run->threads, //
                  "wall_seconds", run_wall_seconds(run),                                 //
                  "program_seconds", run->program->figures.exclusive,                    //
                  "overhead_seconds", run->overhead, "open_calls", open_calls,           //
                  "notes", words_to_json(collect_notes(run)));
    g_autofree char *why = describe_incompleteness(run);
    if (*why)
        json_object_set_new(summary, "incomplete", json_string(why));
    if (run->ranks) {
        json_object_set_new(summary, "ranks", json_integer(run->members->len));
        json_object_set_new(summary, "ranks_expected", json_integer(run->ranks));
    }
    if (run->oldest_copy_unix_ns)
        json_object_set_new(summary, "data_age_seconds", json_real(age_of_data(run)));
    g_autofree char *imbalance = balance_describe(run, &(Terminal){});
    if (imbalance)
        json_object_set_new(summary, "imbalance", json_string(imbalance));
    return summary;
}
