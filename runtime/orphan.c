#include "runtime/orphan.h"

#include "runtime/system.h"

#include <sys/mman.h>

#define LABEL "wrapcc-" WRAP_NAME_OF(WRAP_NOTE_COPY) "-"

void orphan_leave(Hub *hub)
{
    if (hub->orphaned)
        return;
    hub->orphaned = true;
    char buffer[64];
    Text name = text_in(buffer, sizeof buffer);
    text_add(&name, LABEL);
    text_add_number(&name, (uintptr_t)hub, 10, 1);
    const long file = SYSTEM_CALL(SYS_memfd_create, buffer, MFD_CLOEXEC);
    if (file < 0)
        return;
    SYSTEM_CALL(SYS_mmap, 0, PAGE, PROT_NONE, MAP_PRIVATE, file, 0);
    SYSTEM_CALL(SYS_close, file);
}

Hub *orphan_find()
{
    constexpr int ROOM = 16 << 20;
    char *maps = system_map(ROOM);
    if (!maps)
        return nullptr;
    system_read_file("/proc/self/maps", maps, ROOM - 1);
    uintptr_t address = 0;
    for (const char *digit = string_after_first(maps, " /memfd:" LABEL);
         digit && *digit >= '0' && *digit <= '9'; digit++)
        address = 10 * address + (uintptr_t)(*digit - '0');
    SYSTEM_CALL(SYS_munmap, maps, ROOM);
    return (Hub *)address;
}
