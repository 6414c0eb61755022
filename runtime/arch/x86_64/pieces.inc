/* The pieces that trampoline.S is made of. Its head says which register holds what. */
#define BODY -48
#define NUMBER -56
#define RED_ZONE 128
#define RESUME 4                /* ARCH_RESUME_OFFSET */

/* ---- Unwinding ---- */

/* With the slot dropped, the frame has size zero, at which libgcc would take it for its caller's.
 * So the CFA stays 8 higher and %rsp has a rule of its own (LLVM rejects DW_CFA_val_offset). */
.macro cfi_slot_dropped
    .cfi_def_cfa %rsp, 8
    .cfi_escape 0x16, 7, 2, 0x77, 0     /* DW_CFA_val_expression %rsp: breg7 0 */
    .cfi_offset %rip, -16
.endm

/* The return address is in the table, at the stub that the dropped slot points into. Each page of
 * stubs starts with the distance from the stubs to the table. */
.macro cfi_site_in_table
    .cfi_escape 0x10, 16, 17            /* DW_CFA_expression %rip */
    .cfi_escape 0x77, 0x78, 0x06        /* breg7 -8, deref */
    .cfi_escape 0x09, 0xf0, 0x1a        /* const1s -16, and: the stub */
    .cfi_escape 0x77, 0x78, 0x06
    .cfi_escape 0x0d, 0, 0xf0, 0xff, 0xff, 0x1a     /* const4s -4096, and: its page */
    .cfi_escape 0x06, 0x22              /* deref, plus */
.endm

.macro cfi_ordinary
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rsp
    .cfi_offset %rip, -8
.endm

/* ---- Pieces ---- */

/* Calls a function that keeps all registers, such as one of support.S's keepers, clear of the red zone. */
.macro call_keeping keeper
    lea     -RED_ZONE(%rsp), %rsp
    .cfi_adjust_cfa_offset RED_ZONE
    call    \keeper
    lea     RED_ZONE(%rsp), %rsp
    .cfi_adjust_cfa_offset -RED_ZONE
.endm

.macro load_thread register
    mov     this_thread@gottpoff(%rip), \register
    mov     %fs:(\register), \register
.endm

/* Goes to `otherwise` in a forked child, where the Thread is still the parent's. */
.macro check_pulse thread, otherwise
    mov     THREAD_PULSE(\thread), %rax
    cmpb    $0, PULSE_ALIVE(%rax)
    je      \otherwise
.endm

/* Finds the Path for the key in %rax and the site in the slot. Leaves it in %rdx; changes %rcx.
 * The thread's hints are tried first: their place does not wait for the key. A forked child has
 * none, so it always comes to the check of the pulse. */
.macro hint_place register
    mov     (%rsp), \register
    add     %r11, \register
    and     $THREAD_HINTS - 1, \register
.endm

.macro find_path mode
    hint_place %rdx
    mov     -8 * THREAD_HINTS(%rsi, %rdx, 8), %rdx
    test    %rdx, %rdx
    jz      .Lsearch_\mode
    cmp     %rax, PATH_KEY(%rdx)
    jne     .Lsearch_\mode
    mov     (%rsp), %rcx
    cmp     %rcx, PATH_SITE(%rdx)
    jne     .Lsearch_\mode
.endm

.macro find_path_further mode
.Lsearch_\mode:
    mov     THREAD_PULSE(%rsi), %rdx
    cmpb    $0, PULSE_ALIVE(%rdx)
    je      .Lslow_\mode
    mov     THREAD_TABLE(%rsi), %rcx
    mov     (%rsp), %rdx
    add     %rax, %rdx
    imul    $PATH_HASH_FACTOR, %rdx, %rdx
    shr     $PATH_HASH_SHIFT, %rdx
    and     TABLE_MASK(%rcx), %edx
    mov     TABLE_BUCKETS(%rcx, %rdx, 8), %rdx
    mov     (%rsp), %rcx
    jmp     .Ltry_\mode
.Lnext_\mode:
    mov     PATH_NEXT(%rdx), %rdx
.Ltry_\mode:
    test    %rdx, %rdx
    jz      .Lmissing_\mode
    cmp     %rax, PATH_KEY(%rdx)
    jne     .Lnext_\mode
    cmp     %rcx, PATH_SITE(%rdx)
    jne     .Lnext_\mode
    .ifc \mode, count                   /* there, a hint is counted with no look at its kind */
    cmpb    $PATH_SPLIT, PATH_KIND(%rdx)
    je      .Lfound_\mode
    .endif
    hint_place %rcx
    mov     %rdx, -8 * THREAD_HINTS(%rsi, %rcx, 8)
    jmp     .Lfound_\mode
.endm

