/* The files that hold observers (runtime/observer.h). OpenMP's is installed as it is; MPI's is
 * compiled by the compiler wrapper of the user's MPI, once, into the cache. */
#ifndef WRAP_OBSERVER_FILES_H
#define WRAP_OBSERVER_FILES_H

#include "lib/choice/recipe.h"
#include "wrapgen/target.h"

/* The object to link for a recipe's observer, given the paths of its libraries in the link. Sets
 * `needed` to the one of those that the object calls, or nullptr. Warns and returns nullptr if
 * there is none. The caller frees the result. */
char *observer_object(const Target *target, const Recipe *recipe, const GPtrArray *libraries,
                      const char **needed);
/* Adds the fields that tell a preloaded runtime where the observer is, for each MPI at hand. */
void observer_describe_files(const Recipe *recipe, GString *fields);

#endif
