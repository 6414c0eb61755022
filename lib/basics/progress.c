#include "lib/basics/progress.h"

#include "lib/basics/draft.h"

#include <glib.h>
#include <unistd.h>

constexpr int MICROSECONDS_BETWEEN = 100000;

static const char *current; /* nullptr unless it is to be shown */
static uint64_t so_far, in_all;
static gint64 next_time;
static bool shown;

void progress_start(const char *label, uint64_t total)
{
    current = isatty(STDERR_FILENO) ? label : nullptr;
    so_far = 0;
    in_all = MAX(total, 1);
    next_time = g_get_monotonic_time() + MICROSECONDS_BETWEEN;
}

void progress_add(uint64_t done)
{
    draft_heed_interrupt();
    so_far += done;
    if (!current || g_get_monotonic_time() < next_time)
        return;
    fprintf(stderr, "\r%s: %3.0f%%", current, 100 * (double)MIN(so_far, in_all) / (double)in_all);
    next_time = g_get_monotonic_time() + MICROSECONDS_BETWEEN;
    shown = true;
}

void progress_end()
{
    if (shown)
        fputs("\r\033[K", stderr);
    current = nullptr;
    shown = false;
}
