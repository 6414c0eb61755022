/* Which global functions a function calls by name: itself, or through the local functions that it
 * calls. Calls through pointers do not show. */
#ifndef WRAP_CALLEES_H
#define WRAP_CALLEES_H

#include "lib/choice/function.h"
#include "wrapgen/object.h"

typedef struct Callees Callees;

/* The object must outlive the result. */
Callees *callees_in_object(const Object *object);
Callees *callees_in_shared_library(const char *path);
void callees_free(Callees *callees);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Callees, callees_free)

/* Their symbols: the function's own first, in the order of the code. The caller frees the array. */
GPtrArray *callees_of(Callees *callees, const Function *function);

#endif
