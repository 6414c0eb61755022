#include "lib/run/live.h"

#include "lib/run/facts.h"

#include "arch.h"

#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void live_copy(int file, uint64_t *words, size_t size)
{
    uint64_t *mapped = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        return;
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = __atomic_load_n(&mapped[i], __ATOMIC_ACQUIRE);
    munmap(mapped, size);
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0, 0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

/* A process that started after the profile did only has its number. */
bool live_catch_up(WrapHeader *header)
{
    /* In stat, after the name. */
    enum { STATE = 0, USER = 11, SYSTEM = 12, STARTED = 19, RESIDENT = 21 };
    if (header->flags & (WRAP_FILE_FINISHED | WRAP_FILE_PACKED) ||
        strcmp(facts_host((Span){(const char *)header, header->used}), g_get_host_name()) != 0)
        return false;
    g_autofree char *path = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/stat", header->pid),
                    *text = nullptr;
    const char *name_end =
        g_file_get_contents(path, &text, nullptr, nullptr) ? g_strrstr(text, ") ") : nullptr;
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= RESIDENT || *fields[STATE] == 'Z')
        return false;
    const double tick = 1e9 / (double)sysconf(_SC_CLK_TCK);
    const double started = (double)(read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME)) +
                           tick * g_ascii_strtod(fields[STARTED], nullptr);
    if (started > (double)header->start_unix_ns + 1e8)
        return false;
    header->end =
        header->clock == WRAP_CLOCK_COUNTER ? arch_read_counter() : read_clock(CLOCK_MONOTONIC);
    header->processor_ns = (uint64_t)(tick * (g_ascii_strtod(fields[USER], nullptr) +
                                              g_ascii_strtod(fields[SYSTEM], nullptr)));
    header->resident_bytes =
        g_ascii_strtoull(fields[RESIDENT], nullptr, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    return true;
}
