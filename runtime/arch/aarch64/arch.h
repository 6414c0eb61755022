/* What the runtime's C code needs of an AArch64 processor. x86_64/arch.h says what each part is. */
#ifndef WRAP_ARCH_H
#define WRAP_ARCH_H

#define ARCH_STUB_SIZE 32
#define ARCH_RESUME_OFFSET 8
/* A signed return address has its code above these bits. */
#define ARCH_ADDRESS_MASK 0xffffffffffff

#ifndef __ASSEMBLER__

#include <elf.h>
#include <stdint.h>
#include <time.h>

/* The architecture demands a generic timer that is steady, and the same on all cores. */
#define ARCH_CLOCK_SOURCE ""
#define ARCH_VDSO_CLOCK "__kernel_clock_gettime"

/* The trampoline calls nothing without a keeper. */
#define ARCH_KEEPS_REGISTERS

/* The stack pointer before this function was called. Here clang's CFA is only the frame pointer. */
#ifdef __clang__
#define ARCH_CALLERS_STACK __builtin_sponentry
#else
#define ARCH_CALLERS_STACK __builtin_dwarf_cfa
#endif

#define ARCH_REACH (UINT64_C(1) << 27) /* of a jump */

constexpr int ARCH_WORD_REGISTERS = 8;
constexpr int ARCH_SLOT_RELOCATION = R_AARCH64_JUMP_SLOT;

static inline bool arch_relocation_is_address(uint32_t type)
{
    return type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64 || type == R_AARCH64_RELATIVE;
}

/* A head, and SVE's registers at their longest. */
typedef struct {
    alignas(16) unsigned char bytes[32 + 34 * 256];
} ArchVectors;

/* A system call discards SVE's registers and ends SME's streaming mode. This calls `code` with the
 * seven words, and then brings those back. */
long arch_shelter(long a, long b, long c, long d, long e, long f, long number, uintptr_t code);
extern const char arch_bare_syscall[];

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return arch_shelter(a, b, c, d, e, f, number, (uintptr_t)arch_bare_syscall);
}

static inline uint64_t arch_read_counter()
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline bool arch_replace(uint64_t *word, uint64_t old, uint64_t value)
{
    return __atomic_compare_exchange_n(word, &old, value, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
}

typedef int ArchClock(clockid_t, struct timespec *);

/* The vDSO may make a system call. */
static inline void arch_read_clock(ArchClock *read, clockid_t clock, struct timespec *time)
{
    arch_shelter(clock, (long)time, 0, 0, 0, 0, 0, (uintptr_t)read);
}

/* Linux allows that only where the administrator has set kernel.perf_user_access. */
static inline bool arch_read_event_counter(uint32_t, uint64_t *value)
{
    *value = 0;
    return false;
}

static inline uintptr_t arch_stack_pointer()
{
    uintptr_t pointer;
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

static inline uintptr_t arch_thread_pointer()
{
    return (uintptr_t)__builtin_thread_pointer();
}

/* A function that has made a call has saved its return address somewhere in its frame. */
static inline bool arch_keeps_return(uintptr_t slot, uintptr_t lowest, uintptr_t one,
                                     uintptr_t other)
{
    bool kept = !lowest || slot < lowest;
    for (const uintptr_t *word = (const uintptr_t *)slot; !kept && (uintptr_t)word > lowest; word--)
        kept = (*word & ARCH_ADDRESS_MASK) == one || (*word & ARCH_ADDRESS_MASK) == other;
    return kept;
}

#include "runtime/arch/contract.h"

#endif
#endif
