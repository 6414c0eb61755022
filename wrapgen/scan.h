/* Finds an archive's functions, and decides which can be wrapped without changing a program. */
#ifndef WRAP_SCAN_H
#define WRAP_SCAN_H

#include "lib/choice/choice.h"
#include "lib/choice/function.h"
#include "wrapgen/archive.h"
#include "wrapgen/object.h"

typedef struct {
    Object *object;      /* nullptr if the member is passed through unread */
    const char *trouble; /* why its code cannot be wrapped, or nullptr */
    GHashTable *defined; /* its Functions, by each of their symbols */
} ScannedMember;

typedef struct {
    Archive *archive;
    const Target *target; /* the host's if no member shows one */
    ScannedMember *members;
    guint member_count;
    GPtrArray *functions;
    GHashTable *by_symbol; /* arrays of Functions; `f@@V2` is also under `f` */
} Scan;

/* Dies with a message if a member is damaged or for another processor. Gives the archive an index
 * if it has none. The archive must outlive the scan. */
Scan *scan_archive(Archive *archive, const Choice *choice, const Recipe *recipe);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

/* A function of this name that gets a trampoline, or nullptr. */
const Function *scan_find_wrapped(const Scan *scan, const char *symbol);
bool scan_has_debug_information(const Scan *scan);
/* One line that names the members that cannot be wrapped and the remedy, or nullptr. */
char *scan_describe_trouble(const Scan *scan);

/* Says whether a section's references to functions only describe their code (debug information,
 * unwind tables), so that they must keep pointing at the code. */
bool section_describes_code(const Section *section);
/* Skips the functions that could not keep one address. */
void scan_skip_hazards(const Scan *scan);

#endif
