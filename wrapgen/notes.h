/* The ELF notes that say how a library was wrapped. Their contents are fields
 * (runtime/common/fields.h); they survive `strip`, and the runtime copies them into profiles. */
#ifndef WRAP_NOTES_H
#define WRAP_NOTES_H

#include "wrapgen/archive.h"
#include "wrapgen/object.h"

#define NOTES_MEMBER "wrapcc-settings.o"

/* Adds a note, and returns its section. */
uint32_t notes_add(Object *object, const GString *fields);
/* The notes in an ELF file of any kind, as an array of GBytes. */
GPtrArray *notes_of_elf(Span file);
/* The same for an archive; none if it is not wrapped. */
GPtrArray *notes_of_archive(const Archive *archive);

#endif
