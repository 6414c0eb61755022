#include "runtime/source/functions.h"

#include "runtime/common/rules.h"
#include "runtime/message.h"
#include "runtime/modules.h"
#include "runtime/regions.h"
#include "runtime/source/symbols.h"
#include "runtime/system.h"
#include "runtime/threads.h"

[[gnu::weak, gnu::visibility("default")]] char *
demangle(const char *symbol, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

typedef struct {
    uintptr_t address;
    WrapDescriptor *_Atomic label;
} Slot;

/* Open addressing. Neighbours in the code are neighbours here, so few pages are touched. */
constexpr int SLOTS = 2 * WRAP_MAX_OWN_FUNCTIONS;
static Slot slots[SLOTS];
static uint32_t count;

static Slot *slot_of(uintptr_t address)
{
    size_t place = address / 32 % SLOTS;
    while (slots[place].label && slots[place].address != address)
        place = (place + 1) % SLOTS;
    return &slots[place];
}

WrapDescriptor *functions_find(uintptr_t address)
{
    const Slot *slot = slot_of(address);
    WrapDescriptor *label = slot->label;
    return label && slot->address == address ? label : nullptr;
}

typedef struct {
    uintptr_t address;
    const char *symbol; /* nullptr if the function has none */
    const Module *module;
    const char *rules; /* of the link */
    WrapDescriptor *label;
} Newcomer;

static void take_rules(const Elf64_Nhdr *note, void *newcomer)
{
    ((Newcomer *)newcomer)->rules = note_contents(note).data;
}

/* Compilers add `.lto_priv.0` and the like to a function's name. But LLVM also names the body of an
 * OpenMP region so, and that is no call of the function. */
static Span without_suffix(const char *symbol)
{
    Span name = span_of(symbol);
    if (symbol[0] != '.' && !string_after_first(symbol, ".omp_"))
        for (size_t i = 1; i < name.size; i++)
            name.size = symbol[i] == '.' ? i : name.size;
    return name;
}

static WrapDescriptor *make_label(Hub *hub, const Newcomer *newcomer, const char *display_name)
{
    static char buffer[NAME_MAX + 32];
    Span symbol = without_suffix(newcomer->symbol ? newcomer->symbol : "");
    if (!symbol.size) {
        Text place = text_in(buffer, sizeof buffer);
        text_add(&place,
                 *newcomer->module->name ? string_basename(newcomer->module->name) : "program");
        text_add(&place, "+0x");
        text_add_number(&place, newcomer->address - newcomer->module->bias, 16, 1);
        symbol = span_of(buffer);
    }
    return regions_own_label(hub, symbol, display_name ? span_of(display_name) : symbol,
                             WRAP_FUNCTION_SOURCE);
}

/* Only filters need a display name, and making one calls malloc. */
static void judge(void *context)
{
    Newcomer *newcomer = context;
    Hub *hub = this_copy.hub;
    Module own;
    if (modules_find((uintptr_t)&this_copy, &own))
        module_each_note(&own, WRAP_NOTE_OWNER, WRAP_NOTE_SOURCE_RULES, take_rules, newcomer);
    const bool filtering = *newcomer->rules || hub->rules || hub->control;
    char *display_name =
        filtering && demangle && newcomer->symbol && string_after(newcomer->symbol, "_Z")
            ? demangle(newcomer->symbol, nullptr, nullptr, nullptr)
            : nullptr;
    hub_lock(hub);
    newcomer->label = make_label(hub, newcomer, display_name);
    hub_unlock(hub);
    if (display_name)
        system_free(display_name);
    if (newcomer->label && !rules_include(newcomer->rules, follow(&newcomer->label->names), true))
        newcomer->label->flags |= WRAP_FUNCTION_UNCOUNTED;
}

static void *add(void *address, void *)
{
    Hub *hub = this_copy.hub;
    Thread *thread = threads_current(hub);
    Module module;
    Newcomer newcomer = {.address = (uintptr_t)address, .module = &module, .rules = ""};
    if (!thread || thread->in_libc || !modules_find_for(thread, newcomer.address, &module))
        return nullptr;
    hub_lock(hub);
    newcomer.symbol = symbols_name_at(hub, &module, newcomer.address);
    hub_unlock(hub);
    system_visit_libc(thread, judge, &newcomer);

    hub_lock(hub);
    Slot *slot = slot_of(newcomer.address);
    if (!slot->label && newcomer.label && count < WRAP_MAX_OWN_FUNCTIONS) {
        slot->address = newcomer.address;
        slot->label = newcomer.label;
        if (++count == WRAP_MAX_OWN_FUNCTIONS)
            message_note(hub, "Past " WRAP_NAME_OF(
                                  WRAP_MAX_OWN_FUNCTIONS) " of the program's own functions, new "
                                                          "ones are not recorded");
    }
    hub_unlock(hub);
    return slot->label;
}

WrapDescriptor *functions_meet(uintptr_t address)
{
    WrapDescriptor *label = functions_find(address);
    return label || count == WRAP_MAX_OWN_FUNCTIONS ? label
                                                    : shield_run(add, (void *)address, nullptr);
}
