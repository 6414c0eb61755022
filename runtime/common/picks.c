#include "runtime/common/picks.h"

#include "runtime/common/rules.h"

static bool is_one_of(char letter, const char *letters)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters;
}

static Span word_at(const char *text)
{
    static const char separators[] = ",; \t\r\n";
    while (is_one_of(*text, separators))
        text++;
    Span word = {text, 0};
    while (text[word.size] && !is_one_of(text[word.size], separators))
        word.size++;
    return word;
}

/* Takes what stands before the last `letter`, and that, off the word. */
static Span take_prefix(Span *word, char letter)
{
    size_t end = word->size;
    while (end && word->data[end - 1] != letter)
        end--;
    const Span prefix = {word->data, end ? end - 1 : 0};
    *word = (Span){word->data + end, word->size - end};
    return prefix;
}

static bool is_identifier(const char *next, const char *end)
{
    bool is = next < end && (*next < '0' || *next > '9');
    for (; next < end; next++)
        is &= *next == '_' || (*next >= '0' && *next <= '9') ||
              ((*next | ' ') >= 'a' && (*next | ' ') <= 'z');
    return is;
}

/* Returns what is wrong, or nullptr. */
static const char *parse_pick(Span word, Pick *pick)
{
    const Span label = take_prefix(&word, '=');
    const char *next = word.data, *end = next + word.size;
    *pick =
        (Pick){label.size ? label : word, 0, WRAP_VALUE_INT, next < end && *next == '*', {next, 0}};
    if (label.size >= WRAP_LABEL_SIZE)
        return "has a label of more than 22 bytes";
    if (is_identifier(next + pick->indirect, end)) {
        pick->name = word;
        return nullptr;
    }
    unsigned number = 0;
    for (next += pick->indirect; next < end && *next >= '0' && *next <= '9'; next++)
        number = number > PICKS_LAST_WORD ? number : 10 * number + (unsigned)(*next - '0');
    if (next < end && is_one_of(*next, WRAP_VALUE_LETTERS))
        pick->type = (WrapValueType)*next++;
    pick->place = number - 1;
    if (next != end || !number)
        return "names no argument; write its name, or its number from 1 as in f:2, f:*3 or f:1p";
    if (number > (pick_is_real(pick) ? PICKS_LAST_REAL : PICKS_LAST_WORD))
        return "is past the 64th integer or pointer, or the 8th floating-point argument";
    return nullptr;
}

bool picks_next(const char **text, Picks *picks, PicksError *error)
{
    *error = (PicksError){{*text, 0}, nullptr};
    picks->count = 0;
    for (Span word; (word = word_at(*text)).size && !error->why; *text = word.data + word.size) {
        const bool is_auto = span_is(word, "auto");
        Span rest = word;
        const Span pattern = is_auto ? word : take_prefix(&rest, ':');
        if (picks->count && pattern.size)
            break;
        if (!picks->count)
            picks->pattern = pattern;
        if (is_auto) {
            *text = word.data + word.size;
            return true;
        }
        error->word = word;
        if (!picks->pattern.size)
            error->why = "is not FUNCTION:ARGUMENTS, as in dgemm_:*3,*4, nor auto";
        else if (picks->pattern.size >= PICKS_LONGEST_PATTERN)
            error->why = "has too long a name; shorten it with a *";
        else if (picks->count == WRAP_MAX_ARGUMENTS)
            error->why = "is past the 8 arguments that a function can have recorded";
        else if (rest.size || !word_at(word.data + word.size).size || picks->count)
            error->why = parse_pick(rest, &picks->picks[picks->count++]);
        else
            error->why = "has no argument after its colon";
    }
    return picks->count && !error->why;
}

PicksError picks_check(const char *text)
{
    Picks picks;
    PicksError error;
    while (picks_next(&text, &picks, &error))
        ;
    return error;
}

bool picks_match(const Picks *picks, const char *names)
{
    char plain[PICKS_LONGEST_PATTERN], with_parameters[PICKS_LONGEST_PATTERN + 2];
    Text first = text_in(plain, sizeof plain),
         second = text_in(with_parameters, sizeof with_parameters);
    text_add_span(&first, picks->pattern);
    text_add_span(&second, picks->pattern);
    text_add(&second, "(*");
    while (*names && !rules_match(plain, names) && !rules_match(with_parameters, names))
        names += span_of(names).size + 1;
    return *names;
}

const char *picks_find_parameters(const char *lines, const char *names)
{
    for (const char *line = lines; line && *line; line = string_after_first(line, "\n"))
        for (const char *name = names; *name; name += span_of(name).size + 1) {
            const char *rest = string_after(line, name);
            if (rest && *rest == ' ')
                return rest + 1;
        }
    return nullptr;
}

bool picks_resolve(Pick *pick, const char *parameters)
{
    for (const char *next = parameters; *next && *next != '\n';) {
        Span word = word_at(next);
        next = word.data + word.size;
        const Span label = pick->label;
        if (span_equal(take_prefix(&word, '='), pick->name) && !parse_pick(word, pick)) {
            pick->label = label;
            return true;
        }
    }
    return false;
}
