#include "runtime/names.h"

#include "runtime/message.h"
#include "runtime/regions.h"
#include "runtime/session.h"
#include "runtime/system.h"

constexpr int SLOTS = 2 * WRAP_MAX_NAMES;
constexpr int GUESSES = 512;

typedef struct {
    _Atomic uintptr_t address;
    const char *_Atomic name;
} NamedObject;

/* Two hash tables with linear probing, from which nothing is taken out. */
struct Names {
    uint32_t label_count, object_count;
    WrapDescriptor *_Atomic guesses[GUESSES]; /* by the address of the text that last led there */
    WrapDescriptor *_Atomic labels[SLOTS];
    NamedObject objects[SLOTS];
};

static size_t first_slot(uint64_t key)
{
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % SLOTS;
}

/* Reads no further than the name goes. */
static bool has_name(const WrapDescriptor *label, Span name)
{
    const char *text = follow(&label->names);
    size_t i = 0;
    while (text[i] && i < name.size && text[i] == name.data[i])
        i++;
    return !text[i] && (i == name.size || !name.data[i]);
}

static WrapDescriptor *_Atomic *label_slot(Names *names, Span name)
{
    uint64_t key = 0;
    for (size_t i = 0; i < name.size; i++)
        key = 31 * key + (unsigned char)name.data[i];
    size_t slot = first_slot(key);
    for (const WrapDescriptor *label; (label = names->labels[slot]) && !has_name(label, name);)
        slot = (slot + 1) % SLOTS;
    return &names->labels[slot];
}

static NamedObject *object_slot(Names *names, uintptr_t object)
{
    size_t slot = first_slot(object);
    for (uintptr_t held; (held = names->objects[slot].address) && held != object;)
        slot = (slot + 1) % SLOTS;
    return &names->objects[slot];
}

/* The caller holds the lock. */
static bool take_room(Hub *hub, uint32_t *count)
{
    if (*count == WRAP_MAX_NAMES && session_open(hub))
        message_note(hub, "Past " WRAP_NAME_OF(
                              WRAP_MAX_NAMES) " names or named objects, new regions are not "
                                              "recorded, and objects go by their addresses");
    return (*count)++ < WRAP_MAX_NAMES;
}

static void *add_label(void *context, void *wanted)
{
    Hub *hub = context;
    const Span *name = wanted;
    hub_lock(hub);
    if (!hub->names)
        hub->names = system_map(sizeof *hub->names);
    WrapDescriptor *_Atomic *slot = hub->names ? label_slot(hub->names, *name) : nullptr;
    if (slot && !*slot && take_room(hub, &hub->names->label_count))
        *slot = regions_own_label(hub, *name, *name, 0);
    hub_unlock(hub);
    return slot ? *slot : nullptr;
}

static WrapDescriptor *search(Hub *hub, Span given)
{
    Span name = {given.data, 0};
    while (name.size < given.size && name.data[name.size])
        name.size++;
    if (!name.size)
        return nullptr;
    Names *names = hub->names;
    WrapDescriptor *label = names ? *label_slot(names, name) : nullptr;
    return label || (names && names->label_count > WRAP_MAX_NAMES)
               ? label
               : shield_run(add_label, hub, &name);
}

WrapDescriptor *names_label(Hub *hub, Span name)
{
    name.size = !name.data ? 0 : name.size < WRAP_LONGEST_NAME ? name.size : WRAP_LONGEST_NAME;
    const size_t place = first_slot((uintptr_t)name.data) % GUESSES;
    WrapDescriptor *label = hub->names ? hub->names->guesses[place] : nullptr;
    if (label && has_name(label, name))
        return label;
    label = search(hub, name);
    if (label)
        atomic_store_explicit(&hub->names->guesses[place], label, memory_order_release);
    return label;
}

static void set_name(NamedObject *slot, const WrapDescriptor *label)
{
    atomic_store_explicit(&slot->name, label ? follow(&label->names) : nullptr,
                          memory_order_release);
}

static void *add_object(void *object, void *label)
{
    Hub *hub = this_copy.hub;
    hub_lock(hub);
    NamedObject *slot = object_slot(hub->names, (uintptr_t)object);
    if (slot->address || take_room(hub, &hub->names->object_count)) {
        set_name(slot, label);
        slot->address = (uintptr_t)object;
    }
    hub_unlock(hub);
    return nullptr;
}

void names_set_object(Hub *hub, uintptr_t object, Span name)
{
    WrapDescriptor *label = names_label(hub, name);
    NamedObject *slot = object && hub->names ? object_slot(hub->names, object) : nullptr;
    if (slot && slot->address == object)
        set_name(slot, label);
    else if (slot && label && hub->names->object_count <= WRAP_MAX_NAMES)
        shield_run(add_object, (void *)object, label);
}

const char *names_of_object(const Hub *hub, uintptr_t object)
{
    Names *names = hub->names;
    const NamedObject *slot = names && object ? object_slot(names, object) : nullptr;
    return slot && slot->address == object ? slot->name : nullptr;
}
