#include "runtime/trace.h"

#include "runtime/clock.h"
#include "runtime/launcher.h"
#include "runtime/message.h"
#include "runtime/store.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/statfs.h>

static_assert(sizeof(WrapEvents) == WRAP_CHUNK_SIZE, "WRAP_CHUNK_SIZE");

/* Reads a list such as `0,8-11`. Returns false if it is none. */
static bool find_in_list(const char *next, uint64_t rank, bool *found)
{
    *found = false;
    do {
        uint64_t ends[2] = {0, 0};
        int count = 0;
        do {
            while (*next == ' ')
                next++;
            const char *start = next;
            while (*next >= '0' && *next <= '9' && ends[count] < WRAP_MAX_RANKS)
                ends[count] = 10 * ends[count] + (uint64_t)(*next++ - '0');
            if (next == start)
                return false;
        } while (++count < 2 && *next == '-' && next++);
        *found |= rank >= ends[0] && rank <= ends[count - 1];
    } while ((*next == ',' || *next == ' ') && *++next);
    return !*next;
}

void trace_read_settings(Hub *hub, const Invocation *invocation)
{
    constexpr int DEFAULT_MIB = 1024;
    constexpr int MOST_MIB = 1 << 30;
    if (hub->mode != WRAP_MODE_TRACE)
        return;
    hub->trace_limit = settings_number(hub, invocation, "WRAP_TRACE_MIB", DEFAULT_MIB, MOST_MIB)
                       << 20;
    const char *ranks = settings_variable(invocation, "WRAP_TRACE_RANKS");
    bool chosen = true;
    if (ranks && !find_in_list(ranks, hub->launcher.rank == WRAP_NO_RANK ? 0 : hub->launcher.rank,
                               &chosen)) {
        if (launcher_speaks(&hub->launcher))
            MESSAGE(hub, "WRAP_TRACE_RANKS=", ranks,
                    ": not a list such as 0,8-11; every rank is traced");
    } else if (!chosen) {
        hub->trace_limit = 0;
    }
}

void trace_start(const Hub *hub, Thread *thread, WrapReference reference)
{
    Session *session = hub->session;
    WrapReference own;
    WrapEvents *events = hub->trace_limit
                             ? store_add(hub, WRAP_RECORD_EVENTS, sizeof *events, CACHE_LINE, &own)
                             : nullptr;
    if (!events)
        return;
    events->thread = reference;
    store_commit(&session->store);
    thread->events = events;
    thread->traced = thread->root;
    thread->traced_time = session->start;
    thread->probed = true;
}

static long create_file(const Hub *hub)
{
    Session *session = hub->session;
    Text path = text_in(session->trace_path, sizeof session->trace_path);
    text_add(&path, hub->folder);
    const long folder = system_open_folder(session->trace_path, 0777);
    text_add(&path, "/");
    trace_add_file_name(&path, (uint64_t)session->pid, session->start_unix_ns);
    const long file = folder < 0
                          ? folder
                          : SYSTEM_CALL(SYS_openat, folder, string_basename(session->trace_path),
                                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (folder >= 0)
        SYSTEM_CALL(SYS_close, folder);
    if (file < 0)
        session->trace_path[0] = '\0';
    return file;
}

/* The counter's rate is brought up to date too, for a process that will be killed. */
static long open_file(Hub *hub)
{
    hub_lock(hub);
    clock_update(hub);
    const char *path = hub->session->trace_path;
    long file = *path ? -1 : create_file(hub);
    const bool exists = *path;
    hub_unlock(hub);
    if (file < 0 && exists)
        file =
            SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return file;
}

/* The last twentieth of a disk, or its last GiB, is left to the program. */
static bool is_nearly_full(long file)
{
    struct statfs status;
    status.f_blocks = status.f_bavail = 0;
    status.f_bsize = 0;
    SYSTEM_CALL(SYS_fstatfs, file, &status);
    return status.f_bavail < status.f_blocks / 20 &&
           status.f_bavail * (uint64_t)status.f_bsize < 1 << 30;
}

/* Returns nullptr, or why it cannot. */
static const char *append(Hub *hub, const WrapEvents *events)
{
    constexpr int BETWEEN_LOOKS = 1 << 20;
    Session *session = hub->session;
    const uint64_t offset = atomic_fetch_add(&session->trace_size, sizeof *events);
    if (offset + sizeof *events > hub->trace_limit)
        return session->trace_trouble ? session->trace_trouble
                                      : "a process reached the size in WRAP_TRACE_MIB";
    const long file = open_file(hub);
    long result = file;
    const bool full = file >= 0 && offset % BETWEEN_LOOKS == 0 && is_nearly_full(file);
    if (file >= 0 && !full)
        result = system_write(file, events, sizeof *events, offset);
    const long closed = file >= 0 ? SYSTEM_CALL(SYS_close, file) : 0;
    if (!full && result >= 0 && closed >= 0)
        return nullptr;
    session->trace_trouble =
        full ? "the disk is nearly full" : message_for_error(result < 0 ? result : closed);
    session->trace_size += hub->trace_limit;
    return session->trace_trouble;
}

static void trace_end(Thread *thread)
{
    thread->events->record.flags |= WRAP_EVENTS_CUT;
    thread->events = nullptr;
    thread->probed = thread->counting;
}

void *trace_flush(void *context, void *)
{
    Hub *hub = this_copy.hub;
    Thread *thread = context;
    WrapEvents *events = thread->events;
    if (!events || !thread->pulse->alive)
        return nullptr;
    const char *why = append(hub, events);
    if (!why) {
        __atomic_store_n((uint64_t *)(void *)&events->used, (uint64_t)(events->sequence + 1) << 32,
                         __ATOMIC_RELEASE);
        return thread;
    }
    trace_end(thread);
    char buffer[160];
    Text sentence = text_in(buffer, sizeof buffer);
    text_add(&sentence, "The trace stops early, and the profile goes on: ");
    text_add(&sentence, why);
    hub_lock(hub);
    message_note(hub, buffer);
    hub_unlock(hub);
    return nullptr;
}
