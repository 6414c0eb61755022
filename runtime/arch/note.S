/* Other copies of the runtime find this one by its note, whatever the linker did to symbols. */
#include "runtime/layout.h"
#include <common.inc>

    .section .note.wrapcc, "a", %note
    .balign 4
    .globl copy_note
    .hidden copy_note
copy_note:
    .long   7, 4, WRAP_NOTE_COPY
    .asciz  WRAP_NOTE_OWNER
    .balign 4
    .long   this_copy - .
