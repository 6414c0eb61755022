#include "runtime/checkpoint.h"

#include "runtime/clock.h"
#include "runtime/helper.h"
#include "runtime/message.h"
#include "runtime/store.h"
#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

/* In the local folder: the number of the last period that has its checkpoint. */
static const char period_file[] = ".period";

typedef enum { LOOK, COPY } Action;

/* One turn at the local folder, under its lock. It is too large for a stack. */
typedef struct {
    const Hub *hub;
    long local, run, output;
    long error;
    uint64_t size;
    Action action;
    bool any_profile, anyone_running, has_orders;
    Text copied; /* the names of the profiles in the checkpoint, each with its NUL */
    char name[NAME_MAX + 1], draft[NAME_MAX + 1], path[PATH_MAX];
    char block[1 << 20], names[4 << 20];
} Turn;

/* A profile with this process's pid, if not its own, is from before an exec. */
static bool is_running(const WrapHeader *header)
{
    return !(header->flags & WRAP_FILE_LEFT) && header->pid != (uint64_t)system_pid() &&
           SYSTEM_CALL(SYS_kill, header->pid, 0) != -ESRCH;
}

static void append(Turn *turn, const void *bytes, long size)
{
    if (!turn->error)
        turn->error = size > 0 ? system_write(turn->output, bytes, (size_t)size, turn->size) : -EIO;
    turn->size += (uint64_t)size;
}

/* The header is read first, so the records that it calls whole are. */
static void copy_profile(Turn *turn, long file, WrapHeader *header)
{
    header->flags |= WRAP_FILE_PACKED;
    header->copied_unix_ns = clock_unix();
    append(turn, header, sizeof *header);
    for (long left = (long)header->used - (long)sizeof *header, got; left > 0 && !turn->error;
         left -= got) {
        got = SYSTEM_CALL(SYS_read, file, turn->block,
                          left < (long)sizeof turn->block ? left : (long)sizeof turn->block);
        append(turn, turn->block, got);
    }
}

