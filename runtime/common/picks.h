/* Which arguments to record, as WRAP_ARGS and recipes say it: `dgemm_:m=*3,n=*4 fftw_execute:1p`.
 * docs/investigating.md gives the grammar. Nothing here allocates. */
#ifndef WRAP_COMMON_PICKS_H
#define WRAP_COMMON_PICKS_H

#include "runtime/common/text.h"
#include "runtime/layout.h"

constexpr int PICKS_LONGEST_PATTERN = 512;
constexpr int PICKS_LAST_WORD = 64;
constexpr int PICKS_LAST_REAL = 8;

typedef struct {
    Span label;
    unsigned place; /* from 0, among the words or else among the floating-point arguments */
    WrapValueType type;
    bool indirect;
    Span name; /* of a parameter, with any `*`, until picks_resolve; else empty */
} Pick;

/* What to record of the functions that match. The word `auto` is one without picks. */
typedef struct {
    Span pattern;
    unsigned count;
    Pick picks[WRAP_MAX_ARGUMENTS];
} Picks;

typedef struct {
    Span word;
    const char *why;
} PicksError;

/* Reads the next function's picks, and moves `text` past them. Returns false at the end, or with
 * `error->why` set. */
bool picks_next(const char **text, Picks *picks, PicksError *error);
/* `why` is nullptr if all of the text is sound. */
PicksError picks_check(const char *text);
/* Says whether the pattern matches a function's `names`, as in a WrapDescriptor: the symbol, the
 * display name, or that without its parameters. Calls fnmatch. */
bool picks_match(const Picks *picks, const char *names);

/* Finds a function's line among those that wrapgen makes of debug information, and returns what
 * follows its symbol: words such as `n=1i`, up to a newline. nullptr if it has none. */
const char *picks_find_parameters(const char *lines, const char *names);
/* Gives a named pick its number and type. Returns false if there is no such parameter. */
bool picks_resolve(Pick *pick, const char *parameters);

static inline bool picks_have_names(const Picks *picks)
{
    bool any = false;
    for (unsigned i = 0; i < picks->count; i++)
        any |= picks->picks[i].name.size > 0;
    return any;
}

static inline bool pick_is_real(const Pick *pick)
{
    return !pick->indirect && (pick->type == WRAP_VALUE_DOUBLE || pick->type == WRAP_VALUE_FLOAT);
}

#endif
