#include "lib/report/figures.h"

#include "lib/basics/words.h"
#include "runtime/common/text.h"

#include <math.h>
#include <string.h>

constexpr int BAR_WIDTH = 16;
constexpr int EIGHTHS = 8;

char *format_seconds(const Terminal *terminal, double seconds)
{
    const char *const units[] = {"ns", terminal->unicode ? "µs" : "us", "ms", "s"};
    if (seconds <= 0)
        return g_strdup("0");
    double value = seconds * 1e9;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    const int decimals = value >= 99.95 || (!unit && value >= 9.995) ? 0 : value >= 9.995 ? 1 : 2;
    return g_strdup_printf("%.*f %s", decimals, value, units[unit]);
}

char *format_count(uint64_t count)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%" G_GUINT64_FORMAT, count);
    for (gssize place = (gssize)text->len - 3; place > 0; place -= 3)
        g_string_insert_c(text, place, ',');
    return g_string_free(text, FALSE);
}

static char *format_scaled(double value, double step, const char *const *units)
{
    const char *const *unit = units;
    for (; fabs(value) >= 999.5 && unit[1]; unit++)
        value /= step;
    const bool whole = fabs(value) >= 99.95 || (unit == units && value == floor(value));
    if (!whole && fabs(value) < 0.1)
        return g_strdup_printf("%.3g%s", value, *unit);
    return g_strdup_printf("%.*f%s", whole ? 0 : fabs(value) >= 9.995 ? 1 : 2, value, *unit);
}

char *format_bytes(uint64_t bytes)
{
    return format_scaled((double)bytes, 1000, WORDS(" B", " kB", " MB", " GB", " TB", " PB"));
}

char *format_number(double number)
{
    return isfinite(number) ? format_scaled(number, 1000, WORDS("", " k", " M", " G", " T"))
                            : nullptr;
}

char *format_site(const Site *site)
{
    return !site        ? nullptr
           : site->file ? g_strdup_printf("%s:%d", string_basename(site->file), site->line)
                        : g_strdup(site->caller);
}

char *format_ranks(const GArray *ranks)
{
    constexpr int MOST_NAMED = 8;
    const uint32_t *all = (const void *)ranks->data;
    g_autoptr(GPtrArray) stretches = words_new();
    for (guint first = 0, last = 0; first < ranks->len; first = ++last) {
        while (last + 1 < ranks->len && all[last + 1] - all[last] <= 1)
            last++;
        g_ptr_array_add(stretches, all[last] > all[first]
                                       ? g_strdup_printf("%u-%u", all[first], all[last])
                                       : g_strdup_printf("%u", all[first]));
    }
    return words_sample(stretches, MOST_NAMED);
}

char *format_share(double share)
{
    return share > 0 && share < 0.0005 ? g_strdup("<0.1%") : g_strdup_printf("%.1f%%", 100 * share);
}

char *format_bar(const Terminal *terminal, double share)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const long length = lround(CLAMP(share, 0, 1) * BAR_WIDTH * EIGHTHS);
    GString *bar = g_string_new(nullptr);
    for (long i = 0; i < length / EIGHTHS; i++)
        g_string_append(bar, terminal->unicode ? "█" : "#");
    const long rest = length % EIGHTHS;
    g_string_append(bar, terminal->unicode ? parts[rest] : rest >= EIGHTHS / 2 ? "#" : "");
    return g_string_free(bar, FALSE);
}

double share_of(const Run *run, const Figures *figures, double seconds)
{
    const double total =
        run->mode == WRAP_MODE_COUNT ? (double)run->calls : run_root(run)->figures.inclusive;
    return total > 0 ? (run->mode == WRAP_MODE_COUNT ? (double)figures->calls : seconds) / total
                     : 0;
}

bool is_timed(const Run *run, const Figures *figures)
{
    return run->mode != WRAP_MODE_COUNT &&
           (figures->inclusive > 0 ||
            !(figures->flags & (WRAP_NODE_UNTIMED | WRAP_NODE_NO_STUB | WRAP_NODE_COUNTING)));
}

char *cell_seconds(const Run *run, const Terminal *terminal, const Figures *figures, double seconds)
{
    return is_timed(run, figures) ? format_seconds(terminal, seconds) : nullptr;
}

char *cell_per_call(const Run *run, const Terminal *terminal, const Figures *figures)
{
    return figures->calls ? cell_seconds(run, terminal, figures, figures_per_call(figures))
                          : nullptr;
}

/* Each measured callee cuts a call's own time in two. */
double error_of(const Run *run, const Figures *figures, double seconds)
{
    return run_error(run, seconds, seconds < figures->inclusive ? run->calls : figures->calls);
}

char *cell_error(const Run *run, const Terminal *terminal, const Figures *figures, double seconds)
{
    return run->mode == WRAP_MODE_LIGHT
               ? cell_seconds(run, terminal, figures, error_of(run, figures, seconds))
               : nullptr;
}

static double sort_value(SortKey key, const Figures *figures)
{
    return key == SORT_SELF      ? figures->exclusive
           : key == SORT_TOTAL   ? figures->inclusive
           : key == SORT_LONGEST ? figures->longest
                                 : 0;
}

int figures_compare(SortKey key, const Figures *left, const char *left_name, const Figures *right,
                    const char *right_name)
{
    if (sort_value(key, left) != sort_value(key, right))
        return sort_value(key, left) > sort_value(key, right) ? -1 : 1;
    if (key != SORT_NAME && left->calls != right->calls)
        return left->calls > right->calls ? -1 : 1;
    return strcmp(left_name, right_name);
}