static void ring_bell(const Turn *turn, const char *name)
{
    static const uint32_t rung = WRAP_BELL_RUNG;
    const long file = SYSTEM_CALL(SYS_openat, turn->local, name, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    system_write(file, &rung, sizeof rung, offsetof(WrapHeader, bell));
    SYSTEM_CALL(SYS_close, file);
}

/* Finds, for each whole profile in the local folder, whether its process runs, and then visits it.
 */
static void visit_profile(const char *name, void *context)
{
    Turn *turn = context;
    WrapHeader header = {};
    const Span whole = span_of(name), suffix = span_of(WRAP_FILE_SUFFIX);
    if (whole.size < suffix.size || !span_is(suffix, name + whole.size - suffix.size))
        return;
    const long file = SYSTEM_CALL(SYS_openat, turn->local, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return;
    if (SYSTEM_CALL(SYS_read, file, &header, sizeof header) == sizeof header) {
        turn->any_profile = true;
        turn->anyone_running |= is_running(&header);
        if (turn->has_orders && header.bell == WRAP_BELL_SILENT)
            ring_bell(turn, name);
        if (turn->action == COPY) {
            copy_profile(turn, file, &header);
            text_add_whole(&turn->copied, name);
        }
    }
    SYSTEM_CALL(SYS_close, file);
}

static void each_profile(Turn *turn, Action action)
{
    turn->action = action;
    system_each_name(turn->local, visit_profile, turn);
}

/* Orders from another node ring no bell here. One look serves all of this node's processes. */
static bool has_order(const Turn *turn, const char *suffix)
{
    char buffer[64];
    Text name = text_in(buffer, sizeof buffer);
    text_add(&name, ".");
    control_add_file_name(&name, turn->hub->launcher.launch, suffix);
    return SYSTEM_CALL(SYS_faccessat, turn->run, buffer, F_OK) == 0;
}

/* An empty folder may have been removed, and then its lock keeps nobody from the draft. */
static void write_checkpoint(Turn *turn)
{
    if (!turn->any_profile)
        each_profile(turn, LOOK);
    if (!turn->any_profile)
        return;
    turn->copied = text_in(turn->names, sizeof turn->names);
    Text path = text_in(turn->path, sizeof turn->path),
         name = text_in(turn->name, sizeof turn->name);
    Text draft = text_in(turn->draft, sizeof turn->draft);
    text_add(&path, turn->hub->folder);
    text_add(&name, WRAP_CHECKPOINT_PREFIX);
    system_add_host(&name);
    text_add(&name, "-");
    text_add_number(&name, string_mix(1, turn->hub->local), 36, 1);
    text_add(&name, WRAP_FILE_SUFFIX);
    text_add(&draft, turn->name);
    text_add(&draft, STORE_DRAFT_SUFFIX);

    turn->run = system_open_folder(turn->path, 0777);
    if (turn->run >= 0)
        SYSTEM_CALL(SYS_unlinkat, turn->run, turn->draft, 0); /* a killed writer's */
    turn->output = turn->run < 0 ? turn->run
                                 : SYSTEM_CALL(SYS_openat, turn->run, turn->draft,
                                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    turn->error = turn->output < 0 ? turn->output : 0;
    if (turn->error)
        return;
    turn->has_orders =
        has_order(turn, WRAP_CONTROL_MODE_SUFFIX) || has_order(turn, WRAP_CONTROL_FILTER_SUFFIX);
    each_profile(turn, COPY);
    const long closed = SYSTEM_CALL(SYS_close, turn->output); /* NFS reports a full disk here */
    turn->error = turn->error ? turn->error : closed;
    if (!turn->error && turn->size)
        turn->error = SYSTEM_CALL(SYS_renameat, turn->run, turn->draft, turn->run, turn->name);
    if (turn->error || !turn->size)
        SYSTEM_CALL(SYS_unlinkat, turn->run, turn->draft, 0);
}

static void write_if_due(Turn *turn, uint64_t period)
{
    const long file = SYSTEM_CALL(SYS_openat, turn->local, period_file,
                                  O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    uint64_t last = 0;
    if (SYSTEM_CALL(SYS_read, file, &last, sizeof last) != sizeof last || last < period) {
        write_checkpoint(turn);
        system_write(file, &period, sizeof period, 0);
    }
    SYSTEM_CALL(SYS_close, file);
}

static void write_anyway(Turn *turn, uint64_t)
{
    write_checkpoint(turn);
}

/* Other processes may have come, and even gone, since the copy. Their profiles stay. */
static void remove_copied(const Turn *turn)
{
    const char *end = turn->names + (turn->copied.overflowed ? 0 : turn->copied.size);
    for (const char *name = turn->names; name < end; name += span_of(name).size + 1)
        SYSTEM_CALL(SYS_unlinkat, turn->local, name, 0);
}

/* The final checkpoint takes this process's name, since a later process of the launch may start
 * the local folder afresh. */
static void write_if_last(Turn *turn, uint64_t)
{
    each_profile(turn, LOOK);
    if (turn->anyone_running)
        return;
    write_checkpoint(turn);
    if (turn->error || !turn->size || turn->anyone_running)
        return;
    Text final = text_in(turn->draft, sizeof turn->draft);
    store_add_file_name(&final, turn->hub->session);
    turn->error = SYSTEM_CALL(SYS_renameat, turn->run, turn->name, turn->run, turn->draft);
    if (turn->error)
        return;
    remove_copied(turn);
    SYSTEM_CALL(SYS_unlinkat, turn->local, period_file, 0);
    SYSTEM_CALL(SYS_unlinkat, AT_FDCWD, turn->hub->local, AT_REMOVEDIR);
}

static long take_turn(const Hub *hub, void (*work)(Turn *, uint64_t), uint64_t period, int locking)
{
    Turn *turn = system_map(sizeof *turn);
    if (!turn)
        return -ENOMEM;
    turn->hub = hub;
    turn->run = -1;
    turn->local = SYSTEM_CALL(SYS_openat, AT_FDCWD, hub->local,
                              O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    turn->error = turn->local < 0 ? turn->local : 0;
    if (turn->local >= 0) {
        if (SYSTEM_CALL(SYS_flock, turn->local, locking) != -EWOULDBLOCK)
            work(turn, period);
        SYSTEM_CALL(SYS_flock, turn->local, LOCK_UN); /* a child may have the descriptor by now */
        SYSTEM_CALL(SYS_close, turn->local);
    }
    if (turn->run >= 0)
        SYSTEM_CALL(SYS_close, turn->run);
    const long error = turn->error;
    SYSTEM_CALL(SYS_munmap, turn, sizeof *turn);
    return error;
}

static void complain(const Hub *hub, long error)
{
    if (error < 0)
        MESSAGE(hub, "cannot copy ", hub->local, " to ", hub->folder + hub->folder_name, ": ",
                message_for_error(error),
                "; the program runs on, and wrapprof can read the former");
}

void checkpoint_begin(const Hub *hub)
{
    if (*hub->local && !hub->session->store.failed)
        complain(hub, take_turn(hub, write_if_due, 0, LOCK_EX | LOCK_NB));
}

/* For those who watch from another node. */
static void note_usage(const Hub *hub)
{
    WrapHeader *header = hub->session->store.header;
    struct timespec used = {0, 0};
    char sizes[64];
    const long size = system_read_file("/proc/self/statm", sizes, sizeof sizes - 1);
    sizes[size > 0 ? size : 0] = '\0';
    uint64_t pages = 0;
    for (const char *digit = string_after_first(sizes, " ");
         digit && *digit >= '0' && *digit <= '9'; digit++)
        pages = 10 * pages + (uint64_t)(*digit - '0');
    SYSTEM_CALL(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &used);
    header->processor_ns = (uint64_t)used.tv_sec * NANOSECONDS + (uint64_t)used.tv_nsec;
    header->resident_bytes = pages * hub->page_size;
    clock_update(hub);
}

/* Each node's periods start at a moment of its own. */
static void flush_periodically(void *argument)
{
    Session *session = argument;
    helper_close_descriptors();
    const Hub *hub = this_copy.hub;
    const uint64_t length = (uint64_t)hub->flush_seconds * NANOSECONDS;
    const uint64_t shift = string_mix(1, hub->local) % length;
    while (helper_sleep(&session->flusher, length - (clock_monotonic() + shift) % length)) {
        note_usage(hub);
        helper_sleep(&session->flusher, NANOSECONDS / 20); /* for the node's others to do so too */
        take_turn(hub, write_if_due, (clock_monotonic() + shift) / length, LOCK_EX | LOCK_NB);
    }
}

void checkpoint_start_flusher(const Hub *hub)
{
    if (!helper_start(hub->session, &hub->session->flusher, flush_periodically, false))
        MESSAGE(hub, "cannot start the thread that writes checkpoints; there is one at exit");
}

static void *leave_shielded(void *context, void *)
{
    Hub *hub = context;
    Store *store = &hub->session->store;
    hub_lock(hub);
    if (hub->permanent) {
        store->header->flags |= WRAP_FILE_LEFT;
        store->failed = true; /* its file is about to go */
    }
    hub_unlock(hub);
    /* Without a copy in the executable, a plug-in may bring the process back. */
    const long error = take_turn(hub, hub->permanent ? write_if_last : write_anyway, 0, LOCK_EX);
    complain(hub, error == -ENOENT ? 0 : error); /* another may have been last since the flag */
    return nullptr;
}

static void leave(void *hub)
{
    shield_run(leave_shielded, hub, nullptr);
}

int register_at_exit(void (*function)(void *), void *argument,
                     void *module) __asm__("__cxa_atexit");

/* A handler that is registered during exit runs after the destructors of all shared libraries. */
void checkpoint_end(Hub *hub)
{
    if (*hub->local && hub->session->store.published &&
        (!hub->permanent || register_at_exit(leave, hub, nullptr) != 0))
        leave(hub);
}
