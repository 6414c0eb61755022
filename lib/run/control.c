#include "lib/run/control.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/draft.h"
#include "lib/basics/files.h"
#include "lib/basics/options.h"
#include "lib/basics/words.h"
#include "lib/choice/choice.h"
#include "runtime/common/fields.h"
#include "runtime/common/rules.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    WrapControl mode; /* WRAP_CONTROL_NONE to leave it */
    uint64_t filter_number;
    GString *filter; /* NULL to leave it */
} Order;

/* The runtime has nowhere to complain, so the filter is checked here. */
static GString *number_filter(const char *path, uint64_t number)
{
    Choice choice;
    choice_init(&choice);
    choice_add_filter_file(&choice, path);
    choice_clear(&choice);
    g_autoptr(GString) text = file_read(path, RULES_MAX_FILE_SIZE);
    const char *after_mark = words_after(text->str, "\xef\xbb\xbf");
    GString *numbered = g_string_new(NULL);
    g_string_printf(numbered, "# %" PRIu64 "\n%s", number, after_mark ? after_mark : text->str);
    return numbered;
}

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
    draft_commit(draft, NULL);
}

/* How the processes that take orders stand. Only those on this machine are known to be running. */
typedef struct {
    unsigned in_mode[WRAP_CONTROL_PROFILE + 1];
    unsigned waited_for, elsewhere;
} Standing;

static bool takes_orders(const WrapHeader *header)
{
    return header->control && header->control <= WRAP_CONTROL_PROFILE &&
           !(header->flags & WRAP_FILE_FINISHED);
}

static Standing survey(const char *path, const Order *order)
{
    g_autoptr(Folder) folder = folder_open(path);
    Standing standing = {0};
    for (guint i = 0; i < folder->parts->len; i++) {
        const Span profile = folder_read(folder, &g_array_index(folder->parts, Part, i));
        const WrapHeader *header = (const void *)profile.data;
        if (!profile.size || !takes_orders(header))
            continue;
        standing.elsewhere += !folder->is_live;
        standing.in_mode[header->control] += folder->is_live;
        standing.waited_for +=
            folder->is_live && ((order->mode && header->control != order->mode) ||
                                (order->filter && header->filter_number != order->filter_number));
    }
    return standing;
}

static void print_standing(const Standing *standing)
{
    for (int mode = WRAP_CONTROL_STANDBY; mode <= WRAP_CONTROL_PROFILE; mode++)
        if (standing->in_mode[mode])
            printf("%u in %s\n", standing->in_mode[mode],
                   WORDS(WRAP_CONTROL_NAMES)[mode - WRAP_CONTROL_STANDBY]);
    if (standing->waited_for)
        printf("%u will follow at their next look\n", standing->waited_for);
    if (standing->elsewhere)
        printf("%u on other machines, or killed\n", standing->elsewhere);
}

int run_control(Folder *folder, const char *mode, const char *filter)
{
    enum { TRIES = 100, PAUSE_US = 20000 };
    const uint64_t number = (uint64_t)g_get_real_time();
    g_autoptr(GString) text = filter ? number_filter(filter, number) : NULL;
    const Order order = {
        mode ? (WrapControl)(WRAP_CONTROL_STANDBY +
                             options_choose("--mode", mode, WORDS(WRAP_CONTROL_NAMES)))
             : WRAP_CONTROL_NONE,
        number, text};
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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
        die("%s: no process takes orders; the job must be running, and started with "
            "WRAP_MODE=standby",
            folder->path);
    Standing standing = survey(folder->path, &order);
    for (int i = 0; standing.waited_for && i < TRIES; i++) {
        g_usleep(PAUSE_US);
        standing = survey(folder->path, &order);
    }
    print_standing(&standing);
    return EXIT_SUCCESS;
}
