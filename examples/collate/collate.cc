// Sorts made-up words as a German phone book would.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <unicode/coll.h>
#include <vector>

int main()
{
    const icu::UnicodeString letters(u"aäbcdeéfghiklmnoöprsßtuüwzÅŁșž");
    std::minstd_rand random;
    std::vector<icu::UnicodeString> words(200000);
    for (auto &word : words)
        for (int i = 0; i < 8; i++)
            word += letters[static_cast<int>(random() % letters.length())];

    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::Collator> collator(
        icu::Collator::createInstance("de@collation=phonebook", status));
    if (U_FAILURE(status))
        return 1;
    std::sort(words.begin(), words.end(), [&](const auto &one, const auto &other) {
        return collator->compare(one, other, status) == UCOL_LESS;
    });
    std::string middle;
    std::puts(words[words.size() / 2].toUTF8String(middle).c_str());
}
