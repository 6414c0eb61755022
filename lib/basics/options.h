/* getopt_long, with this project's messages and with --help and --version for every command. */
#ifndef WRAP_OPTIONS_H
#define WRAP_OPTIONS_H

#include <getopt.h>

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON } Format;

#define OPTIONS_COMMON                                                           \
    {"help", no_argument, nullptr, 'h'}, {"version", no_argument, nullptr, 'V'}, \
    {                                                                            \
    }

/* Returns the next option's letter, or -1. `letters` must have a ':' before the first letter. */
int options_next(int count, char **arguments, const char *letters, const struct option *options,
                 const char *help);
/* The place of `value` among `choices`, which end in nullptr. Dies, listing them, if it is none. */
int options_choose(const char *option, const char *value, const char *const *choices);
unsigned options_number(const char *option, const char *value);
/* A number of 0 or more, which may have a fraction and a `%`. */
double options_real(const char *option, const char *value);
Format options_format(const char *value);

#endif
