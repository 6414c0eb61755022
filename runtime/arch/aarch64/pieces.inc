/* The pieces that trampoline.S is made of. Its head says which register holds what. */
#define STUBS_MAGIC 0x77726170          /* the second word of each page of stubs */

/* ---- Unwinding ---- */

/* The frame has size zero, at which libgcc would take it for its caller's. So the CFA is 8 higher,
 * and sp has a rule of its own.
 *
 * The return address is in the table, and each page of stubs starts with the distance from the stubs
 * to the table. libgcc and gdb know the stub by x30, and libgcc has no pc. LLVM's unwinder has a pc,
 * and leaves x30 at a place in its own code, whose page lacks the magic. */
.macro cfi_in_stub
    .cfi_def_cfa sp, 8
    .cfi_escape 0x16, 31, 2, 0x8f, 0                /* DW_CFA_val_expression sp: breg31 0 */
    .cfi_escape 0x10, 30, 38                        /* DW_CFA_expression x30 */
    .cfi_escape 0x8e, 0, 0x40, 0x24, 0x40, 0x25     /* breg30 0, lit16, shl, lit16, shr */
    .cfi_escape 0x12, 0x0b, 0, 0xf0, 0x1a           /* dup, const2s -4096, and */
    .cfi_escape 0x23, 8, 0x94, 4                    /* plus_uconst 8, deref_size 4 */
    .cfi_escape 0x0c, 0x70, 0x61, 0x72, 0x77, 0x29  /* const4u STUBS_MAGIC, eq */
    .cfi_escape 0x28, 4, 0                          /* bra past the next line */
    .cfi_escape 0x13, 0x92, 32, 0                   /* drop, bregx pc 0 */
    .cfi_escape 0x09, 0xe0, 0x1a                    /* const1s -32, and: the stub */
    .cfi_escape 0x12, 0x0b, 0, 0xf0, 0x1a           /* dup, const2s -4096, and */
    .cfi_escape 0x06, 0x22                          /* deref, plus */
.endm

/* ---- Pieces ---- */

.macro save_registers
    stp     x0, x1, [sp, #-ROOM]!
    .cfi_def_cfa_offset ROOM
    stp     x2, x3, [sp, #16]
    stp     x4, x5, [sp, #32]
.endm

.macro restore_registers
    .cfi_remember_state
    ldp     x4, x5, [sp, #32]
    ldp     x2, x3, [sp, #16]
    ldp     x0, x1, [sp], #ROOM
    .cfi_def_cfa_offset 0
.endm

.macro load_thread
    mrs     x17, tpidr_el0
    adrp    x1, :gottprel:this_thread
    ldr     x1, [x1, :gottprel_lo12:this_thread]
    ldr     x17, [x17, x1]
.endm

/* Goes to `otherwise` if there is no Thread yet, or if the process is asked to take orders. */
.macro find_thread otherwise
    load_thread
    cbz     x17, \otherwise
    ldr     x0, [x17, #THREAD_BELL]
    ldr     w0, [x0]
    cmp     w0, #WRAP_BELL_RUNG
    b.eq    \otherwise
.endm

/* Calls C code with x16 and the slot, by one of support.S's keepers. The call site is in the slot
 * for only that long, or it would pass for a saved return address. */
.macro ask function, keeper
    str     x30, [sp, #SLOT]
    .cfi_remember_state
    .cfi_offset x30, -8
    address_of x0, \function
    bl      \keeper
    ldr     x30, [sp, #SLOT]
    .cfi_restore_state
    str     xzr, [sp, #SLOT]
.endm

/* Adds to the word at x3. A signal in between makes the store fail. */
.macro add_exclusively amount
.Lagain\@:
    ldxr    x1, [x3]
    add     x1, x1, \amount
    stxr    w2, x1, [x3]
    cbnz    w2, .Lagain\@
.endm

/* Counts a call of Path x16, and leaves its node in x0. */
.macro count_call
    ldr     x0, [x16, #PATH_NODE]
    add     x3, x0, #NODE_CALLS
    add_exclusively #1
.endm

/* Goes to `otherwise` in a forked child, where the Thread is still the parent's. */
.macro check_pulse otherwise
    ldr     x0, [x17, #THREAD_PULSE]
    ldrb    w1, [x0, #PULSE_ALIVE]
    cbz     w1, \otherwise
.endm

/* Finds the Path for the context in x2, the descriptor and the site in x30. Leaves it in x0.
 * A forked child has no hints, so it always comes to the check of the pulse. */
.macro find_path mode
    ldr     w0, [x16, #DESCRIPTOR_ID]
    orr     x2, x2, x0
    add     x0, x30, x16
    and     x0, x0, #4 * (HINT_COUNT - 1)
    sub     x5, x17, #8 * HINT_COUNT
    add     x5, x5, x0, lsl #1
    ldr     x0, [x5, #THREAD_HINTS + 8 * HINT_COUNT]
    cbz     x0, .Lsearch_\mode
    ldp     x3, x4, [x0, #PATH_KEY]
    cmp     x3, x2
    ccmp    x4, x30, #0, eq
    b.ne    .Lsearch_\mode
.endm

/* Ends with the key in x2 if there is no such Path. */
.macro find_path_further mode
.Lsearch_\mode:
    check_pulse .Lslow_\mode
    ldr     x1, [x17, #THREAD_TABLE]
    add     x0, x2, x30
    mov     x3, #PATH_HASH_FACTOR & 0xffff
    movk    x3, #PATH_HASH_FACTOR >> 16, lsl #16
    mul     x0, x0, x3
    ldr     w3, [x1, #TABLE_MASK]
    and     x0, x3, x0, lsr #PATH_HASH_SHIFT
    add     x1, x1, #TABLE_BUCKETS
    ldr     x0, [x1, x0, lsl #3]
.Ltry_\mode:
    cbz     x0, .Lnot_there_\mode
    ldp     x3, x4, [x0, #PATH_KEY]
    cmp     x3, x2
    ccmp    x4, x30, #0, eq
    b.ne    .Lnext_\mode
    str     x0, [x5, #THREAD_HINTS + 8 * HINT_COUNT]
    b       .Lfound_\mode
.Lnext_\mode:
    ldr     x0, [x0, #PATH_NEXT]
    b       .Ltry_\mode
.Lnot_there_\mode:
.endm

/* Turns the gate in x16 into the Path for the call's arguments, in x0. */
.macro choose_variant
    ask     arguments_find, keep_with_arguments
    cbnz    x0, .Lchosen\@
    ask     arguments_add, keep_shielded_with_arguments
.Lchosen\@:
.endm

/* Goes on to the function at x16, never to see it return. */
.macro jump
    restore_registers
    br      x16
    .cfi_restore_state
.endm

.macro jump_to_body
    ldr     x16, [x16, #PATH_BODY]
    jump
.endm

/* Turns the descriptor in x16 into its function. */
.macro find_body scratch
    ldrsw   \scratch, [x16, #DESCRIPTOR_BODY]!
    add     x16, x16, \scratch
.endm

/* Gives the time since the thread's last event, up to x5, to the node in x0. If a signal handler has
 * got in between, it has done that already. */
.macro charge
    add     x3, x17, #THREAD_LAST
.Ltry\@:
    ldxr    x4, [x3]
    subs    x4, x5, x4
    b.ls    .Lcharged\@
    stxr    w2, x5, [x3]
    cbnz    w2, .Ltry\@
    add     x3, x0, #NODE_SELF
    add_exclusively x4
.Lcharged\@:
.endm

/* Leaves the time in x5. */
.macro read_clock mode
    .ifc \mode, counter
    mrs     x5, cntvct_el0
    .endif
    .ifc \mode, monotonic
    ask     clock_monotonic, keep
    mov     x5, x0
    .endif
    .ifc \mode, light
    ldr     x5, [x17, #THREAD_PULSE]
    ldr     x5, [x5, #PULSE_TICK]
    str     x5, [x17, #THREAD_CALM]
    .endif
.endm

/* Gives the time up to now to the innermost frame. Leaves its node in x0. */
.macro take_time mode
    read_clock \mode
    ldr     x0, [x17, #THREAD_TOP]
    ldr     x0, [x0, #FRAME_NODE]
    charge
.endm

.macro fill_frame
    stp     x2, x16, [x1, #FRAME_STACK]
    stp     x0, x5, [x1, #FRAME_NODE]
.endm

/* Counts the call of Path x16 and opens its frame. */
.macro open_frame mode
    .ifc \mode, light                   /* the tick seldom moves */
    ldr     x5, [x17, #THREAD_CALM]
    cbnz    x5, .Ltimed\@
    .endif
    take_time \mode
.Ltimed\@:
    count_call
    ldr     x1, [x17, #THREAD_TOP]
    add     x1, x1, #FRAME_SIZE
    add     x2, sp, #SLOT
    fill_frame
    str     x1, [x17, #THREAD_TOP]
    fill_frame                          /* a signal handler may have used it before it was ours */
    str     x5, [x0, #NODE_OPENED]
    .ifnc \mode, light
    ldrb    w0, [x17, #THREAD_PROBED]
    cbz     w0, .Lopened\@
    ask     probe_catch_up, keep
.Lopened\@:
    .endif
.endm
