#include "runtime/regions.h"

#include "runtime/calls.h"
#include "runtime/clock.h"
#include "runtime/frames.h"
#include "runtime/paths.h"
#include "runtime/system.h"

/* A descriptor's offsets are short, so a label has its own copy of its library's note. */
static WrapDescriptor *make_label(Arena *arena, Span fields, Span symbol, Span display_name,
                                  uint32_t flags)
{
    const size_t room = fields.size + symbol.size + display_name.size + 4;
    struct {
        WrapDescriptor descriptor;
        Elf64_Nhdr note;
        char strings[];
    } *label = arena_take(arena, sizeof *label + room);
    if (!label)
        return nullptr;
    Text strings = text_in(label->strings, room);
    text_add_span(&strings, fields);
    text_add_span(&strings, symbol);
    text_add_whole(&strings, "");
    text_add_span(&strings, display_name);
    label->note.n_descsz = (Elf64_Word)fields.size;
    label->descriptor.flags = flags | WRAP_FUNCTION_REGION;
    point(&label->descriptor.library, &label->note);
    point(&label->descriptor.names, label->strings + fields.size);
    return &label->descriptor;
}

WrapDescriptor *regions_label(const WrapDescriptor *function, const char *text, uint32_t flags)
{
    return make_label(&(Arena){}, note_contents(follow(&function->library)), span_of(text),
                      span_of(text), flags);
}

WrapDescriptor *regions_own_label(Hub *hub, Span symbol, Span display_name, uint32_t flags)
{
    static const char fields[] = "name=program\0own=1";
    return make_label(&hub->labels, (Span){fields, sizeof fields}, symbol, display_name, flags);
}

Path *regions_path(WrapDescriptor *function, uintptr_t site)
{
    const Thread *thread = this_thread;
    Path *path = thread && thread->pulse->alive && function->id && thread->top < thread->limit &&
                         *thread->bell != WRAP_BELL_RUNG
                     ? paths_find(this_copy.hub, thread, function->id, site)
                     : nullptr;
    return path ? path : shield_run(calls_enter, function, &site);
}

void regions_open(WrapDescriptor *label, uintptr_t site)
{
    Path *path = label ? regions_path(label, site) : nullptr;
    if (!path)
        return;
    path->node->calls++;
    if (path->kind != PATH_TIMED)
        return;
    Thread *thread = this_thread;
    frames_charge(thread, clock_now(this_copy.hub));
    frames_push(thread, path, thread->top->stack, thread->last);
}

Frame *regions_find(const WrapDescriptor *label)
{
    const Thread *thread = this_thread;
    if (!thread || !thread->pulse->alive)
        return nullptr;
    const Frame *lowest = thread->borrowed ? thread->borrowed : thread->root;
    Frame *frame = thread->top;
    while (frame > lowest && frame->path->descriptor != label)
        frame--;
    return frame > lowest ? frame : nullptr;
}

void regions_close(const WrapDescriptor *label)
{
    Frame *frame = regions_find(label);
    if (!frame)
        return;
    frames_charge(this_thread, clock_now(this_copy.hub));
    frames_remove(this_copy.hub, this_thread, frame);
}
