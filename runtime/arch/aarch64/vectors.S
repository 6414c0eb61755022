/* Keeping the vector registers, which may be Advanced SIMD's, SVE's or those of SME's streaming
 * mode. An ArchVectors holds which of these, FPSR and FPCR, and then the registers. */
#include "runtime/arch/aarch64/common.inc"

    .arch   armv8.2-a+sve

#define HEAD 32
#define HAS_SVE 0                       /* bits of the features, and of the kind */
#define HAS_SME 1
#define KNOWN 2
#define STREAMING_CONTROL S3_3_C4_C2_2  /* SVCR */
#define START_STREAMING .inst 0xd503437f
#define STOP_STREAMING .inst 0xd503427f

    .bss
    .balign 4
features:                       /* asked once: the kernel emulates these registers */
    .long   0

/* Leaves the kind in w9: 0 for Advanced SIMD alone, and HAS_SME only while streaming. */
.macro find_kind
    adrp    x11, features
    ldr     w9, [x11, :lo12:features]
    tbnz    w9, #KNOWN, 1f
    mrs     x9, id_aa64pfr0_el1
    tst     x9, #0xf << 32
    cset    w9, ne
    mrs     x10, id_aa64pfr1_el1
    tst     x10, #0xf << 24
    cset    w10, ne
    orr     w9, w9, w10, lsl #HAS_SME
    orr     w9, w9, #1 << KNOWN
    str     w9, [x11, :lo12:features]
1:  mov     x10, #0
    tbz     w9, #HAS_SME, 2f
    mrs     x10, STREAMING_CONTROL
2:  and     w9, w9, #1 << HAS_SVE
    bfi     w9, w10, #HAS_SME, #1
.endm

/* `move` is ldr or str. x11 is past the head. */
.macro each_register move
    cbz     w9, 3f
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move   p\n, [x11, #\n, mul vl]
    .endr
3:  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    cbz     w9, 4f
    \move   z\n, [x11, #\n + 2, mul vl]
    b       5f
4:  \move   q\n, [x11, #16 * \n]
5:
    .endr
.endm

/* These two take the ArchVectors in `place`, and change x9 to x11 only. */
.macro save place
    mrs     x10, fpsr
    mrs     x11, fpcr
    stp     x9, x10, [\place]
    str     x11, [\place, #16]
    add     x11, \place, #HEAD
    each_register str
    tbz     w9, #HAS_SME, 6f
    STOP_STREAMING
6:
.endm

.macro restore place
    ldp     x9, x10, [\place]
    tbz     w9, #HAS_SME, 6f
    START_STREAMING
6:  ldr     x11, [\place, #16]
    msr     fpsr, x10
    msr     fpcr, x11
    add     x11, \place, #HEAD
    each_register ldr
.endm

    .text
function arch_save_vectors
    BTI_C
    find_kind
    save    x0
    ret
end arch_save_vectors

function arch_restore_vectors
    BTI_C
    restore x0
    ret
end arch_restore_vectors

function arch_shelter
    open_function
    find_kind
    cbz     w9, 7f
    addvl   sp, sp, #-17
    addvl   sp, sp, #-17
    sub     sp, sp, #HEAD
    save    sp
7:  blr     x7
    mov     x9, sp
    cmp     x9, x29
    b.eq    8f
    restore sp
8:  close_function
end arch_shelter

function arch_bare_syscall
    BTI_C
    mov     x8, x6
    svc     #0
    ret
end arch_bare_syscall
