/* What the runtime's C code needs of an x86-64 processor. */
#ifndef WRAP_ARCH_H
#define WRAP_ARCH_H

#include <stdbool.h>
#include <stdint.h>

/* The kernel's name for the counter that arch_read_counter reads, and its vDSO clock. */
#define ARCH_CLOCK_SOURCE "tsc"
#define ARCH_VDSO_CLOCK "__vdso_clock_gettime"

/* For a function that the trampoline calls without a keeper, on a stack of any alignment. */
#define ARCH_KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

/* Where in a return stub the wrapped function returns to. */
enum { ARCH_RESUME_OFFSET = 4 };

/* Room for XSAVE's standard form up to AVX-512. It must start out as zeros. */
typedef struct {
    _Alignas(64) unsigned char bytes[2752];
} ArchVectors;

/* A call's arguments, as support.S gathers them. */
enum { ARCH_WORD_REGISTERS = 6 };
typedef struct {
    uint64_t words[ARCH_WORD_REGISTERS];
    uint64_t reals[8];
    uintptr_t slot; /* where the return address is */
} ArchArguments;

/* The address of an integer or pointer that is past the registers. */
static inline uintptr_t arch_stack_word(const ArchArguments *arguments, unsigned place)
{
    return arguments->slot + sizeof(uint64_t) * (place - ARCH_WORD_REGISTERS + 1);
}

/* Returns -errno on failure. Unlike libc's wrappers it is no cancellation point. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t arch_read_counter(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t arch_read_event_counter(uint32_t index)
{
    return __builtin_ia32_rdpmc((int)index);
}

static inline uintptr_t arch_stack_pointer(void)
{
    uintptr_t pointer;
    __asm__ volatile("mov %%rsp, %0" : "=r"(pointer));
    return pointer;
}

/* glibc puts a thread's control block at the top of its stack. */
static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Says whether a return address follows a call by name. */
bool arch_follows_direct_call(const uint8_t *site);
/* What the code starts with that a diverted function jumps to: endbr64; cmpq $0, entry(%rip). */
#define ARCH_STUB_START "\xf3\x0f\x1e\xfa\x48\x83\x3d"

/* Calls code(first, second, words...). At least ARCH_LEAST_WORDS of `words` must be readable. */
enum { ARCH_LEAST_WORDS = 4 };
void arch_call_with_words(uintptr_t first, uintptr_t second, uintptr_t code, const uintptr_t *words,
                          uintptr_t count);

void arch_save_vectors(ArchVectors *vectors);
void arch_restore_vectors(const ArchVectors *vectors);

/* Runs body(argument) in a thread that libc does not know of, and that must not call it. The
 * kernel sets *tid, and clears and wakes it when the thread is gone. Returns as arch_syscall. */
long arch_start_thread(void (*body)(void *), void *argument, void *stack_top, int *tid,
                       unsigned long clone_flags);

/* The trampoline for each mode and clock, and the return stubs with their table of call sites. */
extern const char arch_enter_count[], arch_enter_paused[], arch_enter_counting[],
    arch_enter_standby[], arch_enter_light[], arch_enter_counter[], arch_enter_monotonic[];
extern const char arch_return_stubs[];
/* WRAP_DETOURS ways into observers, one for each entry of detour_table. */
extern const char arch_detours[];
/* Goes on unwinding. Takes the exception and the call site in the unwinder's data registers. */
extern const char arch_landing_pad[];

#endif
