/* The linkers take most long options with one dash or two, and a value after `=` or as the next
 * word. All -L folders apply to all -l options, wherever they stand. */
#include "lib/link/line.h"

#include "lib/basics/words.h"

#include <string.h>

typedef struct {
    Line *line;
    const GPtrArray *words;
    guint next;
    GPtrArray *folders;
    bool static_only, whole;
    GByteArray *saved_states;
} Parser;

static const char *take_word(Parser *parser)
{
    return parser->next < parser->words->len ? parser->words->pdata[parser->next++] : "";
}

/* Returns the option's value if `word` is that option. `letter` may be 0, and `name` nullptr. */
static const char *value_of(Parser *parser, const char *word, char letter, const char *name)
{
    const char *rest = name ? words_after(word + strspn(word, "-"), name) : nullptr;
    if (rest && (!*rest || *rest == '='))
        return *rest ? rest + 1 : take_word(parser);
    if (letter && word[1] == letter)
        return word[2] ? word + 2 : take_word(parser);
    return nullptr;
}

static bool is_any(const char *word, const char *const *names)
{
    return words_index(names, word + strspn(word, "-")) >= 0;
}

/* Their next word could be taken for a library. */
static bool takes_other_value(const char *word)
{
    return is_any(word, WORDS("o", "output", "h", "soname", "f", "auxiliary", "F", "filter", "R",
                              "just-symbols", "plugin-opt", "dynamic-linker", "I", "Map",
                              "rpath-link", "exclude-libs", "version-script", "e", "u",
                              "dynamic-list", "audit", "P", "depaudit", "out-implib", "mllvm", "y",
                              "dependency-file", "retain-symbols-file", "symbol-ordering-file"));
}

static void add_input(Parser *parser, guint first, char *word, bool main_script)
{
    const LineInput input = {first,         parser->next - first, word, parser->static_only,
                             parser->whole, main_script};
    g_array_append_val(parser->line->inputs, input);
}

static bool take_state(Parser *parser, const char *word)
{
    GByteArray *saved = parser->saved_states;
    if (is_any(word, WORDS("static", "Bstatic", "dn", "non_shared"))) {
        parser->static_only = true;
    } else if (is_any(word, WORDS("Bdynamic", "dy", "call_shared"))) {
        parser->static_only = false;
    } else if (is_any(word, WORDS("whole-archive", "no-whole-archive"))) {
        parser->whole = !strstr(word, "no-");
    } else if (is_any(word, WORDS("push-state"))) {
        g_byte_array_append(saved, (const guint8[]){parser->static_only, parser->whole}, 2);
    } else if (is_any(word, WORDS("pop-state")) && saved->len) {
        parser->static_only = saved->data[saved->len - 2];
        parser->whole = saved->data[saved->len - 1];
        g_byte_array_set_size(saved, saved->len - 2);
    } else if (is_any(word, WORDS("shared", "Bshareable", "r", "i", "relocatable", "Ur"))) {
        parser->line->makes_program = false;
    } else {
        return false;
    }
    return true;
}

static void take_option(Parser *parser, guint first, const char *word)
{
    Line *line = parser->line;
    const char *value = nullptr;
    if (takes_other_value(word))
        take_word(parser);
    else if ((value = value_of(parser, word, 0, "rpath")))
        words_add_split(line->run_paths, value, ":");
    else if ((value = value_of(parser, word, 'L', "library-path")))
        words_add(parser->folders, value);
    else if ((value = value_of(parser, word, 'l', "library")))
        add_input(parser, first, g_strconcat("-l", value, nullptr), false);
    else if ((value = value_of(parser, word, 'T', "script")))
        add_input(parser, first, g_strdup(value), true);
    else if ((value = value_of(parser, word, 0, "plugin")))
        line->plugin = value;
    else if ((value = value_of(parser, word, 0, "sysroot")))
        line->search.sysroot = value;
    else if ((value = value_of(parser, word, 'z', nullptr)))
        line->rebinds |= strcmp(value, "muldefs") == 0;
    else if (value_of(parser, word, 0, "wrap") || value_of(parser, word, 0, "defsym") ||
             is_any(word, WORDS("allow-multiple-definition")))
        line->rebinds = true;
    else if (strcmp(word, "-m") == 0 || g_str_has_prefix(word, "-melf") ||
             g_str_has_prefix(word, "-maarch64") || g_str_has_prefix(word, "-marm"))
        line->emulation = value_of(parser, word, 'm', nullptr);
}

void line_parse(Line *line, const GPtrArray *words)
{
    *line = (Line){.inputs = g_array_new(FALSE, FALSE, sizeof(LineInput)),
                   .objects = words_new(),
                   .run_paths = words_new(),
                   .search = {.folders = words_new(), .sysroot = ""},
                   .makes_program = true};
    g_autoptr(GPtrArray) folders = words_new();
    g_autoptr(GByteArray) saved_states = g_byte_array_new();
    Parser parser = {
        .line = line, .words = words, .folders = folders, .saved_states = saved_states};
    while (parser.next < words->len) {
        const guint first = parser.next;
        const char *word = take_word(&parser);
        if (word[0] != '-' && g_str_has_suffix(word, ".o"))
            words_add(line->objects, word);
        else if (word[0] != '-')
            add_input(&parser, first, g_strdup(word), false);
        else if (!take_state(&parser, word))
            take_option(&parser, first, word);
    }
    for (guint i = 0; i < folders->len; i++)
        search_add_folder(&line->search, folders->pdata[i]);
}

void line_clear(Line *line)
{
    for (guint i = 0; i < line->inputs->len; i++)
        g_free(g_array_index(line->inputs, LineInput, i).word);
    g_array_unref(line->inputs);
    g_ptr_array_unref(line->objects);
    g_ptr_array_unref(line->run_paths);
    g_ptr_array_unref(line->search.folders);
}
