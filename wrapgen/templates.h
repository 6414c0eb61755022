/* Copies the target's assembled templates (arch/TARGET/templates.S) into an object. Each copy has
 * an unwind entry, and most a section of their own, so that --gc-sections drops it with its
 * function. */
#ifndef WRAP_TEMPLATES_H
#define WRAP_TEMPLATES_H

#include "wrapgen/object.h"

typedef enum { TEMPLATE_ENTRY, TEMPLATE_INSIDE, TEMPLATE_INDIRECT, TEMPLATE_LOADED } Template;

/* Set the first three; the rest starts as zeros. */
struct Stamper {
    const Object *templates;
    Object *object;
    uint32_t mark;
    uint32_t unwind_section;
    size_t common_entry; /* the offset of the CIE */
    uint32_t runtime_symbols[2];
};

/* Returns a nameless local function symbol that covers the copy. */
Symbol template_stamp(Stamper *stamper, Template template, Blanks blanks);
/* Adds an undefined symbol that the linker must find in the same module. */
uint32_t template_import(Object *object, const char *name);
/* Adds a symbol for a section, and returns it. */
uint32_t template_anchor(Object *object, uint32_t section);

#endif
