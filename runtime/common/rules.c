/* A filter file is a stream of words. A backslash protects the next blank or `#` and stays in the
 * word, where fnmatch gives it the same meaning. */
#include "runtime/common/rules.h"

#include <fnmatch.h>

typedef enum { BLOCK_NONE, BLOCK_FILES, BLOCK_REGIONS } Block;
typedef enum { ACTION_NONE, ACTION_INCLUDE, ACTION_EXCLUDE } Action;

typedef struct {
    const char *next, *end;
    unsigned line;
    Block block;
    Action action;
    bool mangled;
} Parser;

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static bool ends_line(const Parser *parser, const char *place)
{
    return place == parser->end || *place == '\n' || *place == '\r';
}

static void skip_blanks_and_comments(Parser *parser)
{
    bool in_comment = false;
    for (; parser->next < parser->end; parser->next++) {
        const char letter = *parser->next;
        if (ends_line(parser, parser->next))
            in_comment = false;
        else if (letter == '#')
            in_comment = true;
        else if (!in_comment && !is_blank(letter))
            return;
        parser->line += letter == '\n';
    }
}

static Span read_word(Parser *parser)
{
    const char *start = parser->next;
    while (parser->next < parser->end && !is_blank(*parser->next) && *parser->next != '#')
        parser->next += *parser->next == '\\' && !ends_line(parser, parser->next + 1) ? 2 : 1;
    return (Span){start, (size_t)(parser->next - start)};
}

static bool ends_in_lone_backslash(Span word)
{
    size_t count = 0;
    while (count < word.size && word.data[word.size - 1 - count] == '\\')
        count++;
    return count % 2;
}

static const char *open_block(Parser *parser, Block block)
{
    if (parser->block != BLOCK_NONE)
        return "opens a block inside another; end that one first";
    parser->block = block;
    parser->action = ACTION_NONE;
    return nullptr;
}

static const char *close_block(Parser *parser, Block block)
{
    if (parser->block != block)
        return "ends a block that is not open; remove it or add the BEGIN line";
    parser->block = BLOCK_NONE;
    return nullptr;
}

static char rule_letter(const Parser *parser)
{
    const bool include = parser->action == ACTION_INCLUDE;
    if (parser->block == BLOCK_FILES)
        return include ? RULE_INCLUDE_FILE : RULE_EXCLUDE_FILE;
    if (parser->mangled)
        return include ? RULE_INCLUDE_SYMBOL : RULE_EXCLUDE_SYMBOL;
    return include ? RULE_INCLUDE : RULE_EXCLUDE;
}

/* Returns what is wrong with the word, or nullptr. */
static const char *take_word(Parser *parser, Span word, Text *rules)
{
    if (span_is(word, "SCOREP_FILE_NAMES_BEGIN"))
        return open_block(parser, BLOCK_FILES);
    if (span_is(word, "SCOREP_REGION_NAMES_BEGIN"))
        return open_block(parser, BLOCK_REGIONS);
    if (span_is(word, "SCOREP_FILE_NAMES_END"))
        return close_block(parser, BLOCK_FILES);
    if (span_is(word, "SCOREP_REGION_NAMES_END"))
        return close_block(parser, BLOCK_REGIONS);
    if (parser->block == BLOCK_NONE)
        return "is outside any block; put SCOREP_REGION_NAMES_BEGIN before it";
    if (span_is(word, "INCLUDE") || span_is(word, "EXCLUDE")) {
        parser->action = word.data[0] == 'I' ? ACTION_INCLUDE : ACTION_EXCLUDE;
        parser->mangled = false;
        return nullptr;
    }
    if (parser->action == ACTION_NONE)
        return "has no action; put INCLUDE or EXCLUDE before it";
    if (span_is(word, "MANGLED") || span_is(word, "DEMANGLED")) {
        parser->mangled = word.data[0] == 'M';
        return parser->block == BLOCK_REGIONS ? nullptr
                                              : "has no meaning for file names; remove it";
    }
    if (ends_in_lone_backslash(word))
        return "ends in a backslash; remove it, as lists go on across lines by themselves";
    const char letter = rule_letter(parser);
    text_add_span(rules, (Span){&letter, 1});
    text_add_span(rules, word);
    text_add_whole(rules, "");
    return nullptr;
}

size_t rules_capacity(size_t file_size)
{
    return 2 * file_size + 2;
}

bool rules_compile(Span file, Text *rules, RulesError *error)
{
    static const Span byte_order_mark = {"\xef\xbb\xbf", 3};
    Parser parser = {.next = file.data, .end = file.data + file.size, .line = 1};
    *error = (RulesError){.line = 1, .word = {"", 0}};
    for (size_t i = 0; i < file.size; i++)
        if (!file.data[i]) {
            error->why = "the file is binary or UTF-16; save it as UTF-8 text";
            return false;
        }
    if (file.size >= 3 && span_equal((Span){file.data, 3}, byte_order_mark))
        parser.next += 3;
    if (parser.next == parser.end) {
        error->why = "the file is empty; give it a SCOREP_REGION_NAMES_BEGIN block";
        return false;
    }
    for (skip_blanks_and_comments(&parser); parser.next < parser.end;
         skip_blanks_and_comments(&parser)) {
        error->line = parser.line;
        error->word = read_word(&parser);
        error->why = take_word(&parser, error->word, rules);
        if (error->why)
            return false;
    }
    return true;
}

static const char *next_string(const char *string)
{
    return string + span_of(string).size + 1;
}

static bool may_end_alike(Span pattern, Span name)
{
    const char last = pattern.data[pattern.size - 1];
    return last == ']' || rules_is_wild(last) || (name.size && name.data[name.size - 1] == last);
}

/* A program may start with thousands of names to match, so the plain cases do without fnmatch. On a
 * mismatch, only the last star need take one more letter. */
bool rules_match(const char *pattern, const char *name)
{
    const char *after_star = nullptr, *starred_to = nullptr;
    for (const char *part = pattern, *letter = name;;) {
        if (*part == '[' || *part == '\\' || (*part == '?' && (unsigned char)*letter > 127))
            return may_end_alike(span_of(pattern), span_of(name)) && fnmatch(pattern, name, 0) == 0;
        if (*part == '*') {
            after_star = ++part;
            starred_to = letter;
            if (!*part)
                return true;
        } else if (!*letter) {
            return !*part;
        } else if (*part == *letter || *part == '?') {
            part++;
            letter++;
        } else if (after_star) {
            part = after_star;
            letter = ++starred_to;
        } else {
            return false;
        }
    }
}

bool rules_include(const char *rules, const char *names, bool otherwise)
{
    bool included = otherwise;
    while (*rules && *names) {
        const char *display = next_string(names), *others = next_string(display);
        for (const char *rule = rules, *next; *rule; rule = next) {
            next = next_string(rule);
            const bool matters = *others || rules_includes(*rule) != included;
            if (matters && *rule != RULE_INCLUDE_FILE && *rule != RULE_EXCLUDE_FILE &&
                rules_match(rule + 1, rules_by_symbol(*rule) ? names : display)) {
                included = rules_includes(*rule);
                rules = next; /* for the other names, only later rules matter */
            }
        }
        names = others;
    }
    return included;
}
