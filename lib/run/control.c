#include "lib/run/control.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/draft.h"
#include "lib/basics/options.h"
#include "lib/basics/words.h"
#include "lib/run/later_filter.h"
#include "runtime/common/fields.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    WrapControl mode; /* WRAP_CONTROL_NONE to leave it */
    uint64_t filter_number;
    GString *filter; /* nullptr to leave it */
} Order;

static void leave_file(const Part *part, const char *suffix, const char *text, GHashTable *written)
{
    char buffer[64];
    Text name = text_in(buffer, sizeof buffer);
    control_add_file_name(&name, part->header.launch, suffix);
    char *path = part_path_in_run(part, buffer);
    if (!g_hash_table_add(written, path))
        return;
    Draft *draft = draft_open(path);
    fprintf(draft_stream(draft), "%s\n", text);
    draft_commit(draft, nullptr);
}

static bool takes_orders(const WrapHeader *header)
{
    return (header->control || header->bell) && header->control <= WRAP_CONTROL_PROFILE &&
           !(header->flags & WRAP_FILE_FINISHED);
}

/* What the process is doing, as one of WRAP_MODE_NAMES, with "off" for standby. */
static WrapMode mode_of(const WrapHeader *header)
{
    return header->control == WRAP_CONTROL_STANDBY ? WRAP_MODE_OFF
           : header->control == WRAP_CONTROL_COUNT ? WRAP_MODE_COUNT
                                                   : (WrapMode)header->mode;
}

static bool has_obeyed(const WrapHeader *header, const Order *order)
{
    const WrapMode mode = mode_of(header);
    const WrapControl control = mode == WRAP_MODE_OFF     ? WRAP_CONTROL_STANDBY
                                : mode == WRAP_MODE_COUNT ? WRAP_CONTROL_COUNT
                                                          : WRAP_CONTROL_PROFILE;
    return (!order->mode || control == order->mode) &&
           (!order->filter || header->filter_number == order->filter_number);
}

/* Only for a process on this machine: from another, the write could undo the process's own. */
static void ring_bell(const Part *part)
{
    static const uint32_t rung = WRAP_BELL_RUNG;
    const int file = open(part->path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 ? errno != ENOENT
                 : pwrite(file, &rung, sizeof rung, offsetof(WrapHeader, bell)) < 0)
        die("%s: %s; a first order takes the right to write to this file, unless the job was "
            "started with WRAP_MODE=standby",
            part->path, g_strerror(errno));
    if (file >= 0)
        close(file);
}

/* How the processes that take orders stand. Only those on this machine are known to be running. */
typedef struct {
    unsigned here[WRAP_MODE_TRACE + 1], elsewhere[WRAP_MODE_TRACE + 1]; /* by mode_of */
    unsigned waited_for, rung, out_of_reach; /* of those that have yet to obey */
} Standing;

/* Rings for those that have yet to obey, and do not look for orders. */
static Standing call_round(const char *path, const Order *order)
{
    g_autoptr(Folder) folder = folder_open(path);
    Standing standing = {};
    for (guint i = 0; i < folder->parts->len; i++) {
        const Part *part = &g_array_index(folder->parts, Part, i);
        if (!takes_orders(&part->header) || !folder_read(folder, part).size)
            continue;
        (folder->is_live ? standing.here : standing.elsewhere)[mode_of(&part->header)]++;
        const bool is_due = !has_obeyed(&part->header, order);
        standing.out_of_reach += is_due && !folder->is_live;
        if (!is_due || !folder->is_live)
            continue;
        if (part->header.bell == WRAP_BELL_SILENT)
            ring_bell(part);
        standing.waited_for++;
        standing.rung += !part->header.control;
    }
    return standing;
}

static void print_modes(const unsigned *counts, const char *remark)
{
    for (int mode = WRAP_MODE_OFF; mode <= WRAP_MODE_TRACE; mode++)
        if (counts[mode])
            printf("%u in %s%s\n", counts[mode], mode ? WORDS(WRAP_MODE_NAMES)[mode] : "standby",
                   remark);
}

static void print_standing(const Standing *standing)
{
    print_modes(standing->here, "");
    if (standing->rung)
        printf("%u will follow after their next measured call\n", standing->rung);
    if (standing->waited_for > standing->rung)
        printf("%u will follow at their next look\n", standing->waited_for - standing->rung);
    print_modes(standing->elsewhere, " when last seen: on other machines, or killed");
    if (standing->out_of_reach)
        printf("%u of those will follow in about a checkpoint's time\n", standing->out_of_reach);
}

int run_control(Folder *folder, const char *mode, const char *filter)
{
    constexpr int PATIENCE_US = 2000000;
    constexpr int PAUSE_US = 10000;
    const uint64_t number = (uint64_t)g_get_real_time();
    g_autoptr(GString) text = filter ? later_filter_make(folder, filter, number) : nullptr;
    const Order order = {
        mode ? (WrapControl)(WRAP_CONTROL_STANDBY +
                             options_choose("--mode", mode, WORDS(WRAP_CONTROL_NAMES)))
             : WRAP_CONTROL_NONE,
        number, text};
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    bool any = false;
    for (guint i = 0; i < folder->parts->len; i++) {
        const Part *part = &g_array_index(folder->parts, Part, i);
        if (!takes_orders(&part->header))
            continue;
        any = true;
        if (text)
            leave_file(part, WRAP_CONTROL_FILTER_SUFFIX, text->str, written);
        if (mode)
            leave_file(part, WRAP_CONTROL_MODE_SUFFIX, mode, written);
    }
    if (!any)
        die("%s: no process takes orders; the job must be running, and if wrapcc 0.2 or earlier "
            "linked it, started with WRAP_MODE=standby",
            folder->path);
    const gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
    Standing standing = call_round(folder->path, &order);
    while (standing.waited_for && g_get_monotonic_time() < deadline) {
        g_usleep(PAUSE_US);
        standing = call_round(folder->path, &order);
    }
    print_standing(&standing);
    return EXIT_SUCCESS;
}
