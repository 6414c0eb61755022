#include "lib/report/balance.h"

#include "lib/report/figures.h"

static double excess(const Spread *spread)
{
    return spread->of[MEASURE_EXCLUSIVE].max - spread_mean(spread, MEASURE_EXCLUSIVE);
}

static double range(const Spread *spread)
{
    return spread->of[MEASURE_EXCLUSIVE].max - spread->of[MEASURE_EXCLUSIVE].min;
}

/* Time in MPI is the symptom, so the cause is sought in the rest: the ranks could end that much
 * sooner if the slowest had only the mean. */
char *balance_describe(const Run *run, const Terminal *terminal)
{
    const double worth_telling = 0.05 * spread_mean(&run_root(run)->spread, MEASURE_INCLUSIVE);
    if (!run->ranks || run->members->len < 2 || run->mode == WRAP_MODE_COUNT)
        return nullptr;
    const Spread *worst = &run->program->spread;
    const char *name = OWN_CODE;
    const RunFunction *waiting = nullptr;
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        if (!function->library->observed && excess(&function->spread) > excess(worst)) {
            worst = &function->spread;
            name = function->name;
        }
        if (function->library->observed && !(function->flags & WRAP_FUNCTION_REGION) &&
            (!waiting || range(&function->spread) > range(&waiting->spread)))
            waiting = function;
    }
    if (excess(worst) <= worth_telling ||
        excess(worst) < 0.1 * spread_mean(worst, MEASURE_EXCLUSIVE))
        return nullptr;
    const Statistic *time = &worst->of[MEASURE_EXCLUSIVE];
    g_autofree char *most = format_seconds(terminal, time->max),
                    *least = format_seconds(terminal, time->min);
    g_autofree char *mean = format_seconds(terminal, spread_mean(worst, MEASURE_EXCLUSIVE));
    const bool waits = waiting && range(&waiting->spread) > excess(worst) / 2;
    return g_strdup_printf("rank %u spends %s in %s, against a mean of %s, and %s on rank %u%s%s",
                           time->at_max.rank, most, name, mean, least, time->at_min.rank,
                           waits ? "; the others wait in " : "", waits ? waiting->name : "");
}

static char *format_value(const Terminal *terminal, Measure measure, double value)
{
    return measure == MEASURE_CALLS ? format_number(value) : format_seconds(terminal, value);
}

typedef enum { NAME_RANK, NAME_THREAD, NAME_BOTH } Naming;

static char *format_extreme(const Terminal *terminal, const Spread *spread, Measure measure,
                            bool most, Naming naming)
{
    const Statistic *statistic = &spread->of[measure];
    const double number = most ? statistic->max : statistic->min;
    const Participant member = most ? statistic->at_max : statistic->at_min;
    g_autofree char *value = measure == MEASURE_CALLS && number < 0x1p63
                                 ? format_count((uint64_t)number)
                                 : format_seconds(terminal, number);
    return naming == NAME_BOTH
               ? g_strdup_printf("%s (%d.%u)", value, (int)member.rank, member.thread)
               : g_strdup_printf("%s (%u)", value,
                                 naming == NAME_RANK ? member.rank : member.thread);
}

char *balance_extreme(const Terminal *terminal, const Spread *spread, Measure measure, bool most)
{
    return format_extreme(terminal, spread, measure, most, NAME_RANK);
}

typedef struct {
    const char *title;
    Measure measure;
    Naming naming;
} Heading;

static void add_row(Table *table, const Terminal *terminal, const Heading *heading,
                    const Line *line, const Spread *spread)
{
    const Measure measure = heading->measure;
    const double mean = spread_mean(spread, measure),
                 ratio = mean > 0 ? spread->of[measure].max / mean : 1;
    line_add_cells(table, line);
    table_add(table, STYLE_PLAIN,
              heading->naming == NAME_RANK ? nullptr : format_count(spread->count));
    table_add(table, STYLE_PLAIN, format_value(terminal, measure, mean));
    table_add(table, STYLE_PLAIN,
              format_value(terminal, measure, spread_deviation(spread, measure)));
    table_add(table, STYLE_PLAIN,
              format_extreme(terminal, spread, measure, false, heading->naming));
    table_add(table, STYLE_PLAIN, format_extreme(terminal, spread, measure, true, heading->naming));
    table_add(table, ratio >= 1.25 ? STYLE_WARNING : STYLE_DIM, g_strdup_printf("%.2f", ratio));
}

static void print_table(const Run *run, const Terminal *terminal, const GArray *lines, Quota quota,
                        Heading heading)
{
    static const char *const least[] = {"least (rank)", "least (thread)", "least (rank.thread)"};
    static const char *const most[] = {"most (rank)", "most (thread)", "most (rank.thread)"};
    const Column columns[] = {
        LINE_COLUMNS(heading.title),
        {.title = "threads", .right_aligned = true, .drop_rank = 3},
        {.title = "mean", .right_aligned = true},
        {.title = "stddev", .right_aligned = true, .drop_rank = 1},
        {.title = least[heading.naming], .right_aligned = true},
        {.title = most[heading.naming], .right_aligned = true},
        {.title = "most/mean", .right_aligned = true, .drop_rank = 2},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    if (heading.naming == NAME_RANK && heading.measure != MEASURE_CALLS)
        add_row(table, terminal, &heading, &(Line){.name = OWN_CODE}, &run->program->spread);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        const Spread *spread =
            heading.naming == NAME_RANK ? line->spread : &line->function->threads;
        const Statistic *calls = &spread->of[MEASURE_CALLS];
        const bool applies =
            heading.naming != NAME_RANK
                ? line->spread == &line->function->spread && spread->count > run->processes
                : heading.measure != MEASURE_CALLS || calls->min != calls->max;
        if (applies && quota_admits(&quota))
            add_row(table, terminal, &heading, line, spread);
    }
    table_print_section(table, terminal, quota.left_out);
}

void balance_print(const Run *run, const Terminal *terminal, const GArray *lines, unsigned limit)
{
    const Quota quota = {.limit = limit};
    const bool timed = run->mode != WRAP_MODE_COUNT, several = run->members->len > 1;
    if (several && timed)
        print_table(run, terminal, lines, quota,
                    (Heading){run->ranks ? "Self time across ranks" : "Self time across processes",
                              MEASURE_EXCLUSIVE, NAME_RANK});
    if (several)
        print_table(run, terminal, lines, quota,
                    (Heading){"Calls, where they differ", MEASURE_CALLS, NAME_RANK});
    print_table(run, terminal, lines, quota,
                (Heading){timed ? "Self time across threads" : "Calls across threads",
                          timed ? MEASURE_EXCLUSIVE : MEASURE_CALLS,
                          several ? NAME_BOTH : NAME_THREAD});
}
