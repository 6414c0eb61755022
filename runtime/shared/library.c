#include "runtime/shared/library.h"

#include "runtime/common/aliases.h"
#include "runtime/common/fields.h"
#include "runtime/common/rules.h"
#include "runtime/system.h"

constexpr int ROOM_FOR_UNSEEN = 8192;
constexpr int LONG_SETTINGS = 16384;

static bool is_named(Span short_name, Span settings)
{
    char buffer[NAME_MAX + 1];
    Text name = text_in(buffer, sizeof buffer);
    text_add_span(&name, short_name);
    for (const char *glob; name.size && (glob = fields_next(&settings, "shared"));)
        if (rules_match(glob, buffer))
            return true;
    return false;
}

bool library_is_wanted(const Dynamic *dynamic, Span settings)
{
    const Span file = library_short_name(dynamic->module.name),
               own = library_short_name(dynamic->soname);
    return dynamic->symbols && *dynamic->module.name && !span_is(own, "c") &&
           (is_named(file, settings) || (!span_equal(own, file) && is_named(own, settings)));
}

static const char *gather_rules(Span settings, const char *key, bool *by_display_name)
{
    char *buffer = space_anywhere(settings.size + 2);
    if (!buffer)
        return nullptr;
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
        return nullptr;
    Text fields = text_in((char *)(note + 1), settings.size + 1);
    for (const char *field = settings.data; field < settings.data + settings.size;
         field += span_of(field).size + 1)
        if ((!string_after(field, "rule=") || settings.size < LONG_SETTINGS) &&
            !string_after(field, "inner=") && !string_after(field, "watch=") &&
            !string_after(field, "no_openers="))
            text_add_whole(&fields, field);
    note->n_descsz = (Elf64_Word)fields.size;
    return note;
}

static const Elf64_Sym *symbol_of(const Library *library, const Listing *listing)
{
    return &library->dynamic->symbols[listing->symbol];
}

static Listing *first_place(const Library *library, uintptr_t value)
{
    return &library->listings[(value * 0x9e3779b97f4a7c15U >> 32) * library->places >> 32];
}

static Listing *next_place(const Library *library, const Listing *listing)
{
    const size_t next = (size_t)(listing - library->listings) + 1;
    return &library->listings[next < library->places ? next : 0];
}

/* From that place on: the first listing of this value, or nullptr. */
static const Listing *search(const Library *library, const Listing *listing, uintptr_t value)
{
    for (; listing->symbol; listing = next_place(library, listing))
        if (listing->value == (uint32_t)value &&
            (library->dynamic->range.high - library->dynamic->range.low <= UINT32_MAX ||
             symbol_of(library, listing)->st_value == value))
            return listing;
    return nullptr;
}

static const Listing *listing_of(const Library *library, uintptr_t value)
{
    return search(library, first_place(library, value), value);
}

void library_expect(const Library *library, uintptr_t address)
{
    __builtin_prefetch(first_place(library, address - library->dynamic->module.bias));
}

static const Listing *next_alias(const Library *library, const Listing *listing)
{
    return listing->may_have_alias ? search(library, next_place(library, listing),
                                            symbol_of(library, listing)->st_value)
                                   : nullptr;
}

static bool index_functions(Library *library, size_t count)
{
    library->places = count + count / 2 + 1;
    library->listings = space_at_once(library->places * sizeof(Listing));
    library->functions = space_at_once(count * sizeof(Function *));
    if (!library->listings || !library->functions)
        return false;
    for (uint32_t i = 1; i < count; i++) {
        const Elf64_Sym *symbol = &library->dynamic->symbols[i];
        const unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC))
            continue;
        library->has_ifuncs |= type == STT_GNU_IFUNC;
        Listing *place = first_place(library, symbol->st_value);
        for (; place->symbol; place = next_place(library, place))
            place->may_have_alias |= place->value == (uint32_t)symbol->st_value;
        *place = (Listing){(uint32_t)symbol->st_value, i & INT32_MAX, false};
    }
    return true;
}

