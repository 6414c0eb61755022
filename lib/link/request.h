/* What the user asks of a link, by `--wrap…` options and by variables.
 *
 * The driver puts a linker of ours in the compiler's way (-B), and hands it the request in the
 * environment. Only there is the whole link line known, with all that the compiler, or an MPI
 * wrapper around it, adds. */
#ifndef WRAP_REQUEST_H
#define WRAP_REQUEST_H

#include "lib/choice/choice.h"

#define REQUEST_OPTIONS "WRAPCC_LINK_OPTIONS"   /* the --wrap… options, quoted */
#define REQUEST_COMPILER "WRAPCC_LINK_COMPILER" /* a command that knows the linker, quoted */
#define REQUEST_LINKER "WRAPCC_LINK_LINKER"     /* the linker, if the user named it */
#define REQUEST_RECEIPT "WRAPCC_LINK_RECEIPT"   /* a file that our linker writes to */
#define REQUEST_LINKER_FOLDER "lib/wrapcc/linker"

#define REQUEST_HELP                                                                 \
    "  --wrap=A,B            libraries to wrap, by name, path or recipe (WRAP)\n"    \
    "  --wrap-scope=api|all  all: also the library's calls to itself (WRAP_SCOPE)\n" \
    "  --wrap-include=GLOB   wrap only the functions that match\n"                   \
    "  --wrap-exclude=GLOB   leave the functions that match alone\n"                 \
    "  --wrap-filter=FILE    a Score-P filter file (WRAP_LINK_FILTER)\n"             \
    "  --wrap-verbose        print what is wrapped, and each command (WRAP_VERBOSE=1)\n"

typedef struct {
    GPtrArray *names;
    bool strict; /* the names are from --wrap, so each must be in the link */
    bool verbose;
    bool source; /* the program's own functions are to be measured too */
    GPtrArray *filter_paths;
    Choice choice; /* without the filter files, until request_read_filters */
} Request;

/* Says whether a word of a compiler's command is one of ours. */
bool request_is_option(const char *word);
/* Options take the place of their variables. Dies of usage on a bad one. */
void request_parse(Request *request, const GPtrArray *options);
void request_read_filters(Request *request);
void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

#endif
