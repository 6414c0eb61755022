#include "runtime/shared/library.h"

#include "runtime/common/aliases.h"
#include "runtime/common/fields.h"
#include "runtime/common/rules.h"
#include "runtime/system.h"

#include <fnmatch.h>

enum { ROOM_FOR_UNSEEN = 8192, LONG_SETTINGS = 16384 };

static bool has_short_name(const char *path, const char *glob)
{
    char buffer[NAME_MAX + 1];
    Text name = text_in(buffer, sizeof buffer);
    text_add_span(&name, library_short_name(path));
    return name.size && fnmatch(glob, buffer, 0) == 0;
}

bool library_is_wanted(const Dynamic *dynamic, Span settings)
{
    if (!dynamic->symbols || !*dynamic->module.name || has_short_name(dynamic->soname, "c"))
        return false;
    for (const char *glob; (glob = fields_next(&settings, "shared"));)
        if (has_short_name(dynamic->module.name, glob) || has_short_name(dynamic->soname, glob))
            return true;
    return false;
}

static const char *gather_rules(Span settings, const char *key, bool *by_display_name)
{
    char *buffer = space_anywhere(settings.size + 2);
    if (!buffer)
        return NULL;
    Text rules = text_in(buffer, settings.size + 2);
    for (const char *rule; (rule = fields_next(&settings, key));) {
        text_add_whole(&rules, rule);
        *by_display_name |= *rule == RULE_INCLUDE || *rule == RULE_EXCLUDE;
    }
    return buffer;
}

/* The note goes into each profile. Of the rules it keeps those that say what is counted, for
 * wrapprof coverage, unless they are long. */
static Elf64_Nhdr *make_note(Space *space, Span settings)
{
    Elf64_Nhdr *note = space_data(space, sizeof *note + settings.size + ROOM_FOR_UNSEEN);
    if (!note)
        return NULL;
    Text fields = text_in((char *)(note + 1), settings.size + 1);
    for (const char *field = settings.data; field < settings.data + settings.size;
         field += span_of(field).size + 1)
        if ((!string_after(field, "rule=") || settings.size < LONG_SETTINGS) &&
            !string_after(field, "inner=") && !string_after(field, "watch="))
            text_add_whole(&fields, field);
    note->n_descsz = (Elf64_Word)fields.size;
    return note;
}

static Function **place_of(const Library *library, uintptr_t value)
{
    size_t index = value * 0x9e3779b97f4a7c15U >> 32;
    while (library->by_address[index & library->mask] &&
           library->by_address[index & library->mask]->value != value)
        index++;
    return &library->by_address[index & library->mask];
}

static bool index_functions(Library *library, size_t count)
{
    for (library->mask = 1; library->mask < count + count / 4;)
        library->mask = 2 * library->mask + 1;
    library->by_address = space_anywhere((library->mask + 1) * sizeof(Function *));
    Function *next = space_anywhere(count * sizeof *next);
    if (!library->by_address || !next)
        return false;
    for (const Elf64_Sym *symbol = library->dynamic->symbols;
         symbol < library->dynamic->symbols + count; symbol++) {
        const unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC))
            continue;
        Function **place = place_of(library, symbol->st_value);
        next->value = symbol->st_value;
        next->symbol = symbol;
        next->alias = *place;
        *place = next++;
    }
    return true;
}

/* A recipe names many functions outright, and looking those up beats trying each on all. */
static bool mark_seen_inside(Library *library, Span settings)
{
    char *buffer = space_anywhere(settings.size + 2);
    if (!buffer)
        return false;
    Text globs = text_in(buffer, settings.size + 2);
    for (const char *rule; (rule = fields_next(&settings, "inner"));) {
        const char *name = rule + 1, *end = name;
        while (*end && !rules_is_wild(*end))
            end++;
        const Elf64_Sym *symbol =
            *end ? NULL : dynamic_find(library->dynamic, name, dynamic_hash(name));
        Function *function = symbol ? *place_of(library, symbol->st_value) : NULL;
        if (function)
            function->seen_inside = true;
        if (*end)
            text_add_whole(&globs, name);
        library->sees_inside = true;
    }
    library->inner_globs = buffer;
    return true;
}

