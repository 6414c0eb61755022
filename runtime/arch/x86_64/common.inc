/* Says that this code needs no executable stack, and is fit for CET's IBT and shadow stack. A
 * linked program keeps such a marking only if every object has it. */
    .section .note.GNU-stack, "", @progbits

    .section .note.gnu.property, "a", @note
    .balign 8
    .long 4, 16, 5              /* name size, contents size, NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000002, 4, 3, 0   /* GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK */

/* Where the trampoline keeps registers, from the return address. */
#define SAVED_R11 -8
#define SAVED_RAX -16
#define SAVED_RCX -24
#define SAVED_RDX -32
#define SAVED_RSI -40
#define RED_ZONE 128

.macro function name, alignment=16
    .globl \name
    .hidden \name
    .type \name, @function
    .balign \alignment
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm
