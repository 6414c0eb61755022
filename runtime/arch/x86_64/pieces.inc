/* The pieces that trampoline.S is made of. Its head says which register holds what. */
#define BODY -48
#define STUB -56
#define SPARE -64
#define PUSHED 10               /* where in a stub the slot is back */

/* ---- Unwinding ---- */

/* With the slot dropped, the frame has size zero, at which libgcc would take it for its caller's.
 * So the CFA stays 8 higher and %rsp has a rule of its own (LLVM rejects DW_CFA_val_offset). */
.macro cfi_slot_dropped
    .cfi_def_cfa %rsp, 8
    .cfi_escape 0x16, 7, 2, 0x77, 0     /* DW_CFA_val_expression %rsp: breg7 0 */
    .cfi_offset %rip, -16
.endm

/* One rule for all stubs, which goes by %rip. The return address is in the table, and each page of
 * stubs starts with the distance from the stubs to the table. */
.macro cfi_in_stub
    .cfi_escape 0x16, 7, 11, 0x77, 0    /* DW_CFA_val_expression %rsp: breg7 0 */
    .cfi_escape 0x80, 0, 0x3f, 0x1a     /* breg16 0, lit15, and */
    .cfi_escape 0x30 + PUSHED, 0x2a     /* lit, ge */
    .cfi_escape 0x33, 0x24, 0x22        /* lit3, shl, plus */
    .cfi_escape 0x10, 16, 15            /* DW_CFA_expression %rip */
    .cfi_escape 0x80, 0, 0x09, 0xf0, 0x1a           /* breg16 0, const1s -16, and: the stub */
    .cfi_escape 0x80, 0, 0x0d, 0, 0xf0, 0xff, 0xff  /* breg16 0, const4s -4096 */
    .cfi_escape 0x1a, 0x06, 0x22        /* and, deref, plus */
.endm

/* For code in a block of 64 bytes that starts with its distance to the table, with the mark. */
.macro cfi_place_in_slot
    .cfi_escape 0x10, 16, 16            /* DW_CFA_expression %rip */
    .cfi_escape 0x80, 0, 0x09, 0xc0, 0x1a           /* breg16 0, const1s -64, and: the block */
    .cfi_escape 0x80, 0, 0x09, 0xc0, 0x1a           /* again, as valgrind knows no dup */
    .cfi_escape 0x06, 0x22              /* deref, plus */
    .cfi_escape 0x77, 0, 0x06, 0x22     /* breg7 0, deref, plus */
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

/* Goes to `otherwise` if the process is asked to take orders. */
.macro check_bell thread, scratch, otherwise
    mov     THREAD_BELL(\thread), \scratch
    cmpl    $WRAP_BELL_RUNG, (\scratch)
    je      \otherwise
.endm

/* Goes to `otherwise` in a forked child, where the Thread is still the parent's. */
.macro check_pulse otherwise
    mov     THREAD_PULSE(%rsi), %rax
    cmpb    $0, PULSE_ALIVE(%rax)
    je      \otherwise
.endm

/* Four times the number of the hint for this call. It does not wait for the key. */
.macro hint_place register
    mov     (%rsp), \register
    add     %r11, \register
    and     $4 * (HINT_COUNT - 1), \register
.endm

/* Finds the Path for the key in %rcx and the site in the slot. Leaves it in %rax.
 * A forked child has no hints, so it always comes to the check of the pulse. */
.macro find_path mode
    hint_place %rax
    mov     THREAD_HINTS(%rsi, %rax, 2), %rax
    test    %rax, %rax
    jz      .Lsearch_\mode
    cmp     %rcx, PATH_KEY(%rax)
    jne     .Lsearch_\mode
    mov     (%rsp), %rcx
    cmp     %rcx, PATH_SITE(%rax)
    jne     .Lother_site_\mode
.endm

/* Ends with the key in %rcx if there is no such Path. */
.macro find_path_further mode
.Lother_site_\mode:
    mov     PATH_KEY(%rax), %rcx
.Lsearch_\mode:
    check_pulse .Lslow_\mode
    mov     %rdx, SAVED_RDX(%rsp)
    mov     THREAD_TABLE(%rsi), %rdx
    mov     (%rsp), %rax
    add     %rcx, %rax
    imul    $PATH_HASH_FACTOR, %rax, %rax
    shr     $PATH_HASH_SHIFT, %rax
    and     TABLE_MASK(%rdx), %eax
    mov     TABLE_BUCKETS(%rdx, %rax, 8), %rax
    mov     (%rsp), %rdx
.Ltry_\mode:
    test    %rax, %rax
    jz      .Lnot_there_\mode
    cmp     %rcx, PATH_KEY(%rax)
    jne     .Lnext_\mode
    cmp     %rdx, PATH_SITE(%rax)
    jne     .Lnext_\mode
    mov     SAVED_RDX(%rsp), %rdx
    .ifc \mode, count                   /* there, a hint is counted with no look at its kind */
    cmpb    $PATH_SPLIT, PATH_KIND(%rax)
    je      .Lfound_\mode
    .endif
    hint_place %rcx
    mov     %rax, THREAD_HINTS(%rsi, %rcx, 2)
    jmp     .Lfound_\mode
.Lnext_\mode:
    mov     PATH_NEXT(%rax), %rax
    jmp     .Ltry_\mode
.Lnot_there_\mode:
    mov     SAVED_RDX(%rsp), %rdx
.endm

/* Calls C code with %r11 and the slot, by one of the keepers. */
.macro ask function, keeper
    lea     \function(%rip), %rax
    call_keeping \keeper
