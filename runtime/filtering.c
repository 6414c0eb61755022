#include "runtime/filtering.h"

#include "runtime/common/rules.h"
#include "runtime/system.h"

typedef struct {
    const char *rules, *names;
    bool included;
} FilterQuestion;

static void ask_filter(void *context)
{
    FilterQuestion *question = context;
    question->included = rules_include(question->rules, question->names, true);
}

bool filtering_includes(const char *rules, Thread *thread, const WrapDescriptor *function)
{
    FilterQuestion question = {rules, follow(&function->names), true};
    if (rules)
        system_visit_libc(thread, ask_filter, &question);
    return question.included;
}

bool filtering_lock_with_verdict(Hub *hub, Thread *thread, const WrapDescriptor *function)
{
    for (;;) {
        const char *rules = hub->later_rules;
        const bool included = filtering_includes(rules, thread, function);
        hub_lock(hub);
        if (rules == hub->later_rules)
            return included && !filtering_leaves_out(hub, function);
        hub_unlock(hub);
    }
}

void filtering_bypass(Hub *hub, WrapDescriptor *function)
{
    Bypass *bypass =
        function->flags & FUNCTION_BYPASSED ? nullptr : arena_take(&hub->labels, sizeof *bypass);
    if (!bypass)
        return;
    *bypass = (Bypass){this_copy.bypasses, function};
    this_copy.bypasses = bypass;
    function->flags |= FUNCTION_BYPASSED;
}

void filtering_replace(Hub *hub, const char *rules)
{
    hub->later_rules = rules;
    for (Copy *copy = hub->copies; copy; copy = copy->next)
        for (; copy->bypasses; copy->bypasses = copy->bypasses->next)
            copy->bypasses->function->flags &= ~(uint32_t)FUNCTION_BYPASSED;
}
