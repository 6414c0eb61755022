/* Messages on standard error, as `command: what: why; what to do`. Control characters in them are
 * shown as escapes, so a file's name cannot drive the terminal. */
#ifndef WRAP_DIAGNOSTICS_H
#define WRAP_DIAGNOSTICS_H

#include <glib.h>

constexpr int EXIT_USAGE = 2;

/* Call first: sets the command's name and the locale's character set. */
void diagnostics_start(const char *command);
[[gnu::format(printf, 1, 2)]] void warn(const char *format, ...);
/* Exit with status 1, and with EXIT_USAGE. */
[[noreturn, gnu::format(printf, 1, 2)]] void die(const char *format, ...);
[[noreturn, gnu::format(printf, 1, 2)]] void die_of_usage(const char *format, ...);

/* Returns `status`, or dies if standard output could not be written. */
int finish_output(int status);
[[noreturn]] void exit_with_text(const char *text);
void print_version();

#endif
