/* A filter file for the short, hot functions, with what it would save in its comments. */
#include "lib/report/view.h"

#include "lib/basics/diagnostics.h"
#include "lib/report/figures.h"
#include "lib/report/lines.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A call distorts if measuring it takes a twentieth of its time, and a function matters if that
 * adds up to a thousandth of the run's. A call that WRAP_FILTER leaves out still costs some: see
 * `make bench`. */
static const double distorting = 0.05, mattering = 0.001, cost_if_left_out = 0.02;

static double cost_of_call(const Run *run)
{
    return run->overhead / (double)MAX(run->calls, 1);
}

static bool distorts(const Run *run, const Line *line)
{
    const double cost =
        (double)(line->figures->calls - line->figures->untimed_calls) * cost_of_call(run);
    return !(line->function->flags & WRAP_FUNCTION_NAMED_BY_SITE) &&
           cost > distorting * line->figures->inclusive &&
           cost > mattering * run_root(run)->figures.inclusive;
}

/* An entry's node takes about 2 bytes, and each of the two times 7 bits of nanoseconds a byte. */
static double trace_bytes(const Figures *figures)
{
    const double nanoseconds = 1e9 * figures->exclusive / (double)MAX(figures->calls, 1);
    return (double)figures->calls * (3 + ceil(log2(2 + 4 * nanoseconds) / 7));
}

/* A backslash makes the next letter plain, and a word no keyword. */
static void print_pattern(const char *symbol)
{
    const bool like_keyword = !symbol[strspn(symbol, G_CSET_A_2_Z "_")];
    for (const char *next = symbol; *next; next++)
        printf("%s%c", strchr(" #*?[\\", *next) || (like_keyword && next == symbol) ? "\\" : "",
               *next);
}

static void print_outlook(const Run *run, const char *label, uint64_t calls, double overhead,
                          double bytes)
{
    const double plain = MAX(run_root(run)->figures.inclusive - run->overhead, 0);
    g_autofree char *count = format_count(calls), *time = format_seconds(&(Terminal){}, overhead);
    g_autofree char *share = format_share(overhead > 0 ? overhead / (plain + overhead) : 0),
                    *size = format_bytes((uint64_t)MAX(bytes, 0));
    printf("# %-24s %15s %10s %7s %10s\n", label, count, time, share, size);
}

void view_filter(const Run *run, const ViewOptions *)
{
    if (run->mode == WRAP_MODE_COUNT)
        die("%s: the run has no times, so it cannot tell which calls are short; run in profile "
            "mode",
            run->path);
    g_autoptr(GArray) lines = lines_of_functions(run, SORT_CALLS);
    uint64_t kept = run->calls;
    double bytes = 0, kept_bytes = 0;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        bytes += trace_bytes(line->figures);
        kept_bytes += distorts(run, line) ? 0 : trace_bytes(line->figures);
        kept -= distorts(run, line) ? line->figures->calls : 0;
    }
    const double overhead = (double)kept * cost_of_call(run);
    printf("# A filter for %s. The figures are estimates.\n#\n# %-24s %15s %18s %10s\n", run->path,
           "", "calls", "overhead", "trace");
    print_outlook(run, "without it", run->calls, run->overhead, bytes);
    print_outlook(run, "with WRAP_FILTER=FILE", kept,
                  overhead + cost_if_left_out * (run->overhead - overhead), kept_bytes);
    print_outlook(run, "with --wrap-filter=FILE", kept, overhead, kept_bytes);
    if (kept == run->calls)
        puts("#\n# No function is both short and called often enough to matter.");
    if (run->filters->len)
        printf("#\n# The run had a filter, %s. Add this to it.\n",
               (const char *)run->filters->pdata[0]);
    puts("SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE MANGLED");
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        if (!distorts(run, line))
            continue;
        g_autofree char *calls = format_count(line->figures->calls);
        g_autofree char *each = format_seconds(&(Terminal){}, figures_per_call(line->figures));
        fputs("    ", stdout);
        print_pattern(line->function->symbol);
        printf("  # %s calls of %s\n", calls, each);
    }
    puts("SCOREP_REGION_NAMES_END");
}
