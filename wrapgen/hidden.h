/* The symbols of objects that hold only LTO code. Those are in the compiler's own format, which nm
 * reads through the compiler's plug-in for the linker. */
#ifndef WRAP_HIDDEN_H
#define WRAP_HIDDEN_H

#include <glib.h>

/* For each object, by its path or as `ARCHIVE[MEMBER]`, its global symbols: words that start with
 * `U` if they are undefined and else with `D`. Returns nullptr if nm cannot read them all. `plugin`
 * may be nullptr. */
GHashTable *hidden_symbols(const GPtrArray *paths, const char *plugin);

#endif
