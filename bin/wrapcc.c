/* wrapcc, and by symbolic links wrapcxx and wrapfc. */
#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "lib/link/driver.h"
#include "lib/link/request.h"
#include "runtime/common/text.h"

#include <string.h>

static const char help[] =
    "Usage: wrapcc [--wrap... options] [COMPILER] ARGUMENTS...\n"
    "\n"
    "Runs a compiler, and has the program that it links measure its calls into\n"
    "the libraries that you name. wrapcxx and wrapfc do the same for C++ and Fortran.\n"
    "The compiler is COMPILER, else WRAP_CC, WRAP_CXX or WRAP_FC, else cc, c++ or\n"
    "gfortran. All other arguments reach it unchanged.\n"
    "\n" REQUEST_HELP
    "  --wrap-source         also measure the program's own functions (WRAP_SOURCE=1)\n"
    "  --help, --version     (after COMPILER, these are the compiler's)\n"
    "\n"
    "Examples:\n"
    "  wrapcc --wrap=fftw3 app.c -lfftw3 -lm -o app && ./app && wrapprof\n"
    "  wrapfc --wrap=lapack,blas solve.f90 -llapack -lblas\n"
    "  wrapcc --wrap=hdf5 --wrap-include='H5D*' h5cc io.c\n";

typedef struct {
    const char *command, *variable, *compiler;
} Language;

int main(int count, char **arguments)
{
    static const Language languages[] = {
        {"wrapcc", "WRAP_CC", "cc"},
        {"wrapcxx", "WRAP_CXX", "c++"},
        {"wrapfc", "WRAP_FC", "gfortran"},
    };
    /* Under any other name, it stands in for the compiler of that name. */
    const char *name = string_basename(arguments[0]);
    Language language = {"wrapcc", "", name};
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (strcmp(name, languages[i].command) == 0)
            language = languages[i];
    diagnostics_start(language.command);
    if (count == 2 && *language.variable && strcmp(arguments[1], "--help") == 0)
        exit_with_text(help);
    /* The compiler's version follows ours: build systems identify it by that. */
    if (count == 2 && *language.variable && strcmp(arguments[1], "--version") == 0)
        print_version();
    driver_run(words_from(arguments + 1), language.variable, language.compiler);
}
