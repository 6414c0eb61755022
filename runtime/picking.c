#include "runtime/picking.h"

#include "runtime/message.h"
#include "runtime/modules.h"
#include "runtime/system.h"

typedef struct {
    const char *text;
    const WrapDescriptor *function;
    Picks *picks;
    const char *parameters; /* nullptr if they are not known, or not needed */
} Question;

static void check_note(const Elf64_Nhdr *note, void *context)
{
    Question *question = context;
    const char *name = fields_get(note_contents(note), "name");
    if (!question->parameters && name &&
        span_is(span_of(name), library_field(question->function, "name")))
        question->parameters = picks_find_parameters(fields_get(note_contents(note), "parameters"),
                                                     follow(&question->function->names));
}

static bool check_module(const Module *module, void *question)
{
    module_each_note(module, WRAP_NOTE_OWNER, WRAP_NOTE_PARAMETERS, check_note, question);
    return ((const Question *)question)->parameters;
}

/* The last entry that matches decides, and the recipe's come first. */
static void search(void *context)
{
    Question *question = context;
    const char *texts[] = {nullptr, question->text};
    Picks picks;
    PicksError error;
    for (const char *next = question->text; picks_next(&next, &picks, &error);)
        if (!picks.count)
            texts[0] = library_field(question->function, "arguments");
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        for (const char *start = texts[i]; texts[i] && picks_next(&texts[i], &picks, &error);
             start = texts[i])
            if (picks.count && picks_match(&picks, follow(&question->function->names)))
                picks_next(&start, question->picks, &error);
    if (!picks_have_names(question->picks))
        return;
    check_note(follow(&question->function->library), question); /* wraprun's are in the settings */
    modules_each(check_module, question);
}

static void complain(Hub *hub, const Question *question, Span name)
{
    static char buffer[1024];
    hub_lock(hub);
    Text sentence = text_in(buffer, sizeof buffer);
    text_add(&sentence, "WRAP_ARGS: '");
    text_add_span(&sentence, name);
    text_add(&sentence, "' is left out: ");
    text_add(&sentence, follow(&question->function->names));
    text_add(&sentence,
             question->parameters
                 ? " has no such parameter whose place is known; `wrapgen scan` lists them"
                 : " had no debug information at hand; give the parameter's number");
    message_note(hub, buffer);
    hub_unlock(hub);
}

void picking_find(Hub *hub, Thread *thread, const WrapDescriptor *function, Picks *picks)
{
    Question question = {hub->picks, function, picks, nullptr};
    picks->count = 0;
    if (hub->picks && !(function->flags & (WRAP_FUNCTION_REGION | WRAP_FUNCTION_BINDING)))
        system_visit_libc(thread, search, &question);
    unsigned kept = 0;
    for (Pick *pick = picks->picks; pick < picks->picks + picks->count; pick++)
        if (!pick->name.size || (question.parameters && picks_resolve(pick, question.parameters)))
            picks->picks[kept++] = *pick;
        else
            complain(hub, &question, pick->name);
    picks->count = kept;
}
