#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "wrapgen/preload.h"

#include <string.h>

static const char help[] =
    "Usage: wraprun --wrap=A,B [OPTIONS] [--] COMMAND...\n"
    "\n"
    "Runs a program that was never relinked, and measures the calls that it and its\n"
    "children make into the shared libraries that you name.\n"
    "\n" REQUEST_HELP "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  wraprun --wrap=fftw3f -- gmx mdrun && wrapprof\n"
    "  wraprun --wrap=blas,lapack python3 solve.py\n"
    "  mpirun -n 4 wraprun --wrap=petsc,mpi ./app\n";

int main(int count, char **arguments)
{
    diagnostics_start("wraprun");
    GPtrArray *options = words_new();
    int next = 1;
    for (; next < count && arguments[next][0] == '-' && strcmp(arguments[next], "--") != 0;
         next++) {
        if (strcmp(arguments[next], "--help") == 0)
            exit_with_text(help);
        if (strcmp(arguments[next], "--version") == 0) {
            print_version();
            return 0;
        }
        if (strcmp(arguments[next], "--wrap-source") == 0)
            die_of_usage(
                "--wrap-source: it changes how the program is compiled; give it to wrapcc");
        words_add(options, arguments[next]);
    }
    next += next < count && strcmp(arguments[next], "--") == 0;
    Request request;
    request_parse(&request, options);
    if (!request.names->len || next == count)
        die_of_usage("needs --wrap=LIBRARY and a command; see --help");
    request_read_filters(&request);
    preload_run(&request, words_from(arguments + next));
}
