/* What the compiler runs as its linker under wrapcc. It is not for users to call. */
#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "runtime/common/text.h"
#include "wrapgen/linker.h"

int main(int, char **arguments)
{
    diagnostics_start("wrapcc");
    linker_run(string_basename(arguments[0]), words_from(arguments + 1));
}
