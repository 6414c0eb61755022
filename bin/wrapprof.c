#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"
#include "lib/export/export.h"
#include "lib/page/page.h"
#include "lib/report/diff.h"
#include "lib/report/formula.h"
#include "lib/report/top.h"
#include "lib/report/view.h"
#include "lib/run/control.h"
#include "lib/run/merge.h"
#include "lib/run/read.h"

#include <stdlib.h>

static const char help[] =
    "Usage: wrapprof [COMMAND] [OPTIONS] [RUN]\n"
    "\n"
    "Reads a run: a folder that a wrapped program left, by default the newest here,\n"
    "or a merged file.\n"
    "\n"
    "  report    time by library and by function (the default)\n"
    "  tree      which function made each call, and from which line\n"
    "  source    the source around each call site, with its figures\n"
    "  filter    print a filter file for the short functions that distort the run\n"
    "  coverage  each library's functions: called, only referred to, or not used\n"
    "  diff      compare two runs; with more, a scaling table\n"
    "  top       watch a running job: rates, and the call that each thread is in\n"
    "  control   switch a running job: --mode=standby|count|profile, --filter=FILE\n"
    "  html      write the whole report as one page (-o FILE)\n"
    "  export    write it for another viewer (-o OUT): --format=otf2|chrome|paraver\n"
    "            for a trace, --format=cube|tau|callgrind|folded for any run\n"
    "  merge     write the run as one file (-o FILE)\n"
    "  collect   copy this node's local recordings into the run, from a job script\n"
    "\n"
    "  --sort=self|total|calls|longest|name\n"
    "                          the order of rows\n"
    "  --limit=N               rows to show, in a tree under each row; 0 for all\n"
    "  --depth=N               levels of nested calls to show in a tree\n"
    "  --by=function|site|arguments\n"
    "                          what a report's rows are; the last is for csv\n"
    "  --rank=N, --thread=N    only this rank, or this thread of each process\n"
    "  --derive=NAME=EXPR      a column made of counters, calls and seconds\n"
    "  --context=N             lines of source around a call site\n"
    "  --source-path=FOLDER    where sources are that have moved; may be repeated\n"
    "  --threshold=PERCENT     diff ends with status 1 if something grew by more\n"
    "  --interval=SECONDS      between top's pictures\n"
    "  --format=text|csv|json  csv and json give all rows, and times in seconds\n"
    "  --help, --version\n"
    "\n"
    "A function's total time includes the measured calls under it; its self time\n"
    "leaves them out. Both are sums over threads and ranks.\n"
    "\n"
    "Examples:\n"
    "  wrapprof\n"
    "  wrapprof tree --depth=1 --rank=3\n"
    "  wrapprof report --sort=calls --limit=10 wrap-app-0f3k9x2m\n"
    "  wrapprof --derive='misses/s=cache-misses/seconds'\n"
    "  wrapprof diff --threshold=10 before after\n"
    "  wrapprof html -o report.html\n"
    "  wrapprof export --format=chrome -o trace.json\n"
    "  wrapprof --format=csv > functions.csv\n";

typedef enum {
    REPORT,
    TREE,
    SOURCE,
    FILTER,
    COVERAGE,
    DIFF,
    TOP,
    HTML,
    EXPORT,
    MERGE,
    COLLECT,
    CONTROL
} Command;
#define COMMAND_NAMES                                                                           \
    "report", "tree", "source", "filter", "coverage", "diff", "top", "html", "export", "merge", \
        "collect", "control"

typedef struct {
    Command command;
    char **runs; /* up to a nullptr */
    const char *output;
    double threshold, interval;
    const char *format, *sort, *limit, *context, *mode, *filter;
    GPtrArray *formulas, *source_folders;
    ReadOptions read;
    ViewOptions view;
} Options;

static int read_index(const char *option)
{
    return (int)MIN(options_number(option, optarg), G_MAXINT);
}

static void take_rows(ViewOptions *view, const char *word)
{
    enum { FUNCTION, SITE, ARGUMENTS };
    const int rows = options_choose("--by", word, WORDS("function", "site", "arguments"));
    view->by_site = rows == SITE;
    view->by_arguments = rows == ARGUMENTS;
}

static void take_option(Options *options, int letter)
{
    switch (letter) {
    case 's':
        options->sort = optarg;
        break;
    case 'n':
        options->limit = optarg;
        break;
    case 'd':
        options->view.depth = options_number("--depth", optarg);
        break;
    case 'b':
        take_rows(&options->view, optarg);
        break;
    case 'r':
        options->read.rank = read_index("--rank");
        break;
    case 't':
        options->read.thread = read_index("--thread");
        break;
    case 'D':
        words_add(options->formulas, optarg);
        break;
    case 'c':
        options->context = optarg;
        break;
    case 'p':
        if (!g_file_test(optarg, G_FILE_TEST_IS_DIR))
            die("--source-path=%s: no such folder", optarg);
        words_add(options->source_folders, optarg);
        break;
    case 'T':
        options->threshold = options_real("--threshold", optarg);
        break;
    case 'i':
        options->interval = MAX(options_real("--interval", optarg), 0.01);
        break;
    case 'm':
        options->mode = optarg;
        break;
    case 'F':
        options->filter = optarg;
        break;
    case 'o':
        options->output = optarg;
        break;
    default:
        options->format = optarg;
    }
}

static void read_options(Options *options, int count, char **arguments)
{
    static const struct option known[] = {
        {"sort", required_argument, nullptr, 's'},
        {"limit", required_argument, nullptr, 'n'},
        {"depth", required_argument, nullptr, 'd'},
        {"by", required_argument, nullptr, 'b'},
        {"rank", required_argument, nullptr, 'r'},
        {"thread", required_argument, nullptr, 't'},
        {"derive", required_argument, nullptr, 'D'},
        {"context", required_argument, nullptr, 'c'},
        {"source-path", required_argument, nullptr, 'p'},
        {"threshold", required_argument, nullptr, 'T'},
        {"interval", required_argument, nullptr, 'i'},
        {"format", required_argument, nullptr, 'f'},
        {"mode", required_argument, nullptr, 'm'},
        {"filter", required_argument, nullptr, 'F'},
        {"output", required_argument, nullptr, 'o'},
        OPTIONS_COMMON,
    };
    for (int letter; (letter = options_next(count, arguments, ":n:o:h", known, help)) >= 0;)
        take_option(options, letter);
    const int command = optind < count ? words_index(WORDS(COMMAND_NAMES), arguments[optind]) : -1;
    optind += command >= 0;
    if (command == DIFF && count - optind < 2)
        die_of_usage("diff: needs two runs or more; see --help");
    if (command != DIFF && count - optind > 1)
        die_of_usage("%s: takes a command and one run; see --help", arguments[optind]);
    options->command = command >= 0 ? (Command)command : REPORT;
    options->runs = arguments + optind;
    if (options->output && (options->command < HTML || options->command >= COLLECT))
        die_of_usage("-o %s: this command prints its result; use > instead", options->output);
    if ((options->mode || options->filter) && options->command != CONTROL)
        die_of_usage("--mode and --filter go with the command control; see --help");
    if (options->command >= MERGE && (options->read.rank != ANY || options->read.thread != ANY))
        die_of_usage("%s: takes the whole run; leave out --rank and --thread",
                     WORDS(COMMAND_NAMES)[options->command]);
}

constexpr int ROWS = 30;
constexpr int SIDE_ROWS = 10;
constexpr int CONTEXT = 2;
constexpr int PAGE_CONTEXT = 5;

static void settle_view(Options *options)
{
    ViewOptions *view = &options->view;
    view->format = options->format && options->command != EXPORT ? options_format(options->format)
                                                                 : FORMAT_TEXT;
    view->sort = options->sort ? (SortKey)options_choose("--sort", options->sort, WORDS(SORT_NAMES))
                 : options->command != REPORT ? SORT_TOTAL
                                              : SORT_SELF;
    view->limit = options->limit ? options_number("--limit", options->limit)
                  : view->format == FORMAT_TEXT && options->command != HTML ? ROWS
                                                                            : 0;
    view->side_limit = options->limit ? view->limit : SIDE_ROWS;
    view->context = options->context           ? options_number("--context", options->context)
                    : options->command == HTML ? PAGE_CONTEXT
                                               : CONTEXT;
    view->source_folders = options->source_folders;
    const bool by_function =
        options->command == FILTER ||
        (options->command == REPORT && !view->by_site && view->format != FORMAT_JSON);
    options->read.sites = options->command == COVERAGE ? SITES_NONE
                          : by_function                ? SITES_OBSERVED
                                                       : SITES_ALL;
}

static int compare_runs(const Options *options)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    bool whole = true;
    for (char **path = options->runs; *path; path++) {
        g_autoptr(Folder) folder = folder_open(*path);
        g_ptr_array_add(runs, run_read(folder, &options->read));
        whole &= !folder->unreadable;
    }
    return view_diff(runs, &options->view, options->threshold) && whole ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE;
}

static int run_command(Options *options)
{
    static void (*const views[])(const Run *, const ViewOptions *) = {
        view_report, view_tree, view_source, view_filter, view_coverage};
    settle_view(options);
    if (options->command == DIFF)
        return compare_runs(options);
    if (options->command == TOP) {
        view_top(options->runs[0], &options->read, &options->view, options->interval);
        return EXIT_SUCCESS;
    }
    g_autoptr(Folder) folder = folder_open(options->runs[0]);
    if (options->command == MERGE)
        return run_merge(folder, options->output);
    if (options->command == COLLECT)
        return run_collect(folder);
    if (options->command == CONTROL)
        return run_control(folder, options->mode, options->filter);
    if (options->command == EXPORT)
        return export_run(folder, &options->read, options->format, options->output);
    if (options->command == HTML)
        return page_write(folder, &options->read, options->view, options->formulas,
                          options->output);
    g_autoptr(Run) run = run_read(folder, &options->read);
    g_autoptr(GPtrArray) formulas = formulas_for(run, options->formulas);
    options->view.formulas = formulas;
    views[options->command](run, &options->view);
    return run->unreadable ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    diagnostics_start("wrapprof");
    g_autoptr(GPtrArray) formulas = words_new();
    g_autoptr(GPtrArray) source_folders = words_new();
    Options options = {
        .formulas = formulas, .source_folders = source_folders, .threshold = -1, .interval = 1};
    options.read = READ_ALL;
    read_options(&options, count, arguments);
    return finish_output(run_command(&options));
}
