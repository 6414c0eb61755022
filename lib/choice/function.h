/* A library's function, and what wrapping does to it. */
#ifndef WRAP_FUNCTION_H
#define WRAP_FUNCTION_H

#include "lib/choice/choice.h"
#include "runtime/layout.h"

#include <stdint.h>

typedef enum { VERDICT_WRAPPED, VERDICT_COUNTED, VERDICT_SKIPPED } Verdict;

typedef struct {
    GPtrArray *symbols; /* its aliases, with any versions; the row's name first once it is judged */
    GString *names;     /* as in a WrapDescriptor, once it is judged */
    guint member;
    uint32_t section;
    uint64_t value;
    bool indirect;    /* an IFUNC */
    bool seen_inside; /* the library's own calls to it count too */
    uint32_t flags;   /* of its descriptor */
    Verdict verdict;
    const char *reason; /* for any verdict but VERDICT_WRAPPED */
} Function;

Function *function_new();
void function_free(void *data);
/* The first reason given stays. */
void function_skip(Function *function, const char *reason);
/* For one that depends on its return address. */
void function_leave_untimed(Function *function);
/* Names the function, and applies what follows from its names: the rules of a Choice, and what is
 * known of functions that are not called in the ordinary way. */
void function_judge(Function *function, const Rules *rules);
/* A shared library's Functions, judged. */
GPtrArray *functions_exported_by(const char *path, const Rules *rules);
/* The same one by one, which takes less memory and time. Each lasts for its visit. */
typedef void FunctionVisitor(const Function *function, void *context);
void functions_each_exported(const char *path, const Rules *rules, FunctionVisitor *visit,
                             void *context);

/* Steps through `names`: each symbol in it, the row's first, and then nullptr. */
const char *function_next_symbol(const Function *function, const char *symbol);

static inline bool function_is_counted(const Function *function)
{
    return function->verdict != VERDICT_SKIPPED && !(function->flags & WRAP_FUNCTION_UNCOUNTED);
}

#endif
