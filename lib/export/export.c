#include "lib/export/export.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/options.h"
#include "lib/basics/words.h"

#include <stdio.h>
#include <stdlib.h>

#define FORMAT_NAMES "otf2", "chrome", "paraver", "cube", "tau", "callgrind", "folded"

int export_run(Folder *folder, const ReadOptions *options, const char *format, const char *output)
{
    static const struct {
        Exporter *write;
        const char *suffix;
    } formats[] = {
        {export_otf2, ".otf2"},     {export_chrome, ".json"}, {export_paraver, ".prv"},
        {export_cube, ".cubex"},    {export_tau, ".tau"},     {export_callgrind, ".callgrind"},
        {export_folded, ".folded"},
    };
    if (!format)
        die_of_usage(
            "export: needs --format=otf2, chrome, paraver, cube, tau, callgrind or folded");
    const int chosen = options_choose("--format", format, WORDS(FORMAT_NAMES));
    g_autofree char *usual = folder_name_with(folder, formats[chosen].suffix),
                    *shown = words_printable(usual);
    formats[chosen].write(folder, options, output ? output : usual);
    if (!output)
        puts(shown);
    return folder->unreadable ? EXIT_FAILURE : EXIT_SUCCESS;
}
