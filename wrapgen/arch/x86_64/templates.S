/* The code that wrapgen copies into a library's members. It is never linked as it is: each section
 * is one template, and each name in capitals is filled in (templates.h). Like the trampoline, these
 * change no register but the flags, and may use the red zone. */
#include "runtime/layout.h"
#include "runtime/arch/x86_64/common.inc"

    .hidden WRAP_ACTIVE, WRAP_ENTRY

/* Takes the function's name and address. The mark is never 0, and the same for a whole library. */
    .section .text.entry, "ax", @progbits
    .balign 16
.Lentry:
    endbr64
    testl   $MARK, WRAP_ACTIVE(%rip)
.Lbypass:
    jz      BODY@PLT
    cmpb    $1, DESCRIPTOR + DESCRIPTOR_BYPASS(%rip)
    je      BODY@PLT
    mov     %r11, -8(%rsp)
    lea     DESCRIPTOR(%rip), %r11
    jmp     *WRAP_ENTRY(%rip)

/* Takes the library's own calls. They go wherever the linker sends the function's name, so that
 * overrides and `ld --wrap` work; but if that is an entry with this library's mark, they bypass
 * the measurement. The comparison leaves the zero flag set for the bypass. */
    .section .text.inside, "ax", @progbits
    .balign 16
    endbr64
    mov     %r11, -8(%rsp)
    mov     FUNCTION@GOTPCREL(%rip), %r11
    cmpl    $MARK, .Lbypass - .Lentry - 4(%r11)
    lea     .Lbypass - .Lentry(%r11), %r11
    mov     %r11, -16(%rsp)
    mov     -8(%rsp), %r11
    jne     FUNCTION@PLT
    notrack jmp *-16(%rsp)

/* Gives an IFUNC a fixed address to call. */
    .section .text.indirect, "ax", @progbits
    .balign 16
    endbr64
    jmp     BODY@PLT

/* The unwind rules of all three: the return address is on top of the stack. */
    .section .cie, "a", @progbits
    .long   20, 0
    .byte   1
    .asciz  "zR"
    .byte   1, 0x78, 16         /* code and data factors 1 and -8; the return address's column */
    .byte   1, 0x1b             /* addresses are 32 bits, relative */
    .byte   0x0c, 7, 8          /* DW_CFA_def_cfa %rsp, 8 */
    .byte   0x90, 1, 0, 0       /* DW_CFA_offset %rip, -8 */
