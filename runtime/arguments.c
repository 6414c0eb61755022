#include "runtime/arguments.h"

#include "runtime/paths.h"
#include "runtime/store.h"
#include "runtime/system.h"
#include "runtime/values.h"

constexpr int SLOTS = 2 * WRAP_MAX_VARIANTS;

struct Split {
    Path *rest;
    uint32_t count;
    Picks picks;
    Path *variants[SLOTS]; /* by the hash of their values, with linear probing */
};

/* `values` is nullptr for the calls past the limit. */
static bool record(const Hub *hub, const Path *path, const Picks *picks, const Values *values)
{
    WrapReference reference;
    WrapArguments *record =
        store_add(hub, WRAP_RECORD_ARGUMENTS, sizeof *record + picks->count * sizeof(WrapValue),
                  sizeof(WrapRecord), &reference);
    if (!record)
        return false;
    record->node = path->reference;
    record->count = picks->count;
    record->record.flags = values ? 0 : WRAP_ARGUMENTS_OTHER;
    values_describe(picks, values, (WrapValue *)(record + 1));
    store_commit(&hub->session->store);
    return true;
}

Path *arguments_make_gate(const Hub *hub, Thread *thread, Path *rest, const Picks *picks)
{
    Path *gate = arena_take(&thread->arena, sizeof *gate);
    Split *split = arena_take(&thread->arena, sizeof *split);
    if (!gate || !split || !record(hub, rest, picks, nullptr))
        return nullptr;
    split->rest = rest;
    split->picks = *picks;
    *gate = *rest;
    gate->kind = PATH_SPLIT;
    gate->stub = 0;
    gate->split = split;
    return gate;
}

/* The variant's slot, or the free one for it. */
static Path **slot_of(Split *split, const Values *values)
{
    size_t slot = values_hash(values) % SLOTS;
    while (split->variants[slot] && !values_equal(split->variants[slot]->values, values))
        slot = (slot + 1) % SLOTS;
    return &split->variants[slot];
}

/* Half of a thread's paths stay free for calls that would otherwise be folded. */
static Path *find(Split *split, const Values *values)
{
    Path *variant = *slot_of(split, values);
    const bool is_full =
        split->count == WRAP_MAX_VARIANTS || this_thread->path_count > WRAP_MAX_PATHS / 2;
    return variant ? variant : is_full ? split->rest : nullptr;
}

static void *add(void *context, void *wanted)
{
    Split *split = context;
    const Values *values = wanted;
    Hub *hub = this_copy.hub;
    Thread *thread = this_thread;
    Path *variant = find(split, values);
    if (variant || !thread->pulse->alive)
        return variant ? variant : split->rest;
    hub_lock(hub);
    Values *kept = arena_take(&thread->arena, values_size(values));
    variant = kept ? paths_add_variant(hub, thread, split->rest) : nullptr;
    if (variant && record(hub, variant, &split->picks, values)) {
        variant->values = values_copy(kept, values);
        *slot_of(split, values) = variant;
        split->count++;
    } else {
        variant = split->rest;
    }
    hub_unlock(hub);
    return variant;
}

Path *arguments_find(const Path *gate, const ArchArguments *arguments)
{
    Values values;
    values_read(&gate->split->picks, arguments, &values);
    return find(gate->split, &values);
}

void *arguments_add(void *gate, void *arguments)
{
    Split *split = ((Path *)gate)->split;
    Values values;
    values_read(&split->picks, arguments, &values);
    return add(split, &values);
}

Path *arguments_find_like(const Path *gate, const Path *model)
{
    Path *variant = model->values ? find(gate->split, model->values) : gate->split->rest;
    return variant ? variant : shield_run(add, gate->split, (void *)(uintptr_t)model->values);
}
