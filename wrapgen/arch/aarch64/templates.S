/* The code that wrapgen copies into a library's members; x86_64/templates.S says what each part is
 * for. Like a linker's veneers, these change no register but x16, x17 and the flags. */
#include "runtime/layout.h"
#include "runtime/arch/aarch64/common.inc"

    .hidden WRAP_ACTIVE, WRAP_ENTRY

    .section .text.entry, "ax", %progbits
    .balign 16
.Lentry:
    BTI_C
    address_of x16, WRAP_ACTIVE
    ldar    w16, [x16]
    cbz     w16, .Lbypass
    address_of x16, DESCRIPTOR
    ldrb    w17, [x16, #DESCRIPTOR_BYPASS]
    cbnz    w17, .Lbypass
    adrp    x17, WRAP_ENTRY
    ldr     x17, [x17, :lo12:WRAP_ENTRY]
    br      x17
.Lbypass:
    BTI_C
    b       BODY
.Lmark:
    .long   MARK

/* A call to a weak function that is not there does nothing, and that stays so. */
    .section .text.inside, "ax", %progbits
    .balign 16
    BTI_C
    adrp    x16, :got:FUNCTION
    ldr     x16, [x16, :got_lo12:FUNCTION]
    cbz     x16, 1f
    ldr     w16, [x16, #.Lmark - .Lentry]
    ldr     w17, 2f
    cmp     w16, w17
    b.ne    3f
    adrp    x16, :got:FUNCTION
    ldr     x16, [x16, :got_lo12:FUNCTION]
    add     x16, x16, #.Lbypass - .Lentry
    br      x16
3:  b       FUNCTION
1:  ret
2:  .long   MARK

    .section .text.indirect, "ax", %progbits
    .balign 16
    BTI_C
    b       BODY

/* Takes a call through a register that seems to hold FUNCTION (loaded_calls.c). If it does, that is
 * one of the library's own calls, and goes to BODY. */
    .section .text.loaded, "ax", %progbits
    mov     x16, xzr            /* the register is filled in */
    adrp    x17, :got:FUNCTION
    ldr     x17, [x17, :got_lo12:FUNCTION]
    cmp     x16, x17
    ccmp    x16, #0, #4, eq
    b.eq    1f
    b       BODY
1:  br      x16

/* The unwind rules of all four: the return address is in x30. */
    .section .cie, "a", %progbits
    .long   20, 0
    .byte   1
    .asciz  "zR"
    .byte   4, 0x78, 30         /* code and data factors 4 and -8; the return address's column */
    .byte   1, 0x1b             /* addresses are 32 bits, relative */
    .byte   0x0c, 31, 0         /* DW_CFA_def_cfa sp, 0 */
    .byte   0, 0, 0, 0
