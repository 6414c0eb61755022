#include "lib/basics/diagnostics.h"

#include "lib/basics/words.h"
#include "runtime/layout.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

void diagnostics_start(const char *command)
{
    g_set_prgname(command);
    setlocale(LC_CTYPE, "");
}

[[gnu::format(printf, 1, 0)]] static void say(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = words_printable(message);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), safe);
}

#define SAY(format)              \
    va_list arguments;           \
    va_start(arguments, format); \
    say(format, arguments);      \
    va_end(arguments)

void warn(const char *format, ...)
{
    SAY(format);
}

void die(const char *format, ...)
{
    SAY(format);
    exit(EXIT_FAILURE);
}

void die_of_usage(const char *format, ...)
{
    SAY(format);
    exit(EXIT_USAGE);
}

int finish_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        die("standard output: %s", g_strerror(errno));
    return status;
}

void exit_with_text(const char *text)
{
    fputs(text, stdout);
    exit(finish_output(EXIT_SUCCESS));
}

void print_version()
{
    printf("%s " WRAP_VERSION "\n", g_get_prgname());
    finish_output(EXIT_SUCCESS);
}
