/* The settings for a shared library. The runtime finds and wraps it by them when it is loaded. */
#ifndef WRAP_SHARED_SETTINGS_H
#define WRAP_SHARED_SETTINGS_H

#include "lib/choice/choice.h"

/* The fields for one of the user's names. `short_names` are libraries that it is known to mean,
 * besides those that it or its recipe says. */
GString *shared_settings(const char *name, const GPtrArray *short_names, const Choice *choice);

#endif
