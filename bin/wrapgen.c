#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "runtime/layout.h"
#include "wrapgen/cache_folder.h"
#include "wrapgen/commands.h"

#include <stdlib.h>

static const char help[] =
    "Usage: wrapgen scan LIB                   list each function, and what wrapping does to it\n"
    "       wrapgen rewrite IN.a -o OUT.a      write a wrapped archive that any compiler links\n"
    "       wrapgen rewrite --in-place A.a...  the same in place; keeps A.a.orig\n"
    "       wrapgen check FILE                 say whether and how a file is wrapped\n"
    "       wrapgen list                       show the recipes\n"
    "       wrapgen cache [--clear]            show or empty wrapcc's cache\n"
    "\n"
    "  --scope=api|all         all: also the library's calls to itself\n"
    "  --include=GLOB          wrap only the functions that match\n"
    "  --exclude=GLOB          leave the functions that match alone\n"
    "  --filter=FILE           a Score-P filter file\n"
    "  --name=NAME             the library's name in reports\n"
    "  --default-mode=off|count|light|profile|trace\n"
    "                          for a program that sets no variable; else it is off\n"
    "  --format=text|csv|json  for scan and check\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  wrapgen scan /usr/lib/x86_64-linux-gnu/libfftw3.a --include='fftw_plan*'\n"
    "  wrapgen rewrite libgmp.a -o wrapped/libgmp.a\n"
    "  cc app.c -Lwrapped -lgmp && WRAP_MODE=profile ./a.out && wrapprof\n";

typedef enum { SCAN, REWRITE, CHECK, LIST, CACHE } Command;

typedef struct {
    Choice choice;
    RewriteOptions rewrite;
    Format format;
    const char *output;
    bool in_place, clear;
} Options;

static void read_options(Options *options, int count, char **arguments)
{
    static const struct option known[] = {
        {"scope", required_argument, nullptr, 's'},
        {"include", required_argument, nullptr, 'i'},
        {"exclude", required_argument, nullptr, 'e'},
        {"filter", required_argument, nullptr, 'f'},
        {"name", required_argument, nullptr, 'n'},
        {"default-mode", required_argument, nullptr, 'm'},
        {"format", required_argument, nullptr, 'F'},
        {"output", required_argument, nullptr, 'o'},
        {"in-place", no_argument, nullptr, 'p'},
        {"clear", no_argument, nullptr, 'c'},
        OPTIONS_COMMON,
    };
    for (int letter; (letter = options_next(count, arguments, ":o:h", known, help)) >= 0;) {
        options->in_place |= letter == 'p';
        options->clear |= letter == 'c';
        if (letter == 's')
            choice_set_scope(&options->choice, "--scope", optarg);
        else if (letter == 'i' || letter == 'e')
            words_add(letter == 'i' ? options->choice.includes : options->choice.excludes, optarg);
        else if (letter == 'f')
            choice_add_filter_file(&options->choice, optarg);
        else if (letter == 'n')
            options->rewrite.name = optarg;
        else if (letter == 'm')
            options->rewrite.default_mode =
                options_choose("--default-mode", optarg, WORDS(WRAP_MODE_NAMES)) ? optarg : nullptr;
        else if (letter == 'F')
            options->format = options_format(optarg);
        else if (letter == 'o')
            options->output = optarg;
    }
}

static int rewrite(const Options *options, char **files, int count)
{
    if (options->in_place ? options->output || !count : !options->output || count != 1)
        die_of_usage("rewrite: needs one archive and -o OUT.a, or --in-place and archives");
    if (!options->in_place)
        return command_rewrite(files[0], options->output, options->rewrite);
    for (int i = 0; i < count; i++)
        command_rewrite_in_place(files[i], options->rewrite);
    return EXIT_SUCCESS;
}

static int run(const Options *options, char **words, int count)
{
    const int command =
        count ? words_index(WORDS("scan", "rewrite", "check", "list", "cache"), words[0]) : -1;
    if (command < 0)
        die_of_usage("%s%sneeds a command: scan, rewrite, check, list or cache; see --help",
                     count ? words[0] : "", count ? ": " : "");
    if (command == REWRITE)
        return rewrite(options, words + 1, count - 1);
    const bool takes_file = command == SCAN || command == CHECK;
    if (count != 1 + takes_file)
        die_of_usage("%s: takes %s file; see --help", words[0], takes_file ? "one" : "no");
    if (command == SCAN)
        return command_scan(words[1], &options->choice, options->format);
    if (command == CHECK)
        return command_check(words[1], options->format);
    if (command == LIST)
        return command_list();
    if (options->clear)
        cache_clear();
    cache_print();
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    diagnostics_start("wrapgen");
    Options options = {.rewrite.choice = &options.choice};
    choice_init(&options.choice);
    read_options(&options, count, arguments);
    const int status = run(&options, arguments + optind, count - optind);
    choice_clear(&options.choice);
    return finish_output(status);
}
