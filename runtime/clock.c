#include "runtime/clock.h"

#include "runtime/system.h"

#include <elf.h>
#include <sys/auxv.h>

/* The vDSO's own function is called, not libc's, which a preloaded library may have replaced by
 * one that uses vector registers. The vDSO is mapped whole, section headers included. */
static ArchClock *find_vdso_clock()
{
    const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
    if (!image)
        return nullptr;
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Phdr *first_segment = (const void *)(image + header->e_phoff);
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM)
            continue;
        const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
        const char *names = image + sections[table->sh_link].sh_offset;
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (span_is(span_of(names + symbols[i].st_name), ARCH_VDSO_CLOCK))
                return (ArchClock *)((uintptr_t)image + symbols[i].st_value -
                                     first_segment->p_vaddr + first_segment->p_offset);
    }
    return nullptr;
}

/* The kernel takes a source off this list when it finds it unstable. */
static bool kernel_trusts_counter()
{
    if (!*ARCH_CLOCK_SOURCE)
        return true;
    char sources[128] = {' '};
    const long size =
        system_read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                         sources + 1, sizeof sources - 2);
    return size > 0 && string_after_first(sources, " " ARCH_CLOCK_SOURCE " ");
}

void clock_choose(Hub *hub, bool may_use_counter)
{
    hub->read_clock = find_vdso_clock();
    hub->clock = hub->mode != WRAP_MODE_LIGHT && may_use_counter && kernel_trusts_counter()
                     ? WRAP_CLOCK_COUNTER
                     : WRAP_CLOCK_MONOTONIC;
}

static uint64_t read_clock(const Hub *hub, clockid_t clock)
{
    struct timespec time = {};
    if (hub && hub->read_clock)
        arch_read_clock(hub->read_clock, clock, &time);
    else
        SYSTEM_CALL(SYS_clock_gettime, clock, &time);
    return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

uint64_t clock_monotonic()
{
    return read_clock(this_copy.hub, CLOCK_MONOTONIC);
}

uint64_t clock_unix()
{
    return read_clock(this_copy.hub, CLOCK_REALTIME);
}

static uint64_t read_fine_clock(const Hub *hub)
{
    return hub->clock == WRAP_CLOCK_COUNTER ? arch_read_counter()
                                            : read_clock(hub, CLOCK_MONOTONIC);
}

/* Reads both clocks at one moment: the closest of a few tries, as any may be preempted. */
static void read_pair(const Hub *hub, uint64_t *ticks, uint64_t *nanoseconds)
{
    uint64_t closest = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        const uint64_t before = read_fine_clock(hub);
        const uint64_t monotonic = read_clock(hub, CLOCK_MONOTONIC);
        const uint64_t gap = read_fine_clock(hub) - before;
        if (gap <= closest) {
            closest = gap;
            *ticks = before + gap / 2;
            *nanoseconds = monotonic;
        }
    }
}

void clock_start(const Hub *hub, Session *session)
{
    read_pair(hub, &session->start, &session->start_monotonic);
    const uint64_t unix_ns = read_clock(hub, CLOCK_REALTIME);
    session->start_unix_ns =
        unix_ns - (read_clock(hub, CLOCK_MONOTONIC) - session->start_monotonic);
}

/* In integers, since the floating-point environment is the program's. */
static uint64_t per_second(uint64_t ticks, uint64_t nanoseconds)
{
    while (ticks > UINT64_MAX / NANOSECONDS) {
        ticks /= 2;
        nanoseconds /= 2;
    }
    return nanoseconds ? ticks * NANOSECONDS / nanoseconds : NANOSECONDS;
}

void clock_update(const Hub *hub)
{
    const Session *session = hub->session;
    WrapHeader *header = session->store.header;
    uint64_t ticks = 0, nanoseconds = 0;
    read_pair(hub, &ticks, &nanoseconds);
    header->end = ticks;
    header->ticks_per_second =
        hub->clock == WRAP_CLOCK_COUNTER
            ? per_second(ticks - session->start, nanoseconds - session->start_monotonic)
            : NANOSECONDS;
}

uint64_t clock_cost(const Hub *hub)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < 3; round++) {
        const uint64_t start = read_fine_clock(hub);
        uint64_t end = start;
        for (int i = 0; i < WRAP_CLOCK_COST_READS; i++)
            end = read_fine_clock(hub);
        if (end - start < least)
            least = end - start;
    }
    return least;
}
