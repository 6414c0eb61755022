/* Reading debug information with libdw. */
#ifndef WRAP_DEBUG_H
#define WRAP_DEBUG_H

#include <elfutils/libdwfl.h>

/* A session for files on disk. It finds separate debug files, and asks no server. */
Dwfl *debug_begin();
/* An attribute of the entry or of its declaration; or nullptr. */
const char *debug_text(Dwarf_Die *die, unsigned name);
bool debug_flag(Dwarf_Die *die, unsigned name);
/* The entry that an attribute refers to, in `result`; or nullptr. */
Dwarf_Die *debug_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *result);

#endif
