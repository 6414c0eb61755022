#include "runtime/control.h"

#include "runtime/clock.h"
#include "runtime/filtering.h"
#include "runtime/helper.h"
#include "runtime/message.h"
#include "runtime/paths.h"
#include "runtime/records.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/system.h"

/* Leaves the file's path in `path`, and its first line in `line`: "" if there is none. */
static void read_order(const Hub *hub, const char *suffix, char (*path)[PATH_MAX], char (*line)[32])
{
    Text name = text_in(*path, sizeof *path);
    text_add(&name, hub->folder);
    control_add_file_name(&name, hub->launcher.launch, suffix);
    const long size = system_read_file(*path, *line, sizeof *line - 1);
    long end = 0;
    while (end < size && (*line)[end] != '\n')
        end++;
    (*line)[end] = '\0';
}

static WrapControl wanted_mode(const Hub *hub)
{
    static const char names[][8] = {WRAP_CONTROL_NAMES};
    char path[PATH_MAX], line[32];
    read_order(hub, WRAP_CONTROL_MODE_SUFFIX, &path, &line);
    const size_t count = sizeof names / sizeof *names, place = string_place(line, names, count);
    return place < count ? (WrapControl)(WRAP_CONTROL_STANDBY + place) : hub->control;
}

/* Returns a filter that is new and sound, and its number; or nullptr. */
static const char *wanted_filter(const Hub *hub, uint64_t *number)
{
    char path[PATH_MAX], line[32];
    read_order(hub, WRAP_CONTROL_FILTER_SUFFIX, &path, &line);
    const char *digits = string_after(line, "# ");
    uint64_t found = 0;
    if (!digits || !string_to_number(digits, 10, &found) || found == *number)
        return nullptr;
    *number = found;
    return settings_load_filter(hub, path);
}

/* A trampoline may put back a hint that it had found just before, so they are dropped again. */
static void obey(Hub *hub, WrapControl mode, const char *rules, bool *drop_hints)
{
    Session *session = hub->session;
    const bool begins_timing = hub->mode == WRAP_MODE_COUNT && mode == WRAP_CONTROL_PROFILE;
    const bool starts_afresh = rules || begins_timing;
    if (begins_timing)
        session_begin_timing(hub);
    if (rules) {
        filtering_replace(hub, rules);
        records_note(hub, "wrapprof control changed the filter during the run, so some functions "
                          "have only a part of their calls");
    }
    for (Thread *thread = session->threads; thread; thread = thread->next) {
        if (starts_afresh)
            paths_forget(session, thread);
        if (starts_afresh || *drop_hints)
            paths_drop_hints(thread);
    }
    *drop_hints = starts_afresh;
    session_steer(hub, mode, hub->paused_by_program, nullptr);
    clock_update(hub);
}

/* Whoever stops this thread holds the lock, so it must never wait for that. On a shared file
 * system it looks as seldom as checkpoints are written. */
static void watch(void *argument)
{
    Session *session = argument;
    Hub *hub = this_copy.hub;
    helper_close_descriptors();
    const uint64_t period =
        *hub->local ? (uint64_t)hub->flush_seconds * NANOSECONDS : NANOSECONDS / 10;
    uint64_t number = hub->filter_number;
    bool drop_hints = false;
    do {
        const WrapControl mode = wanted_mode(hub);
        const char *rules = wanted_filter(hub, &number);
        while (!hub_try_lock(hub))
            if (!helper_sleep(&session->controller, NANOSECONDS / 1000))
                return;
        obey(hub, mode, rules, &drop_hints);
        session->store.header->filter_number = hub->filter_number =
            rules ? number : hub->filter_number;
        hub_unlock(hub);
    } while (helper_sleep(&session->controller, period));
}

void control_start(const Hub *hub)
{
    if (!helper_start(hub->session, &hub->session->controller, watch, false))
        MESSAGE(hub, "cannot start the thread that takes orders from wrapprof control");
}

/* A vfork child cannot start the thread, and leaves the bell for its parent. */
void control_answer(Hub *hub)
{
    hub_lock(hub);
    WrapHeader *header = hub->session->store.header;
    if (hub->session->pid == system_pid()) {
        header->control = hub->control = hub->control ? hub->control : hub_usual_control(hub);
        header->bell = 0;
        session_open(hub);
    }
    hub_unlock(hub);
}
