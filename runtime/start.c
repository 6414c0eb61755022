/* A copy's start and end. Until it has started, its functions run as if they were not wrapped,
 * which is the only safe thing before relocation and libc's own set-up are done.
 *
 * Constructors and destructors run one at a time, so finding the hub needs no lock. */
#include "runtime/start.h"

#include "runtime/checkpoint.h"
#include "runtime/control.h"
#include "runtime/frames.h"
#include "runtime/helper.h"
#include "runtime/message.h"
#include "runtime/modules.h"
#include "runtime/orphan.h"
#include "runtime/returns.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/system.h"
#include "runtime/threads.h"
#include "runtime/ticker.h"

#include <errno.h>
#include <sys/auxv.h>

/* Read by each function's entry: all ones or zero, and where to go on. They are exported as weak
 * aliases, so that a module can hold the runtime twice. */
static uint32_t active;
static const void *entry;
[[gnu::weak, gnu::alias("active")]] extern uint32_t WRAP_ACTIVE;
[[gnu::weak, gnu::alias("entry")]] extern const void *WRAP_ENTRY;

extern const Elf64_Nhdr copy_note;

static EntryMirror *mirrors;

static const void *trampoline_for(const Hub *hub)
{
    if (hub->control == WRAP_CONTROL_STANDBY)
        return arch_enter_standby;
    if (hub->paused)
        return hub_is_counting(hub) ? arch_enter_counting : arch_enter_paused;
    if (hub->mode < WRAP_MODE_PROFILE)
        return hub->mode == WRAP_MODE_COUNT ? arch_enter_count : arch_enter_light;
    return hub->clock == WRAP_CLOCK_COUNTER ? arch_enter_counter : arch_enter_monotonic;
}

static void follow_mode()
{
    const Hub *hub = this_copy.hub;
    entry = trampoline_for(hub);
    const bool idle = hub->control == WRAP_CONTROL_STANDBY && !hub->has_observers;
    for (EntryMirror *mirror = mirrors; mirror; mirror = mirror->next)
        mirror->entry = idle ? nullptr : entry;
    __atomic_store_n(&active, idle ? 0 : UINT32_MAX, __ATOMIC_RELEASE);
}

void start_mirror_entry(EntryMirror *mirror)
{
    hub_lock(this_copy.hub);
    mirror->next = mirrors;
    mirrors = mirror;
    follow_mode();
    hub_unlock(this_copy.hub);
}

static void start_helpers(Hub *hub)
{
    if (hub->mode == WRAP_MODE_LIGHT && !hub->session->ticker.owner)
        ticker_start(hub);
    if (*hub->local && !hub->session->flusher.owner)
        checkpoint_start_flusher(hub);
    if (hub->control && !hub->session->controller.owner)
        control_start(hub);
}

void start_recording_if_due(Hub *hub)
{
    if (hub->control || (hub->launcher.rank != WRAP_NO_RANK && hub->launcher.ranks != 1))
        threads_current(hub);
}

static void join(Hub *hub)
{
    this_copy.hub = hub;
    hub_lock(hub);
    this_copy.next = hub->copies;
    hub->copies = &this_copy;
    hub->permanent |= range_holds(module_range(&hub->program), (uintptr_t)&copy_note);
    if (hub->session->pulse->alive && hub->session->store.header)
        hub->session->store.header->flags &= ~(uint32_t)WRAP_FILE_FINISHED;
    follow_mode();
    hub_unlock(hub);
}

Copy this_copy = {
    .self = &this_copy,
    .join = join,
    .follow_mode = follow_mode,
    .start_helpers = start_helpers,
    .stubs = {(uintptr_t)arch_return_stubs, (uintptr_t)arch_return_stubs + RETURNS_SIZE},
};

/* What the notes of all loaded modules say. */
typedef struct {
    Module program;
    Hub *hub;
    bool started; /* another copy has been here before */
    bool linked_by_wrapcc, has_library, has_observers;
    const char *default_mode;
} Survey;

static Copy *copy_of(const Elf64_Nhdr *note)
{
    Copy *copy = (Copy *)(uintptr_t)follow((const void *)note_contents(note).data);
    return copy->self == copy ? copy : nullptr;
}

static void survey_copy(const Elf64_Nhdr *note, void *context)
{
    Survey *survey = context;
    const Copy *copy = copy_of(note);
    if (copy && copy->hub)
        survey->hub = copy->hub;
    survey->started |= copy && copy->started;
}

static void survey_settings(const Elf64_Nhdr *note, void *context)
{
    Survey *survey = context;
    survey->linked_by_wrapcc |= fields_get(note_contents(note), "linked") != nullptr;
    survey->has_library |= fields_get(note_contents(note), "name") != nullptr;
    survey->has_observers |= fields_get(note_contents(note), "observer") != nullptr;
    if (!survey->default_mode)
        survey->default_mode = fields_get(note_contents(note), "default-mode");
}

static bool survey_module(const Module *module, void *context)
{
    Survey *survey = context;
    if (!survey->program.segments)
        survey->program = *module;
    module_each_note(module, WRAP_NOTE_OWNER, WRAP_NOTE_COPY, survey_copy, survey);
    module_each_note(module, WRAP_NOTE_OWNER, WRAP_NOTE_SETTINGS, survey_settings, survey);
    return false;
}

