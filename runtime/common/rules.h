/* Score-P filter files, read the same way at link time and at run time. Nothing here allocates. */
#ifndef WRAP_COMMON_RULES_H
#define WRAP_COMMON_RULES_H

#include "runtime/common/text.h"

constexpr int RULES_MAX_FILE_SIZE = 64 << 20;

typedef struct {
    unsigned line;
    const char *why;
    Span word; /* the word at fault; may be empty */
} RulesError;

/* Compiled rules are strings, each a letter and a pattern, and then "". */
enum {
    RULE_INCLUDE = 'i', /* by display name */
    RULE_EXCLUDE = 'e',
    RULE_INCLUDE_SYMBOL = 'I',
    RULE_EXCLUDE_SYMBOL = 'E',
    RULE_INCLUDE_FILE = 'f', /* by source file, which is never known, so these match nothing */
    RULE_EXCLUDE_FILE = 'F',
};

/* The room that the compiled form of a file of this size can need. */
size_t rules_capacity(size_t file_size);
/* Adds the file's rules to `rules`. Returns false and fills `error` if it is no filter file. */
bool rules_compile(Span file, Text *rules, RulesError *error);
/* Says whether a function is measured: the last rule that matches any of its `names` (as in a
 * WrapDescriptor) decides, and `otherwise` if none does. Calls fnmatch. */
bool rules_include(const char *rules, const char *names, bool otherwise);
bool rules_match(const char *pattern, const char *name);

static inline bool rules_includes(char kind)
{
    return kind == RULE_INCLUDE || kind == RULE_INCLUDE_SYMBOL;
}

static inline bool rules_by_symbol(char kind)
{
    return kind == RULE_INCLUDE_SYMBOL || kind == RULE_EXCLUDE_SYMBOL;
}

static inline bool rules_is_wild(char letter)
{
    return letter == '*' || letter == '?' || letter == '[' || letter == '\\';
}

#endif
