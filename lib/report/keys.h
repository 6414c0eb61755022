/* Rows as programs read them, in JSON and CSV. Each keys_add_… returns its object. */
#ifndef WRAP_KEYS_H
#define WRAP_KEYS_H

#include "lib/basics/formats.h"
#include "lib/report/view.h"

#define FUNCTION_KEYS "library", "symbol", "name"
#define SITE_KEYS "caller", "file", "line"

/* An integer, unless it is a mean that is none. */
json_t *keys_count(double count);

json_t *keys_add_function(json_t *object, const RunFunction *function);
json_t *keys_add_site(json_t *object, const Site *site);
/* Adds the figures that apply. `spread` is across ranks, and may be nullptr. */
json_t *keys_add_figures(json_t *object, const Run *run, const ViewOptions *options,
                         const Figures *figures, const Spread *spread);
json_t *keys_add_threads(json_t *object, const Spread *spread);

/* Takes the rows. The columns are `first` and then those of the figures that the run has. */
void keys_print_csv(json_t *rows, const Run *run, const ViewOptions *options,
                    const char *const *first);

#endif