static bool is_standby_asked(const Invocation *invocation)
{
    const char *asked = settings_variable(invocation, "WRAP_MODE");
    return asked && span_is(span_of(asked), "standby");
}

static WrapMode choose_mode(const Survey *survey, const Invocation *invocation)
{
    const char *asked = settings_variable(invocation, "WRAP_MODE");
    WrapMode mode = WRAP_MODE_OFF;
    if (is_standby_asked(invocation))
        return WRAP_MODE_PROFILE;
    if (asked && settings_parse_mode(asked, &mode))
        return mode;
    if (survey->default_mode)
        settings_parse_mode(survey->default_mode, &mode);
    if (mode == WRAP_MODE_OFF &&
        (survey->linked_by_wrapcc || settings_variable(invocation, "WRAP_OUT") ||
         settings_variable(invocation, WRAP_SETTINGS_VARIABLE)))
        mode = WRAP_MODE_PROFILE;
    if (asked && !survey->started)
        MESSAGE(nullptr, "WRAP_MODE=", asked,
                ": no such mode; use profile, light, count, trace, standby or off");
    return mode;
}

static Hub *create_hub(const Survey *survey, const Invocation *invocation, WrapMode mode)
{
    Hub *hub = system_map(sizeof *hub);
    if (!hub)
        return nullptr;
    hub->mode = mode;
    hub->page_size = getauxval(AT_PAGESZ);
    hub->paused = is_standby_asked(invocation);
    hub->control = hub->paused ? WRAP_CONTROL_STANDBY : WRAP_CONTROL_NONE;
    hub->program = survey->program;
    hub->first_pid = system_pid();
    hub->first_stack = (uintptr_t)invocation->arguments;
    hub->first_thread = system_tid() == hub->first_pid ? arch_thread_pointer() : 0;
    message_start(hub);
    settings_read(hub, invocation);
    return session_start(hub) ? hub : nullptr;
}

static void wake_copy(const Elf64_Nhdr *note, void *hub)
{
    const Copy *copy = copy_of(note);
    if (copy && !copy->hub)
        copy->join(hub);
}

static bool wake_module(const Module *module, void *hub)
{
    module_each_note(module, WRAP_NOTE_OWNER, WRAP_NOTE_COPY, wake_copy, hub);
    return false;
}

/* Wakes the other copies too: this module's constructors may call their functions. */
static void *start_shielded(void *invocation, void *)
{
    Survey survey = {};
    modules_each(survey_module, &survey);
    Hub *hub = survey.hub;
    const WrapMode mode = hub ? hub->mode : choose_mode(&survey, invocation);
    if (mode == WRAP_MODE_OFF)
        return nullptr;
    if (!hub && !range_holds(module_range(&survey.program), (uintptr_t)&this_copy))
        hub = orphan_find();
    if (!hub)
        hub = create_hub(&survey, invocation, mode);
    if (!hub) {
        MESSAGE(nullptr, "cannot record: out of memory; the program runs on");
        return nullptr;
    }
    hub->has_observers |= survey.has_observers;
    join(hub);
    modules_each(wake_module, hub);
    if (survey.has_library)
        start_recording_if_due(hub);
    return nullptr;
}

/* A set-uid program records nothing: its variables and its folder are not to be trusted. */
void start_copy(int argument_count, char **arguments, char **variables)
{
    if (this_copy.hub || this_copy.started)
        return;
    const int error = errno;
    Invocation invocation = {argument_count, arguments, variables};
    if (!getauxval(AT_SECURE))
        shield_run(start_shielded, &invocation, nullptr);
    this_copy.started = true;
    errno = error;
}

[[gnu::weak, gnu::alias("start_copy")]] extern StartFunction WRAP_START;

static void *finish_shielded(void *context, void *)
{
    Hub *hub = context;
    if (this_thread && this_thread->pulse->alive)
        frames_drop_stale(this_thread, (uintptr_t)__builtin_frame_address(0));
    hub_lock(hub);
    Copy **link = &hub->copies;
    while (*link && *link != &this_copy)
        link = &(*link)->next;
    if (*link)
        *link = this_copy.next;

    Session *session = hub->session;
    const bool recording =
        session->pulse->alive && session->store.header && session->pid == system_pid();
    if (recording) {
        helper_stop_if_own(&session->ticker);
        helper_stop_if_own(&session->flusher);
        helper_stop_if_own(&session->controller);
    }
    if (recording && hub->copies)
        hub->copies->start_helpers(hub);
    if (recording && !hub->copies)
        session_finish(hub);
    if (!hub->copies && !hub->permanent)
        orphan_leave(hub);
    const bool is_last = recording && !hub->copies;
    hub_unlock(hub);
    return is_last ? hub : nullptr;
}

static void finish()
{
    if (this_copy.hub && shield_run(finish_shielded, this_copy.hub, nullptr))
        checkpoint_end(this_copy.hub);
}

/* Priority 0: before the module's other constructors, and after its other destructors. */
[[gnu::used, gnu::section(".init_array.00000")]] static StartFunction *start_hook = start_copy;
[[gnu::used, gnu::section(".fini_array.00000")]] static void (*finish_hook)() = finish;
