#include "runtime/observers.h"

#include "runtime/message.h"
#include "runtime/modules.h"
#include "runtime/services.h"
#include "runtime/system.h"

#include <dlfcn.h>

/* Only wraprun's observers are files. Its runtime alone defines this (preload.c), since a static
 * program must not refer to dlopen. */
[[gnu::weak, gnu::visibility("default")]] void *wrapcc_open_file(const char *path, int flags);

typedef struct {
    uintptr_t real;
    WrapCode *code;
} Detour;

extern Detour detour_table[WRAP_DETOURS];
Detour detour_table[WRAP_DETOURS];

typedef struct {
    const WrapDescriptor *function;
    const char *name;
    const WrapObserver *observer;
} Search;

constexpr int MOST_OBSERVERS = 4;
static Search searches[MOST_OBSERVERS];

static void check_note(const Elf64_Nhdr *note, void *context)
{
    Search *search = context;
    const WrapObserver *observer = follow((const void *)note_contents(note).data);
    if (!search->observer && span_is(span_of(observer->name), search->name))
        search->observer = observer;
}

static bool check_module(const Module *module, void *context)
{
    module_each_note(module, WRAP_NOTE_OWNER, WRAP_NOTE_OBSERVER, check_note, context);
    return ((const Search *)context)->observer;
}

/* Each file follows the name of the library that it was built for. */
static void load_file(const WrapDescriptor *function)
{
    Span fields = note_contents(follow(&function->library));
    for (const char *library;
         wrapcc_open_file && (library = fields_next(&fields, "observer-for"));) {
        const char *file = fields_next(&fields, "observer-file");
        if (wrapcc_open_file(library, RTLD_LAZY | RTLD_NOLOAD) && wrapcc_open_file(file, RTLD_NOW))
            return;
    }
}

static void search_and_start(void *context)
{
    Search *search = context;
    modules_each(check_module, search);
    if (!search->observer) {
        load_file(search->function);
        modules_each(check_module, search);
    }
    if (search->observer && !search->observer->start(&services, search->function))
        search->observer = nullptr;
}

/* Returns the search for that name, or a free place, or nullptr. The caller holds the lock. */
static Search *place_of(const char *name)
{
    for (Search *search = searches; search < searches + MOST_OBSERVERS; search++)
        if (!search->name || span_is(span_of(search->name), name))
            return search;
    return nullptr;
}

const WrapObserver *observers_find(Hub *hub, Thread *thread, const WrapDescriptor *function)
{
    if (!(function->flags & FUNCTION_OBSERVED) || function->flags & WRAP_FUNCTION_REGION)
        return nullptr;
    Search search = {function, library_field(function, "observer"), nullptr};
    hub_lock(hub);
    const Search *known = place_of(search.name);
    const bool is_new = known && !known->name;
    hub_unlock(hub);
    if (!is_new)
        return known ? known->observer : nullptr;

    system_visit_libc(thread, search_and_start, &search);
    hub_lock(hub);
    Search *place = place_of(search.name);
    if (place && !place->name)
        *place = search;
    if (!search.observer)
        message_note(hub, "Calls are timed, but no messages or regions are recorded; for those, "
                          "link with wrapcc or run with wraprun, and set WRAP_MPICC if need be");
    hub_unlock(hub);
    return search.observer;
}

void observers_divert(const Hub *hub, const WrapObserver *observer, Call *call, bool inner)
{
    if (range_holds((Range){(uintptr_t)observer->code, (uintptr_t)observer->code_end},
                    call->site)) {
        call->ignored = true;
        return;
    }
    const WrapWatch *watch = observer->watches;
    while (watch->symbol && !span_is(span_of(watch->symbol), follow(&call->descriptor->names)))
        watch++;
    if (!watch->symbol || call->descriptor->flags & WRAP_FUNCTION_BINDING ||
        (inner && observer->makes_rows))
        return;
    size_t i = 0;
    while (i < WRAP_DETOURS && detour_table[i].real &&
           (detour_table[i].real != call->body || detour_table[i].code != watch->code))
        i++;
    if (i == WRAP_DETOURS) {
        message_note(hub,
                     "Past " WRAP_NAME_OF(WRAP_DETOURS) " pairs of function and calling module, "
                                                        "messages and regions are not recorded");
        return;
    }
    detour_table[i] = (Detour){call->body, watch->code};
    call->body = (uintptr_t)arch_detours + i * WRAP_DETOUR_SIZE;
    call->ignored |= observer->makes_rows;
}
