#include "runtime/modules.h"

#include "runtime/common/fields.h"
#include "runtime/system.h"

#include <link.h>

typedef struct {
    ModuleVisitor *visit;
    void *context;
} Walk;

static int step(struct dl_phdr_info *info, size_t, void *context)
{
    const Walk *walk = context;
    const Module module = {info->dlpi_addr, info->dlpi_name, info->dlpi_phdr, info->dlpi_phnum};
    return walk->visit(&module, walk->context);
}

void modules_each(ModuleVisitor *visit, void *context)
{
    Walk walk = {visit, context};
    dl_iterate_phdr(step, &walk);
}

static int take_loads(struct dl_phdr_info *info, size_t, void *loads)
{
    *(uint64_t *)loads = info->dlpi_adds;
    return true;
}

uint64_t modules_loads()
{
    uint64_t loads = 0;
    dl_iterate_phdr(take_loads, &loads);
    return loads;
}

typedef struct {
    uintptr_t address;
    Module *module;
    bool found;
} Search;

static bool check_module(const Module *module, void *context)
{
    Search *search = context;
    search->found = range_holds(module_range(module), search->address);
    if (search->found)
        *search->module = *module;
    return search->found;
}

static void search_all(void *search)
{
    modules_each(check_module, search);
}

bool modules_find(uintptr_t address, Module *module)
{
    Search search = {address, module, false};
    search_all(&search);
    return search.found;
}

bool modules_find_for(Thread *thread, uintptr_t address, Module *module)
{
    Search search = {address, module, false};
    if (!check_module(&this_copy.hub->program, &search))
        system_visit_libc(thread, search_all, &search);
    return search.found;
}

Range module_range(const Module *module)
{
    Range range = {UINTPTR_MAX, 0};
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        const uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start < range.low)
            range.low = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > range.high)
            range.high = start + segment->p_memsz;
    }
    return range;
}

void module_each_note(const Module *module, const char *owner, uint32_t type, NoteVisitor *visit,
                      void *context)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type != PT_NOTE)
            continue;
        Span notes = {(const char *)(module->bias + segment->p_vaddr), segment->p_memsz};
        for (const Elf64_Nhdr *note; (note = note_next(&notes, owner, type));)
            visit(note, context);
    }
}

static void add_build_id(const Elf64_Nhdr *note, void *text)
{
    build_id_add(text, note_contents(note));
}

void module_add_build_id(const Module *module, Text *text)
{
    module_each_note(module, "GNU", NT_GNU_BUILD_ID, add_build_id, text);
}