/* Asks the C code for the Path. It leaves %rax zero if there is no more to record. */
.macro make_path
    mov     %r11, %rcx
    mov     %rsp, %rdx
    lea     calls_enter(%rip), %rax
    call_keeping keep_shielded
.endm

/* Turns the gate in %r11 into the Path for the call's arguments, in %rdx. */
.macro choose_variant
    mov     %r11, %rcx
    mov     %rsp, %rdx
    lea     arguments_find(%rip), %rax
    call_keeping keep_with_arguments
    test    %rax, %rax
    jnz     .Lchosen\@
    lea     arguments_add(%rip), %rax
    call_keeping keep_shielded_with_arguments
.Lchosen\@:
    mov     %rax, %rdx
.endm

.macro restore_registers shift=0
    mov     SAVED_RAX + \shift(%rsp), %rax
    mov     SAVED_RCX + \shift(%rsp), %rcx
    mov     SAVED_RDX + \shift(%rsp), %rdx
    mov     SAVED_RSI + \shift(%rsp), %rsi
    mov     SAVED_R11 + \shift(%rsp), %r11
.endm

/* Goes on to the function of the Path in %r11, never to see it return. */
.macro jump_to_body
    mov     PATH_BODY(%r11), %rax
    mov     %rax, BODY(%rsp)
    restore_registers
    jmp     *BODY(%rsp)
.endm

/* The same for the descriptor in %r11. */
.macro jump_unrecorded
    movslq  DESCRIPTOR_BODY(%r11), %rax
    lea     DESCRIPTOR_BODY(%r11, %rax), %rax
    mov     %rax, BODY(%rsp)
    restore_registers
    jmp     *BODY(%rsp)
.endm

/* Gives the time since the thread's last event to the node of frame %rcx. If a signal handler has
 * got in between, it has done that already. */
.macro charge
    mov     THREAD_LAST(%rsi), %rax
    cmp     %rax, %rdx
    jb      .Lcharged\@
    cmpxchg %rdx, THREAD_LAST(%rsi)
    jne     .Lcharged\@
    sub     %rdx, %rax
    mov     %rcx, BODY(%rsp)
    mov     FRAME_NODE(%rcx), %rcx
    sub     %rax, NODE_SELF(%rcx)
    mov     BODY(%rsp), %rcx
.Lcharged\@:
.endm

/* Leaves the time in %rdx. */
.macro read_clock mode
    .ifc \mode, counter
    rdtsc
    shl     $32, %rdx
    or      %rax, %rdx
    .else
    lea     clock_monotonic(%rip), %rax
    call_keeping keep
    mov     %rax, %rdx
    .endif
.endm

.macro fill_frame
    mov     %rsp, FRAME_STACK(%rcx)
    mov     %r11, FRAME_PATH(%rcx)
    mov     %rax, FRAME_NODE(%rcx)
.endm

/* Counts the call of Path %r11 and opens its frame. */
.macro open_frame mode, place
    mov     THREAD_TOP(%rsi), %rcx
    .ifc \mode, light                   /* the tick seldom moves, so charging is out of line */
    mov     THREAD_PULSE(%rsi), %rax
    mov     PULSE_TICK(%rax), %rdx
    cmp     THREAD_LAST(%rsi), %rdx
    jne     .Lticked_\place\()_\mode
.Ltimed_\place\()_\mode:
    .else
    read_clock \mode
    charge
    .endif
    mov     PATH_NODE(%r11), %rax
    incq    NODE_CALLS(%rax)
    add     $FRAME_SIZE, %rcx
    fill_frame
    mov     %rcx, THREAD_TOP(%rsi)
    cmp     %rsp, FRAME_STACK(%rcx)     /* did a signal handler use the frame before it was ours? */
    jne     .Lrefill_\place\()_\mode
.Lfilled_\place\()_\mode:
    .ifnc \mode, light
    mov     %rdx, FRAME_START(%rcx)
    .endif
    mov     %rdx, NODE_OPENED(%rax)
    .ifnc \mode, light
    cmpb    $0, THREAD_PROBED(%rsi)
    jne     .Lprobe_\place\()_\mode
.Lprobed_\place\()_\mode:
    .endif
.endm

.macro open_frame_further mode, place
    .ifc \mode, light
.Lticked_\place\()_\mode:
    charge
    jmp     .Ltimed_\place\()_\mode
    .else
.Lprobe_\place\()_\mode:
    call_keeping probe_entry
    jmp     .Lprobed_\place\()_\mode
    .endif
.Lrefill_\place\()_\mode:
    fill_frame
    jmp     .Lfilled_\place\()_\mode
.endm

.macro close_frame
    mov     FRAME_NODE(%rcx), %rax
    movq    $0, NODE_OPENED(%rax)
    sub     $FRAME_SIZE, %rcx
    mov     %rcx, THREAD_TOP(%rsi)
.endm
