/* What the assembly for every processor starts with. */

/* A linked program keeps a marking only if every object has it. This code needs no executable
 * stack, and has the `features` of the GNU property `type`. */
.macro markings type, features
    .section .note.GNU-stack, "", %progbits
    .section .note.gnu.property, "a", %note
    .balign 8
    .long 4, 16, 5              /* name size, contents size, NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long \type, 4, \features, 0
.endm

.macro function name, alignment=16
    .globl \name
    .hidden \name
    .type \name, %function
    .balign \alignment
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm
