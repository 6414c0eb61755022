#include "runtime/message.h"

#include "runtime/launcher.h"
#include "runtime/records.h"
#include "runtime/system.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

void message_start(Hub *hub)
{
    struct stat status = {};
    SYSTEM_CALL(SYS_fstat, STDERR_FILENO, &status);
    hub->error_device = status.st_dev;
    hub->error_inode = status.st_ino;
}

bool message_goes_to_terminal()
{
    struct winsize size;
    return SYSTEM_CALL(SYS_ioctl, STDERR_FILENO, TIOCGWINSZ, &size) == 0;
}

static struct iovec piece(const char *string)
{
    return (struct iovec){(void *)(uintptr_t)string, span_of(string).size};
}

void message_write(const Hub *hub, const char *const *parts)
{
    struct stat status = {};
    SYSTEM_CALL(SYS_fstat, STDERR_FILENO, &status);
    if (hub && (status.st_dev != hub->error_device || status.st_ino != hub->error_inode))
        return;

    struct iovec pieces[12];
    size_t count = 0;
    pieces[count++] = piece("wrap: ");
    while (*parts && count < sizeof pieces / sizeof *pieces - 1)
        pieces[count++] = piece(*parts++);
    pieces[count++] = piece("\n");

    uint64_t pending = 0;
    SYSTEM_CALL(SYS_rt_sigpending, &pending, sizeof pending);
    const long result = SYSTEM_CALL(SYS_writev, STDERR_FILENO, pieces, count);
    if (result == -EPIPE || result == -EFBIG) {
        const uint64_t raised = UINT64_C(1) << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
        const struct timespec no_wait = {};
        if (!(pending & raised))
            SYSTEM_CALL(SYS_rt_sigtimedwait, &raised, 0, &no_wait, sizeof raised);
    }
}

void message_note(const Hub *hub, const char *sentence)
{
    if (records_note(hub, sentence) && launcher_speaks(&hub->launcher))
        MESSAGE(hub, sentence);
}

void message_out_of_memory(Hub *hub)
{
    if (!hub->short_of_memory)
        MESSAGE(hub, "cannot record every call: out of memory; the program runs on");
    hub->short_of_memory = true;
    if (hub->session && hub->session->store.header)
        hub->session->store.header->flags |= WRAP_FILE_STUNTED;
}

const char *message_for_error(long result)
{
    switch (-result) {
    case EACCES:
    case EPERM:
        return "permission denied";
    case EAGAIN:
        return "too many threads or processes";
    case EDQUOT:
        return "disk quota exceeded";
    case EEXIST:
        return "a file of that name exists";
    case EFBIG:
        return "file size limit reached";
    case EISDIR:
        return "it is a folder";
    case ELOOP:
        return "it is a symbolic link";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case ENAMETOOLONG:
        return "the path is too long";
    case ENODEV:
        return "the file system cannot map files";
    case ENOENT:
        return "no such file or folder";
    case ENOMEM:
        return "out of memory";
    case ENOSPC:
        return "no space left on device";
    case ENOTDIR:
        return "not a folder";
    case EROFS:
        return "read-only file system";
    case ESTALE:
        return "the file was replaced";
    default:
        return "input/output error";
    }
}
