/* Notices modules as they are loaded: after their relocation, and before their constructors.
 *
 * Those that the program starts with are there when the runtime starts. For later ones, the _init
 * that the C library's start files put in every shared object calls __gmon_start__, if anyone
 * defines it. So dlopen itself is left alone, and still sees its real caller. */
#include "runtime/message.h"
#include "runtime/modules.h"
#include "runtime/records.h"
#include "runtime/settings.h"
#include "runtime/shared/patch.h"
#include "runtime/shared/references.h"
#include "runtime/start.h"
#include "runtime/system.h"

#include <errno.h>

typedef struct Settings {
    struct Settings *next;
    Span fields;
    Span names; /* the fields up to the last `shared`: each module is held against them */
} Settings;

static Settings *all_settings;
static Loaded *modules;
static bool started;
static atomic_flag busy = ATOMIC_FLAG_INIT;

static void add_settings(Span fields)
{
    Span names = {fields.data, 0};
    for (Span rest = fields; fields_next(&rest, "shared");)
        names.size = fields.size - rest.size;
    Settings *settings = names.size ? space_anywhere(sizeof *settings) : nullptr;
    if (settings) {
        *settings = (Settings){all_settings, fields, names};
        all_settings = settings;
    }
}

static void add_note(const Elf64_Nhdr *note, void *)
{
    add_settings(note_contents(note));
}

static void add_variable(const char *text)
{
    char *copy = space_anywhere(span_of(text).size);
    for (size_t i = 0, start = 0; copy && text[i]; i++) {
        if (text[i] == WRAP_LIBRARY_END) {
            add_settings((Span){copy + start, i - start});
            start = i + 1;
        } else if (text[i] != WRAP_FIELD_END) {
            copy[i] = text[i];
        }
    }
}

typedef struct {
    uintptr_t initialising; /* an address in the module whose _init is running, or 0 */
    Loaded *known;
    Loaded **end;
    bool any_new;
} Walk;

/* A module that is initialised a second time was unloaded, and another is in its place. */
static Loaded *take_known(Walk *walk, const Module *module)
{
    Loaded **link = &walk->known;
    while (*link && ((*link)->dynamic.module.segments != module->segments ||
                     (*link)->name_hash != dynamic_hash(module->name)))
        link = &(*link)->next;
    Loaded *known = *link;
    if (known)
        *link = known->next;
    return known && known->initialised && range_holds(known->dynamic.range, walk->initialising)
               ? nullptr
               : known;
}

static bool list_module(const Module *module, void *context)
{
    Walk *walk = context;
    Loaded *loaded = take_known(walk, module);
    if (loaded) {
        loaded->is_new = false;
    } else if ((loaded = space_anywhere(sizeof *loaded))) {
        dynamic_read(&loaded->dynamic, module);
        loaded->name_hash = dynamic_hash(module->name);
        loaded->is_new = walk->any_new = true;
    } else {
        return true;
    }
    loaded->next = nullptr;
    *walk->end = loaded;
    walk->end = &loaded->next;
    return false;
}

static Demangler *find_demangler()
{
    static const char name[] = "__cxa_demangle";
    for (const Loaded *module = modules; module; module = module->next) {
        const Elf64_Sym *symbol = dynamic_find(&module->dynamic, name, dynamic_hash(name));
        if (symbol)
            return (Demangler *)(module->dynamic.module.bias + symbol->st_value);
    }
    return nullptr;
}

static void open_new_libraries()
{
    for (Loaded *module = modules; module; module = module->next)
        for (const Settings *settings = all_settings;
             module->is_new && !module->library && settings; settings = settings->next)
            if (library_is_wanted(&module->dynamic, settings->names))
                module->library = library_open(&module->dynamic, settings->fields, find_demangler(),
                                               this_copy.hub->rules || this_copy.hub->control);
}

/* Says whether there are any. */
static bool record_new_libraries(Hub *hub)
{
    bool any = false;
    for (const Loaded *module = modules; module; module = module->next) {
        if (!module->is_new || !module->library)
            continue;
        hub_lock(hub);
        records_home(hub, module->library->note, &module->dynamic.module);
        hub_unlock(hub);
        any = true;
    }
    return any;
}

/* Says whether any new one is measured. */
static bool take_new_modules(uintptr_t initialising)
{
    static bool complained;
    const int error = errno;
    Walk walk = {initialising, modules, &modules, false};
    modules_each(list_module, &walk);
    if (walk.any_new) {
        open_new_libraries();
        references_divert(modules, !initialising);
    }
    if (!(patch_commit() && spaces_have_room()) && !complained) {
        MESSAGE(this_copy.hub, "cannot measure every shared library: no room for new code, or the "
                               "system forbids it; the program runs on");
        complained = true;
    }
    errno = error;
    return record_new_libraries(this_copy.hub);
}

/* Says whether a known module holds the address, and had not been initialised before. */
static bool mark_initialised(uintptr_t address)
{
    bool is_first_time = false;
    for (Loaded *module = modules; module; module = module->next)
        if (range_holds(module->dynamic.range, address)) {
            is_first_time = !module->initialised;
            module->initialised = true;
        }
    return is_first_time;
}

/* Modules are loaded in groups, and the first to be initialised finds them all. */
static void *catch_up(void *initialising, void *)
{
    static uint64_t loads_seen;
    while (atomic_flag_test_and_set(&busy))
        SYSTEM_CALL(SYS_sched_yield);
    const uint64_t loads = modules_loads();
    bool measuring = false;
    if (loads != loads_seen || !mark_initialised((uintptr_t)initialising)) {
        measuring = take_new_modules((uintptr_t)initialising);
        mark_initialised((uintptr_t)initialising);
    }
    loads_seen = loads;
    atomic_flag_clear(&busy);
    if (measuring)
        start_recording_if_due(this_copy.hub);
    return nullptr;
}

[[gnu::weak, gnu::visibility("default")]] void module_starts() __asm__("__gmon_start__");

void module_starts()
{
    if (all_settings && modules)
        shield_run(catch_up, __builtin_return_address(0), nullptr);
}

/* A program that wrapcc linked has its settings in notes; the preloaded copy has wraprun's. */
static void start_shared(int argument_count, char **arguments, char **variables)
{
    start_copy(argument_count, arguments, variables);
    Module own;
    if (started || !this_copy.hub || !modules_find((uintptr_t)&this_copy, &own))
        return;
    started = true;
    module_each_note(&own, WRAP_NOTE_OWNER, WRAP_NOTE_SETTINGS, add_note, nullptr);
    const Invocation invocation = {argument_count, arguments, variables};
    const char *handed = settings_variable(&invocation, WRAP_SETTINGS_VARIABLE);
    if (!all_settings && handed) {
        add_variable(handed);
        this_copy.hub->permanent = true;
    }
    shield_run(catch_up, nullptr, nullptr);
}

[[gnu::weak, gnu::alias("start_shared")]] extern StartFunction WRAP_START_SHARED;
[[gnu::used, gnu::section(".init_array.00001")]] static StartFunction *hook = start_shared;
