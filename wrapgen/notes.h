/* The ELF notes that say how a library was wrapped (runtime/layout.h). They survive `strip`. */
#ifndef WRAP_NOTES_H
#define WRAP_NOTES_H

#include "runtime/layout.h"
#include "wrapgen/archive.h"
#include "wrapgen/object.h"

#define NOTES_MEMBER "wrapcc-settings.o"

/* Adds a note, and returns its section. */
uint32_t notes_add(Object *object, uint32_t type, const GString *contents);
/* Adds a library's parameters (signatures.h), if `lines` has any. */
void notes_add_parameters(Object *object, const char *name, const char *lines);
/* The settings in an archive, as an array of GBytes; none if it is not wrapped. */
GPtrArray *notes_of_archive(const Archive *archive);

#endif
