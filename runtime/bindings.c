/* A timed binding has a frame. One that is only counted has none, and its return is not seen, so
 * there the call site must tell. That is asked once for each site. */
#include "runtime/bindings.h"

#include "runtime/modules.h"
#include "runtime/system.h"

/* It outlasts the module of its function. */
struct Binding {
    const Binding *next;
    const WrapDescriptor *function; /* only to be compared */
    uintptr_t site;                 /* of its caller */
    Range code; /* its shared library; or from its start to the end of its module */
    bool is_shared;
    char name[];
};

static bool has_name(const WrapDescriptor *function, const char *name)
{
    return span_is(span_of(name), follow(&function->names));
}

/* A binding may reach another of its name. One of another name is called back by the program. */
static bool may_serve(const WrapDescriptor *callee, const char *name)
{
    return !(callee->flags & WRAP_FUNCTION_BINDING) || has_name(callee, name);
}

static bool is_on_stack(uintptr_t site, uintptr_t slot)
{
    for (uintptr_t above = slot + sizeof site;
         above < slot + PAGE && (above % PAGE || system_can_read(above)); above += sizeof site)
        if ((*(const uintptr_t *)above & ARCH_ADDRESS_MASK) == site)
            return true;
    return false;
}

/* Nothing marks where an archive's code ends, and a return address can be left over on the stack.
 * So both are asked for, and the name too. */
static bool comes_from(const Binding *binding, const Call *call, uintptr_t slot)
{
    if (call->site == binding->site) /* a tail call */
        return has_name(call->descriptor, binding->name);
    if (!range_holds(binding->code, call->site))
        return false;
    return binding->is_shared
               ? may_serve(call->descriptor, binding->name)
               : has_name(call->descriptor, binding->name) && is_on_stack(binding->site, slot);
}

bool bindings_pass_on(const Thread *thread, const Call *call, uintptr_t slot)
{
    if (!(call->descriptor->flags & FUNCTION_OBSERVED))
        return false;
    const WrapDescriptor *caller = thread->top->path->descriptor;
    if (caller && caller->flags & WRAP_FUNCTION_BINDING)
        return may_serve(call->descriptor, follow(&caller->names));
    const Binding *binding = thread->bindings;
    while (binding && (binding->function == call->descriptor || !comes_from(binding, call, slot)))
        binding = binding->next;
    return binding;
}

void bindings_remember(Thread *thread, const Call *call)
{
    const WrapDescriptor *function = call->descriptor;
    if (!(function->flags & WRAP_FUNCTION_BINDING))
        return;
    const size_t name_size = span_of(follow(&function->names)).size + 1;
    Binding *binding = arena_take(&thread->arena, sizeof *binding + name_size);
    if (!binding)
        return;
    binding->function = function;
    binding->site = call->site;
    binding->is_shared = function->flags & FUNCTION_SHARED;
    if (binding->is_shared)
        binding->code = ((const SharedDescriptor *)(const void *)function)->home;
    else if (call->home)
        binding->code = (Range){(uintptr_t)follow(&function->body), module_range(call->home).high};
    Text name = text_in(binding->name, name_size);
    text_add(&name, follow(&function->names));
    binding->next = thread->bindings;
    thread->bindings = binding;
}
