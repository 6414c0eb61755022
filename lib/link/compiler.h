/* A compiler's command line, as far as the driver needs to understand it. */
#ifndef WRAP_COMPILER_H
#define WRAP_COMPILER_H

#include <glib.h>

/* Returns the words that run the compiler, such as `ccache gcc`. They are taken off the front of
 * `arguments` if they stand there; else `variable` or `fallback` gives them. The result never leads
 * straight back to this program. */
GPtrArray *compiler_choose(GPtrArray *arguments, const char *variable, const char *fallback);

/* nvcc refuses the options that it does not know, and leaves the link to a host compiler. */
bool compiler_is_nvcc(const GPtrArray *compiler);
/* flang refuses -B. It may stand behind a wrapper such as mpif90. */
bool compiler_is_flang(GPtrArray *compiler);

/* Adds the options with which this compiler calls a hook at each entry and exit of a function. */
void compiler_add_instrumentation(GPtrArray *compiler);

/* Says whether the word before makes this word a value, and no option of the compiler's own. */
bool compiler_is_value(const GPtrArray *arguments, guint index);
bool compiler_may_link(const GPtrArray *arguments);
const char *compiler_output(const GPtrArray *arguments);
/* Says whether Autoconf, CMake or Meson is only trying the compiler out. */
bool compiler_is_probed(const GPtrArray *arguments);

#endif
