#include "lib/basics/options.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"

#include <stdlib.h>

int options_next(int count, char **arguments, const char *letters, const struct option *options,
                 const char *help)
{
    const int letter = getopt_long(count, arguments, letters, options, nullptr);
    if (letter == 'h')
        exit_with_text(help);
    if (letter == 'V') {
        print_version();
        exit(EXIT_SUCCESS);
    }
    if (letter == ':')
        die_of_usage("%s: needs a value; see --help", arguments[optind - 1]);
    if (letter == '?' && optopt && !g_str_has_prefix(arguments[optind - 1], "--"))
        die_of_usage("-%c: no such option; see --help", optopt);
    if (letter == '?')
        die_of_usage("%s: no such option; see --help", arguments[optind - 1]);
    return letter;
}

int options_choose(const char *option, const char *value, const char *const *choices)
{
    const int index = words_index(choices, value);
    if (index >= 0)
        return index;
    g_autoptr(GString) list = g_string_new(choices[0]);
    for (int i = 1; choices[i]; i++)
        g_string_append_printf(list, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
    die_of_usage("%s=%s: no such value; use %s", option, value, list->str);
}

unsigned options_number(const char *option, const char *value)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT, &number, nullptr))
        die_of_usage("%s=%s: not a whole number; give one such as 10", option, value);
    return (unsigned)number;
}

double options_real(const char *option, const char *value)
{
    char *end = nullptr;
    const double number = g_ascii_strtod(value, &end);
    if (end == value || end[*end == '%'] || !(number >= 0 && number < 1e9))
        die_of_usage("%s=%s: not a number of 0 or more; give one such as 5", option, value);
    return number;
}

Format options_format(const char *value)
{
    return (Format)options_choose("--format", value, WORDS("text", "csv", "json"));
}
