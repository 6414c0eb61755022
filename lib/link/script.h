/* The input files that a linker script names, as libm.a and libc.so do. */
#ifndef WRAP_SCRIPT_H
#define WRAP_SCRIPT_H

#include "runtime/common/text.h"

#include <glib.h>

typedef struct {
    Span word;   /* within the script, with any quotes */
    Span name;   /* without them */
    bool folder; /* named by SEARCH_DIR, and no input */
} ScriptWord;

/* The words of the script's INPUT, GROUP and SEARCH_DIR commands, in order. It accepts any text;
 * what is wrong with a script is for the linker to say. */
GArray *script_words(Span script);

#endif
