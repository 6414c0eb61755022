#include "runtime/shared/divert.h"

#include "runtime/shared/code.h"
#include "runtime/shared/patch.h"

typedef struct {
    SharedDescriptor shared;
    uintptr_t target; /* for a slot: what the slot would hold */
} Stub;

/* Returns where the function's own part of the code starts. */
static uint8_t *fill_stub(Stub *stub, uint8_t *code, const Library *library,
                          const Function *function)
{
    WrapDescriptor *descriptor = &stub->shared.descriptor;
    uint8_t *body = code_write_entry(code, &stub->shared, space_trampoline(library->space));
    stub->shared.home = library->dynamic->range;
    descriptor->flags = function->flags | (uint32_t)FUNCTION_SHARED |
                        (function->seen_inside ? 0U : FUNCTION_IGNORES_HOME);
    point(&descriptor->body, body);
    point(&descriptor->names, function->names);
    point(&descriptor->library, library->note);
    return body;
}

/* A lazy slot is not yet bound. Its relocation is pointed at the stub's own word, so that the
 * loader binds that instead, at the first call and by its own rules. */
void divert_slot(const Dynamic *caller, const Elf64_Rela *relocation, Library *library,
                 Function *function, bool counted)
{
    const uintptr_t slot = caller->module.bias + relocation->r_offset;
    const uintptr_t offset = (uintptr_t)&relocation->r_offset;
    Stub *stub = space_data(library->space, sizeof *stub);
    uint8_t *code = space_code(library->space, CODE_SLOT_STUB_SIZE);
    if (!stub || !code || !patch_prepare(caller, slot) ||
        (!caller->binds_now && !patch_prepare(caller, offset))) {
        library_report_unseen(library, function);
        return;
    }
    stub->target = *(const uintptr_t *)slot;
    code_write_jump_through(fill_stub(stub, code, library, function), &stub->target, slot);
    stub->shared.descriptor.flags |= counted ? 0 : WRAP_FUNCTION_UNCOUNTED;
    function->route = ROUTE_SLOTS;
    if (!caller->binds_now)
        patch_plan(offset, (uintptr_t)&stub->target - caller->module.bias, sizeof(uintptr_t));
    patch_plan(slot, (uintptr_t)code, sizeof(uintptr_t));
}

static bool try_entry(Library *library, Function *function, uintptr_t entry)
{
    constexpr int SIZE_IF_UNKNOWN = 1024;
    Range segment = {0, 0};
    dynamic_protection(library->dynamic, entry, &segment);
    const bool sized =
        ELF64_ST_TYPE(function->symbol->st_info) == STT_FUNC && function->symbol->st_size;
    const uintptr_t end = entry + (sized ? function->symbol->st_size : SIZE_IF_UNKNOWN);
    if (entry + CODE_LOOK_AHEAD > segment.high)
        return false;
    segment.high -= CODE_LOOK_AHEAD;
    const Range body = {entry, end < segment.high ? end : segment.high};

    Stub *stub = space_data(library->space, sizeof *stub);
    uint8_t *code = space_code(library->space, CODE_ENTRY_STUB_SIZE);
    if (!stub || !code)
        return false;
    stub->shared.inner_sites = function->seen_inside ? nullptr : library->inner_sites;
    uint8_t *moved = fill_stub(stub, code, library, function);
    CodeJump jump;
    if (!code_move_start(body, segment, moved, code, &jump) ||
        !patch_prepare(library->dynamic, jump.place) ||
        !patch_plan(jump.place, jump.bytes, jump.size))
        return false;
    function->route = ROUTE_ENTRY;
    function->bypass = (uintptr_t)moved;
    return true;
}

void divert_entry(Library *library, Function *function, uintptr_t entry, bool quiet)
{
    if (!function || !function->included || function->route == ROUTE_ENTRY || function->reported)
        return;
    if (!quiet || function->route == ROUTE_SLOTS || !try_entry(library, function, entry))
        library_report_unseen(library, function);
}
