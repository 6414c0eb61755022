/* An object with nothing but the markings that every object needs. wrapgen adds notes to it. */
#include <common.inc>

    .text
blank:
