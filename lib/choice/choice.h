/* What the user asks to have measured in a library: a scope and a filter. */
#ifndef WRAP_CHOICE_H
#define WRAP_CHOICE_H

#include "lib/choice/recipe.h"

#include <glib.h>

typedef enum { SCOPE_API, SCOPE_ALL } Scope;
#define SCOPE_NAMES "api", "all"

typedef struct {
    Scope scope;
    GPtrArray *includes, *excludes; /* globs */
    GPtrArray *filter_files;
    GString *file_rules;
} Choice;

void choice_init(Choice *choice);
void choice_clear(Choice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

/* These die with a message on bad input; `option` is the name to blame. */
void choice_set_scope(Choice *choice, const char *option, const char *value);
void choice_add_filter_file(Choice *choice, const char *path);

bool choice_is_default(const Choice *choice);

/* Compiled rules (runtime/common/rules.h). */
typedef struct {
    GString *counted;
    GString *seen_inside; /* counted when the library calls them itself too */
    GString *watched;     /* wrapped for the observer, even if not counted */
    const char *bindings; /* as in a Recipe */
} Rules;

/* They count every function. */
Rules rules_new();
/* `recipe` may be nullptr, here and below. */
Rules choice_rules(const Choice *choice, const Recipe *recipe);
void rules_clear(Rules *rules);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rules, rules_clear)

/* Adds the fields that describe the choice in notes and reports. */
void choice_describe(const Choice *choice, const Recipe *recipe, GString *fields);

void fields_add(GString *fields, const char *key, const char *value);

#endif
