#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "lib/report/view.h"
#include "lib/run/folder.h"

#include <stdlib.h>

static const char help[] =
    "Usage: wrapprof [COMMAND] [OPTIONS] [RUN]\n"
    "\n"
    "Reads a run: a folder that a wrapped program left, by default the newest here.\n"
    "\n"
    "  report    time by library and by function (the default)\n"
    "  tree      which function made each call, and from which line\n"
    "\n"
    "  --sort=KEY              self, total, calls, longest or name\n"
    "  --limit=N               rows to show, in a tree under each row; 0 for all\n"
    "  --depth=N               levels of nested calls to show in a tree\n"
    "  --format=text|csv|json  csv and json give all rows, and times in seconds\n"
    "  --help, --version\n"
    "\n"
    "A function's total time includes the measured calls under it; its self time\n"
    "leaves them out.\n"
    "\n"
    "Examples:\n"
    "  wrapprof\n"
    "  wrapprof tree --depth=1\n"
    "  wrapprof report --sort=calls --limit=10 wrap-app-0f3k9x2m\n"
    "  wrapprof --format=csv > functions.csv\n";

enum { REPORT, TREE, UNSET = -1, TEXT_ROWS = 30 };

int main(int count, char **arguments)
{
    static const struct option known[] = {
        {"sort", required_argument, NULL, 's'},
        {"limit", required_argument, NULL, 'n'},
        {"depth", required_argument, NULL, 'd'},
        {"format", required_argument, NULL, 'f'},
        OPTIONS_COMMON,
    };
    diagnostics_start("wrapprof");
    ViewOptions options = {0};
    int sort = UNSET;
    const char *limit = NULL;
    for (int letter; (letter = options_next(count, arguments, ":n:h", known, help)) >= 0;) {
        if (letter == 's')
            sort = options_choose("--sort", optarg, WORDS(SORT_NAMES));
        else if (letter == 'n')
            limit = optarg;
        else if (letter == 'd')
            options.depth = options_number("--depth", optarg);
        else
            options.format = options_format(optarg);
    }
    const int command =
        optind < count ? words_index(WORDS("report", "tree"), arguments[optind]) : UNSET;
    optind += command != UNSET;
    if (count - optind > 1)
        die_of_usage("%s: takes a command (report or tree) and one run; see --help",
                     arguments[optind]);
    options.sort = sort != UNSET ? (SortKey)sort : command == TREE ? SORT_TOTAL : SORT_SELF;
    options.limit = limit                           ? options_number("--limit", limit)
                    : options.format == FORMAT_TEXT ? TEXT_ROWS
                                                    : 0;

    g_autoptr(Run) run = run_read(arguments[optind]);
    (command == TREE ? view_tree : view_report)(run, &options);
    return finish_output(run->unreadable ? EXIT_FAILURE : EXIT_SUCCESS);
}
