/* Holds random patterns against random names. Prints each pair on which the runtime's matcher and
 * fnmatch differ, and then how many pairs matched. */
#include "runtime/common/rules.h"

#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static void make_up(Text *text, unsigned short seed[static 3], size_t kinds)
{
    static const char *const pieces[] = {"a", "b", "_", "é", "]",    "*",    "[",  "\\",
                                         "*", "?", "?", "*", "[ab]", "[!a]", "\\*"};
    for (long left = nrand48(seed) % 7; left > 0; left--)
        text_add(text, pieces[(size_t)nrand48(seed) % kinds]);
}

int main()
{
    constexpr size_t FOR_NAMES = 6;
    constexpr size_t FOR_PATTERNS = 15;
    unsigned short seed[3] = {1, 2, 3};
    unsigned matched = 0;
    setlocale(LC_ALL, "");
    for (int i = 0; i < 500'000; i++) {
        char pattern[64], name[64];
        Text first = text_in(pattern, sizeof pattern), second = text_in(name, sizeof name);
        make_up(&first, seed, FOR_PATTERNS);
        make_up(&second, seed, FOR_NAMES);
        const bool matches = fnmatch(pattern, name, 0) == 0;
        matched += matches;
        if (rules_match(pattern, name) != matches)
            printf("'%s' and '%s'\n", pattern, name);
    }
    printf("%u\n", matched);
}