static Function *function_of(const Library *library, const Listing *listing)
{
    Function **place = listing ? &library->functions[listing->symbol] : nullptr;
    if (place && !*place && (*place = space_anywhere(sizeof **place)))
        (*place)->symbol = symbol_of(library, listing);
    return place ? *place : nullptr;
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
            *end ? nullptr : dynamic_find(library->dynamic, name, dynamic_hash(name));
        Function *function =
            symbol ? function_of(library, listing_of(library, symbol->st_value)) : nullptr;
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
        return nullptr;
    library->dynamic = dynamic;
    library->space = space_near(dynamic);
    openers_prepare(&library->openers, dynamic, settings);
    library->rules = gather_rules(settings, "rule", &filtering);
    library->watch_rules = gather_rules(settings, "watch", &filtering);
    library->bindings = fields_get(settings, "bindings");
    library->demangle = filtering ? demangle : nullptr;
    library->note = make_note(library->space, settings);
    library->inner_sites = space_data(library->space, INNER_SITES * sizeof(uintptr_t));
    if (library->inner_sites)
        library->inner_sites[0] = 1; /* a coroutine may start with 0 as its return address */
    return library->rules && library->watch_rules && library->note &&
                   index_functions(library, dynamic->symbol_count) &&
                   mark_seen_inside(library, settings)
               ? library
               : nullptr;
}

static const char *name_of(const Library *library, const Listing *alias)
{
    return library->dynamic->strings + symbol_of(library, alias)->st_name;
}

static bool is_seen_inside(const Library *library, const Listing *listing)
{
    for (const char *glob = library->inner_globs; *glob; glob += span_of(glob).size + 1)
        for (const Listing *alias = listing; alias; alias = next_alias(library, alias))
            if (rules_match(glob, name_of(library, alias)))
                return true;
    return false;
}

bool library_ignores_own_calls(const Library *library, uintptr_t address)
{
    const Listing *listing = listing_of(library, address - library->dynamic->module.bias);
    const Function *function = listing ? library->functions[listing->symbol] : nullptr;
    return listing && !(function && (function->bypass || function->seen_inside)) &&
           !is_seen_inside(library, listing);
}

static void add_names(const Library *library, Text *names, const Listing *alias)
{
    const char *symbol = name_of(library, alias);
    char *display = library->demangle && string_after(symbol, "_Z")
                        ? library->demangle(symbol, nullptr, nullptr, nullptr)
                        : nullptr;
    text_add_whole(names, symbol);
    text_add_whole(names, display ? display : symbol);
    if (display)
        system_free(display);
}

static void judge(Library *library, const Listing *listing, Function *function)
{
    static char buffer[1 << 16];
    const Listing *best = listing;
    Calling calling = CALLING_ORDINARY;
    for (const Listing *alias = listing; alias; alias = next_alias(library, alias)) {
        if (alias != best && alias_compare(name_of(library, alias), name_of(library, best)) < 0)
            best = alias;
        const Calling own = alias_calling(name_of(library, alias));
        calling = own > calling ? own : calling;
    }
    Text names = text_in(buffer, sizeof buffer);
    bool is_binding = false;
    for (const Listing *alias = listing; alias && !is_binding; alias = next_alias(library, alias))
        is_binding = alias_add_c_name(&names, library->bindings, name_of(library, alias));
    add_names(library, &names, best);
    for (const Listing *alias = listing; alias; alias = next_alias(library, alias))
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
    if (openers_include(&library->openers, function->symbol))
        calling = CALLING_BY_RETURN_ADDRESS;
    function->names = kept;
    function->included = true;
    function->flags =
        (uint8_t)((calling == CALLING_BY_RETURN_ADDRESS ? WRAP_FUNCTION_COUNT_ONLY : 0) |
                  (counted ? 0 : WRAP_FUNCTION_UNCOUNTED) |
                  (is_binding ? WRAP_FUNCTION_BINDING : 0));
    function->seen_inside |= is_seen_inside(library, listing);
}

Function *library_function_at(Library *library, uintptr_t address)
{
    const Listing *listing = listing_of(library, address - library->dynamic->module.bias);
    Function *function = function_of(library, listing);
    if (function && !function->names)
        judge(library, listing, function);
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
