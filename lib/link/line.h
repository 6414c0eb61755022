/* A linker's command line: the libraries on it, and what kind of link it is. */
#ifndef WRAP_LINE_H
#define WRAP_LINE_H

#include "lib/link/search.h"

typedef struct {
    guint first, count; /* its words */
    char *word;         /* `-lNAME`, `-l:FILE` or a path */
    bool static_only;
    bool whole;       /* all of an archive's members are linked */
    bool main_script; /* given with -T */
} LineInput;

typedef struct {
    GArray *inputs;
    GPtrArray *objects; /* the words that end in `.o`, which are no inputs */
    Search search;
    GPtrArray *run_paths;
    const char *emulation; /* nullptr if none is given */
    const char *plugin;    /* the same */
    bool makes_program;
    bool rebinds; /* an option may send a name elsewhere than to its one definition */
} Line;

/* The words must outlive the line, and hold no response file. */
void line_parse(Line *line, const GPtrArray *words);
void line_clear(Line *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Line, line_clear)

#endif
