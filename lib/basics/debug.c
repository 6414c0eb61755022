#include "lib/basics/debug.h"

#include "lib/basics/words.h"
#include "runtime/common/text.h"

#include <stdlib.h>

/* When libdw's usual search finds nothing, it loads the client for a server, which takes as long as
 * a report. So it is asked only for a file that is there. */
static int find_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word sum, char **found)
{
    const int file = dwfl_build_id_find_debuginfo(module, user, name, base, path, link, sum, found);
    if (file >= 0 || !path)
        return file;
    g_autofree char *real = realpath(path, nullptr);
    g_autofree char *usual = g_strconcat(string_basename(path), ".debug", nullptr);
    bool exists = link && g_file_test(link, G_FILE_TEST_EXISTS);
    for (const char *const *place = WORDS(path, real); *place; place++) {
        g_autofree char *folder = g_path_get_dirname(*place);
        const char *const parents[][2] = {
            {folder, ""}, {folder, ".debug"}, {"/usr/lib/debug", folder}};
        for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
            g_autofree char *candidate =
                g_build_filename(parents[i][0], parents[i][1], link ? link : usual, nullptr);
            exists |= g_file_test(candidate, G_FILE_TEST_EXISTS);
        }
    }
    return exists ? dwfl_standard_find_debuginfo(module, user, name, base, path, link, sum, found)
                  : -1;
}

Dwfl *debug_begin()
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    unsetenv("DEBUGINFOD_URLS"); /* we neither wait for a server nor tell it what is read */
    return dwfl_begin(&callbacks);
}

const char *debug_text(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

bool debug_flag(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    bool flag = false;
    dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag);
    return flag;
}

Dwarf_Die *debug_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *result)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result);
}