Library *library_open(const Dynamic *dynamic, Span settings, Demangler *demangle, bool filtering)
{
    Library *library = space_anywhere(sizeof *library);
    if (!library)
        return NULL;
    library->dynamic = dynamic;
    const size_t symbol_count = dynamic_symbol_count(dynamic);
    library->space = space_near(dynamic, symbol_count);
    library->rules = gather_rules(settings, "rule", &filtering);
    library->watch_rules = gather_rules(settings, "watch", &filtering);
    library->bindings = fields_get(settings, "bindings");
    library->demangle = filtering ? demangle : NULL;
    library->note = make_note(library->space, settings);
    return library->rules && library->watch_rules && library->note &&
                   index_functions(library, symbol_count) && mark_seen_inside(library, settings)
               ? library
               : NULL;
}

static const char *name_of(const Library *library, const Function *alias)
{
    return library->dynamic->strings + alias->symbol->st_name;
}

static bool is_seen_inside(const Library *library, const Function *function)
{
    for (const char *glob = library->inner_globs; *glob; glob += span_of(glob).size + 1)
        for (const Function *alias = function; alias; alias = alias->alias)
            if (rules_match(glob, name_of(library, alias)))
                return true;
    return function->seen_inside;
}

bool library_ignores_own_calls(const Library *library, uintptr_t address)
{
    const Function *function = *place_of(library, address - library->dynamic->module.bias);
    return function && !function->bypass && !is_seen_inside(library, function);
}

static void add_names(const Library *library, Text *names, const Function *alias)
{
    const char *symbol = name_of(library, alias);
    char *display = library->demangle && string_after(symbol, "_Z")
                        ? library->demangle(symbol, NULL, NULL, NULL)
                        : NULL;
    text_add_whole(names, symbol);
    text_add_whole(names, display ? display : symbol);
    if (display)
        system_free(display);
}

static void judge(const Library *library, Function *function)
{
    static char buffer[1 << 16];
    const Function *best = function;
    Calling calling = CALLING_ORDINARY;
    for (const Function *alias = function; alias; alias = alias->alias) {
        best = alias_compare(name_of(library, alias), name_of(library, best)) < 0 ? alias : best;
        const Calling own = alias_calling(name_of(library, alias));
        calling = own > calling ? own : calling;
    }
    Text names = text_in(buffer, sizeof buffer);
    bool is_binding = false;
    for (const Function *alias = function; alias && !is_binding; alias = alias->alias)
        is_binding = alias_add_c_name(&names, library->bindings, name_of(library, alias));
    add_names(library, &names, best);
    for (const Function *alias = function; alias; alias = alias->alias)
        if (alias != best)
            add_names(library, &names, alias);

    function->names = "";
    const bool counted = rules_include(library->rules, buffer, true);
    if (names.overflowed || calling == CALLING_SPECIAL ||
        !(counted || rules_include(library->watch_rules, buffer, false)))
        return;
    char *kept = space_data(library->space, names.size + 1);
    if (!kept)
        return;
    Text copy = text_in(kept, names.size + 1);
    text_add_span(&copy, (Span){buffer, names.size});
    function->names = kept;
    function->included = true;
    function->flags =
        (uint8_t)((calling == CALLING_BY_RETURN_ADDRESS ? WRAP_FUNCTION_COUNT_ONLY : 0) |
                  (counted ? 0 : WRAP_FUNCTION_UNCOUNTED) |
                  (is_binding ? WRAP_FUNCTION_BINDING : 0));
    function->seen_inside = is_seen_inside(library, function);
}

Function *library_function_at(Library *library, uintptr_t address)
{
    Function *function = *place_of(library, address - library->dynamic->module.bias);
    if (function && !function->names)
        judge(library, function);
    return function;
}

void library_report_unseen(Library *library, Function *function)
{
    const size_t size = sizeof "unseen=" + span_of(function->names).size;
    if (function->reported || library->unseen_size + size >= ROOM_FOR_UNSEEN)
        return;
    function->reported = true;
    library->unseen_size += size;
    Text fields = text_in((char *)(library->note + 1) + library->note->n_descsz, size + 1);
    text_add(&fields, "unseen=");
    text_add_whole(&fields, function->names);
    __atomic_fetch_add(&library->note->n_descsz, (Elf64_Word)size, __ATOMIC_RELEASE);
}
