/* Recipes: data files that say what a library is called and which of its functions matter.
 * docs/recipes.md gives the format. They are read once and live as long as the command. */
#ifndef WRAP_RECIPE_H
#define WRAP_RECIPE_H

#include <glib.h>

typedef struct {
    char *name, *path, *about;
    GPtrArray *libraries;   /* globs for the libraries' short names */
    GString *rules;         /* compiled from its `internal` and `public` lines */
    GPtrArray *seen_inside; /* globs for symbols */
    GPtrArray *watched;     /* the same, for those that the observer needs */
    GPtrArray *arguments;   /* the words that WRAP_ARGS=auto stands for */
    char *observer;         /* nullptr if it has none */
    char *bindings;         /* the prefix of functions that have Fortran bindings, or nullptr */
} Recipe;

/* All recipes, by name; those in WRAP_RECIPES first, each hiding later ones of its name. Dies with
 * a message if one is malformed. */
const GPtrArray *recipes_all();
const Recipe *recipe_named(const char *name);
/* The recipe named so, or else the first that covers a library of that short name; or nullptr. */
const Recipe *recipe_for_library(const char *short_name);
bool recipe_covers(const Recipe *recipe, const char *short_name);

/* Reads a recipe's text. Returns nullptr and sets `error`, which the caller frees, if it is bad. */
Recipe *recipe_parse(const char *text, size_t size, char **error);
void recipe_free(Recipe *recipe);

#endif
