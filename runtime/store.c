#include "runtime/store.h"

#include "runtime/local.h"
#include "runtime/message.h"
#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Pieces are multiples of the largest page size in use. */
constexpr int LEAST_PIECE = 64 << 10;
constexpr int LARGEST_PIECE = 8 << 20;

static void fail(const Hub *hub, Store *store, long error)
{
    store->failed = true;
    if (store->header)
        store->header->flags |= WRAP_FILE_STUNTED;
    MESSAGE(hub, store->published ? "cannot record new call paths in " : "cannot record in ",
            *hub->local ? hub->local : hub->folder + hub->folder_name, ": ",
            message_for_error(error), "; the program runs on, and ",
            *hub->local ? "WRAP_TMPDIR" : "WRAP_OUT", " can name another folder");
}

void store_add_file_name(Text *path, const Session *session)
{
    system_add_host(path);
    text_add(path, "-");
    text_add_number(path, (uint64_t)session->pid, 10, 1);
    text_add(path, "-");
    text_add_number(path, session->start_unix_ns, 36, 1);
    text_add(path, WRAP_FILE_SUFFIX);
}

static long create_file(const Hub *hub, Store *store)
{
    Text path = text_in(store->path, sizeof store->path);
    text_add(&path, *hub->local ? hub->local : hub->folder);
    const long folder =
        *hub->local ? local_open(store->path) : system_open_folder(store->path, 0777);
    if (folder < 0)
        return folder;
    text_add(&path, "/");
    store_add_file_name(&path, hub->session);
    text_add(&path, STORE_DRAFT_SUFFIX);
    const long file = path.overflowed
                          ? -ENAMETOOLONG
                          : SYSTEM_CALL(SYS_openat, folder, string_basename(store->path),
                                        O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    SYSTEM_CALL(SYS_close, folder);
    return file;
}

static long create_file_patiently(const Hub *hub, Store *store)
{
    long file = -ENOENT;
    for (int tries = 0; file == -ENOENT && tries < LOCAL_TRIES; tries++)
        file = create_file(hub, store);
    return file;
}

static long open_file(const Hub *hub, Store *store)
{
    const long file = store->header ? SYSTEM_CALL(SYS_openat, AT_FDCWD, store->path,
                                                  O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                                    : create_file_patiently(hub, store);
    if (file < 0)
        return file;
    struct stat status = {};
    SYSTEM_CALL(SYS_fstat, file, &status);
    if (store->header && (status.st_dev != store->device || status.st_ino != store->inode)) {
        SYSTEM_CALL(SYS_close, file);
        return -ESTALE;
    }
    store->device = status.st_dev;
    store->inode = status.st_ino;
    return file;
}

/* Writing the zeros reserves their blocks on any file system: a page mapped without them would
 * raise SIGBUS on a full disk. */
static long map_piece(long file, const char *zeros, size_t size, size_t offset)
{
    const long written = system_write(file, zeros, size, offset);
    return written < 0
               ? written
               : SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
}

static long extend_file(const Hub *hub, Store *store, const char *zeros, size_t size)
{
    if (store->size + size > WRAP_MAX_FILE_SIZE)
        return -EFBIG;
    const long file = open_file(hub, store);
    if (file < 0)
        return file;
    const long piece = map_piece(file, zeros, size, store->size);
    SYSTEM_CALL(SYS_close, file);
    if (piece < 0 && !store->header) {
        SYSTEM_CALL(SYS_unlinkat, AT_FDCWD, store->path, 0);
        SYSTEM_CALL(SYS_unlinkat, AT_FDCWD, *hub->local ? hub->local : hub->folder, AT_REMOVEDIR);
    }
    return piece;
}

static bool grow(const Hub *hub, Store *store, size_t least)
{
    const size_t doubling = store->size < LARGEST_PIECE ? store->size : LARGEST_PIECE;
    const size_t size = align_up(least > doubling ? least : doubling, LEAST_PIECE);
    char *piece = system_map(size);
    if (!piece)
        return false;
    if (!store->failed) {
        const long mapped = extend_file(hub, store, piece, size);
        if (mapped < 0) {
            fail(hub, store, mapped);
        } else {
            SYSTEM_CALL(SYS_munmap, piece, size);
            piece = (char *)mapped;
        }
    }
    store->room = (Arena){piece, piece + size};
    store->size += (uint32_t)size;
    return true;
}

bool store_create(const Hub *hub, Store *store)
{
    if (!grow(hub, store, sizeof(WrapHeader)))
        return false;
    store->header = (void *)store->room.next;
    store->room.next += sizeof(WrapHeader);
    for (size_t i = 0; i < sizeof store->header->magic; i++)
        store->header->magic[i] = WRAP_FILE_MAGIC[i];
    store->header->version = WRAP_FILE_VERSION;
    store->header->first_record = sizeof(WrapHeader);
    store_commit(store);
    return true;
}

void store_publish(const Hub *hub, Store *store)
{
    static char old_path[PATH_MAX];
    if (store->failed)
        return;
    Text old = text_in(old_path, sizeof old_path);
    text_add(&old, store->path);
    store->path[old.size - (sizeof STORE_DRAFT_SUFFIX - 1)] = '\0';
    const long result = SYSTEM_CALL(SYS_renameat, AT_FDCWD, old_path, AT_FDCWD, store->path);
    if (result < 0)
        fail(hub, store, result);
    store->published = true;
}

static size_t room_left(const Store *store)
{
    return (size_t)(store->room.end - store->room.next);
}

static WrapRecord *take_record(Store *store, WrapRecordType type, size_t size)
{
    WrapRecord *record = (void *)store->room.next;
    if (size) {
        record->size = (uint32_t)size;
        record->type = (uint16_t)type;
        store->room.next += size;
    }
    return record;
}

void *store_add(const Hub *hub, WrapRecordType type, size_t size, size_t alignment,
                WrapReference *reference)
{
    Store *store = &hub->session->store;
    size = align_up(size, sizeof(WrapRecord));
    const size_t padding = -(uintptr_t)store->room.next & (alignment - 1);
    if (padding + size <= room_left(store)) {
        take_record(store, WRAP_RECORD_PADDING, padding);
    } else {
        take_record(store, WRAP_RECORD_PADDING, room_left(store));
        if (!grow(hub, store, size))
            return nullptr;
    }
    *reference = store->size - (uint32_t)room_left(store);
    return take_record(store, type, size);
}

void store_commit(Store *store)
{
    if (!store->failed)
        __atomic_store_n(&store->header->used, store->size - (uint32_t)room_left(store),
                         __ATOMIC_RELEASE);
}