.endm

/* Turns the gate in %r11 into the Path for the call's arguments, in %rax. */
.macro choose_variant
    ask     arguments_find, keep_with_arguments
    test    %rax, %rax
    jnz     .Lchosen\@
    ask     arguments_add, keep_shielded_with_arguments
.Lchosen\@:
.endm

/* Goes to `otherwise` if there is no Thread yet. Its load starts early, since all else waits for it. */
.macro save_and_find_thread otherwise
    mov     %rsi, SAVED_RSI(%rsp)
    load_thread %rsi
    mov     %rax, SAVED_RAX(%rsp)
    mov     %rcx, SAVED_RCX(%rsp)
    test    %rsi, %rsi
    jz      \otherwise
.endm

.macro restore_registers
    mov     SAVED_RAX(%rsp), %rax
    mov     SAVED_RCX(%rsp), %rcx
    mov     SAVED_RSI(%rsp), %rsi
    mov     SAVED_R11(%rsp), %r11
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

/* Gives the time since the thread's last event, up to %rdx, to the node in the register. If a signal
 * handler has got in between, it has done that already, and the addition is taken back. cmpxchg
 * would need no second step, but on a Xeon it costs a tenth of the call. */
.macro charge node, place
    mov     %rdx, %rax
    sub     THREAD_LAST(%rsi), %rax
    jb      .Lcharged_\place
    mov     %rax, SPARE(%rsp)
    xadd    %rax, THREAD_LAST(%rsi)
    sub     %rdx, %rax
    jae     .Lovertaken_\place
    sub     %rax, NODE_SELF(\node)
.Lcharged_\place:
.endm

.macro charge_further place
.Lovertaken_\place:
    mov     SPARE(%rsp), %rax
    sub     %rax, THREAD_LAST(%rsi)
    jmp     .Lcharged_\place
.endm

/* Leaves the time in %rdx. */
.macro read_clock mode
    .ifc \mode, counter
    rdtsc
    shl     $32, %rdx
    or      %rax, %rdx
    .endif
    .ifc \mode, monotonic
    ask     clock_monotonic, keep
    mov     %rax, %rdx
    .endif
    .ifc \mode, light
    mov     THREAD_PULSE(%rsi), %rdx
    mov     PULSE_TICK(%rdx), %rdx
    mov     %rdx, THREAD_CALM(%rsi)
    .endif
.endm

/* Gives the time up to now to the innermost frame. */
.macro take_time mode, place
    mov     %rdx, SAVED_RDX(%rsp)
    mov     THREAD_TOP(%rsi), %rcx
    mov     FRAME_NODE(%rcx), %rcx
    read_clock \mode
    charge  %rcx, \place\()_\mode
.endm

.macro fill_frame
    mov     %rsp, FRAME_STACK(%rcx)
    mov     %r11, FRAME_PATH(%rcx)
    mov     %rax, FRAME_NODE(%rcx)
.endm

/* Counts the call of Path %r11 and opens its frame. */
.macro open_frame mode, place
    .ifc \mode, light                   /* the tick seldom moves, so charging is out of line */
    mov     THREAD_CALM(%rsi), %rcx
    test    %rcx, %rcx
    jz      .Lticked_\place\()_\mode
.Ltimed_\place\()_\mode:
    mov     PATH_NODE(%r11), %rax
    mov     %rcx, NODE_OPENED(%rax)
    .else
    take_time \mode, \place
    mov     PATH_NODE(%r11), %rax
    .endif
    incq    NODE_CALLS(%rax)
    mov     THREAD_TOP(%rsi), %rcx
    add     $FRAME_SIZE, %rcx
    fill_frame
    mov     %rcx, THREAD_TOP(%rsi)
    cmp     %rsp, FRAME_STACK(%rcx)     /* did a signal handler use the frame before it was ours? */
    jne     .Lrefill_\place\()_\mode
.Lfilled_\place\()_\mode:
    .ifnc \mode, light
    mov     %rdx, FRAME_START(%rcx)
    mov     %rdx, NODE_OPENED(%rax)
    cmpb    $0, THREAD_PROBED(%rsi)
    jne     .Lprobe_\place\()_\mode
.Lprobed_\place\()_\mode:
    mov     SAVED_RDX(%rsp), %rdx
    .endif
.endm

.macro open_frame_further mode, place
    .ifc \mode, light
.Lticked_\place\()_\mode:
    take_time light, \place
    mov     %rdx, %rcx
    mov     SAVED_RDX(%rsp), %rdx
    jmp     .Ltimed_\place\()_\mode
    .else
.Lprobe_\place\()_\mode:
    probe   FRAME_SIZE, %r11, .Lprobed_\place\()_\mode
    .endif
.Lrefill_\place\()_\mode:
    fill_frame
    jmp     .Lfilled_\place\()_\mode
    charge_further \place\()_\mode
.endm

/* Closes frame %rcx, whose node is in the register. */
.macro close_frame node
    movq    $0, NODE_OPENED(\node)
    sub     $FRAME_SIZE, %rcx
    mov     %rcx, THREAD_TOP(%rsi)
.endm

/* Returns, unless the call was a tail call: a chain of those ends all at once. */
.macro return_or_close_next
    cmp     %rsp, FRAME_STACK(%rcx)
    je      .Lsame_slot
    restore_and_return
.endm

.macro restore_and_return
    mov     SAVED_RAX(%rsp), %rax
    mov     SAVED_RCX(%rsp), %rcx
    mov     SAVED_RSI(%rsp), %rsi
    ret
.endm
