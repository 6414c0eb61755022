/* A libFuzzer target for the readers that this project has written. The first byte picks one. */
#include "lib/basics/binary.h"
#include "lib/basics/words.h"
#include "lib/choice/recipe.h"
#include "lib/link/line.h"
#include "lib/link/script.h"
#include "lib/report/formula.h"
#include "lib/report/view.h"
#include "lib/run/kept.h"
#include "lib/run/profile.h"
#include "lib/run/profile_check.h"
#include "runtime/common/picks.h"
#include "runtime/common/rules.h"
#include "wrapgen/callees.h"
#include "wrapgen/openers.h"

#include <string.h>

static void try_filter(Span input)
{
    g_autofree char *buffer = g_malloc(rules_capacity(input.size));
    Text rules = text_in(buffer, rules_capacity(input.size));
    RulesError error;
    if (rules_compile(input, &rules, &error))
        rules_include(buffer, "_Z1fv\0f()\0", true);
    g_assert(!rules.overflowed);
}

static void try_profile(Span input)
{
    g_hash_table_unref(kept_parse(input));
    g_autofree char *why = profile_check(input);
    if (why)
        return;
    g_autoptr(Run) run = run_new("run");
    g_autoptr(Reader) reader = reader_new(run, &READ_ALL);
    for (uint32_t rank = 0; rank < 2; rank++) {
        reader_add(reader, input, rank);
        reader_end_rank(reader, rank);
    }
    run_add_up(run);
    const ViewOptions options = {.format = (Format)(input.size % 3), .limit = 2};
    view_report(run, &options);
    view_tree(run, &options);
}

static void try_object(Span input)
{
    const char *why = nullptr;
    g_autoptr(Object) object = object_load(input, &why);
    for (guint i = 1; object && i < object->sections->len; i++) {
        size_t count = 0, place = 0;
        Lead lead;
        for (const Elf64_Rela *next = object_relocations(object, i, &count); count--; next++)
            object->target->classify(next, object_code(object, i));
        while (object->target->next_address(object_code(object, i), &place, &lead))
            continue;
    }
    g_autoptr(Callees) callees = object ? callees_in_object(object) : nullptr;
    for (guint i = 1; object && i < object->symbols->len; i++)
        g_ptr_array_unref(
            callees_of(callees, &(Function){.section = object_symbol(object, i)->section,
                                            .value = object_symbol(object, i)->entry.st_value}));
    g_ptr_array_unref(binary_notes(nullptr, input, WRAP_NOTE_SETTINGS));
}

static void try_shared_library(Span input)
{
    g_free(openers_rule_out(input));
}

static void try_link_line(Span input)
{
    g_array_unref(script_words(input));
    g_autoptr(GPtrArray) words = words_new();
    words_add_split(words, input.data, " ");
    g_auto(Line) line;
    line_parse(&line, words);
}

static void try_recipe(Span input)
{
    g_autofree char *error = nullptr;
    Recipe *recipe = recipe_parse(input.data, input.size, &error);
    if (recipe)
        recipe_free(recipe);
}

static void try_formula(Span input)
{
    g_autofree char *error = nullptr;
    g_autoptr(GPtrArray) counters = words_new();
    words_add(counters, "page-faults");
    Formula *formula = formula_parse(input.data, counters, &error);
    if (formula) {
        formula_value(formula, &(Figures){.calls = 1}, true);
        formula_free(formula);
    }
}

/* The text is both what the user asks and what a library's note says. */
static void try_picks(Span input)
{
    Picks picks;
    PicksError error;
    const char *parameters = picks_find_parameters(input.data, "f\0f\0");
    for (const char *next = input.data; picks_next(&next, &picks, &error);)
        for (unsigned i = 0; parameters && i < picks.count; i++)
            picks_resolve(&picks.picks[i], parameters);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const readers[])(Span) = {try_filter,    try_profile,       try_object,
                                            try_link_line, try_recipe,        try_formula,
                                            try_picks,     try_shared_library};
    if (!size)
        return 0;
    g_autofree char *copy = memcpy(g_malloc0(size), data + 1, size - 1);
    readers[data[0] % G_N_ELEMENTS(readers)]((Span){copy, size - 1});
    return 0;
}
