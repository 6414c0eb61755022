/* Takes the place of otf2.c in a build without the OTF2 library. */
#include "lib/export/export.h"

#include "lib/basics/diagnostics.h"

void export_otf2(Folder *, const ReadOptions *, const char *)
{
    die("--format=otf2: this wrapprof was built without the OTF2 library; install OTF2 3 (on "
        "Debian, "
        "libopen-trace-format2-dev), then `make clean` and build again");
}
