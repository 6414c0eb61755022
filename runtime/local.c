#include "runtime/local.h"

#include "runtime/message.h"
#include "runtime/system.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statfs.h>

/* The folder need not exist yet. */
static bool is_on_network(const char *folder)
{
    static const uint32_t magics[] = {
        0x6969,     /* NFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00c36400, /* Ceph */
        0xaad7aaea, /* PanFS */
        0x5346414f, /* AFS */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB 2 */
        0x01021997, /* 9P */
        0x20030528, /* OrangeFS */
        0x18031977, /* WekaFS */
        0x65735546, /* FUSE: DAOS, GlusterFS, sshfs and object stores */
    };
    static char buffer[PATH_MAX];
    static struct statfs status;
    Text path = text_in(buffer, sizeof buffer);
    text_add(&path, folder);
    long result;
    while ((result = SYSTEM_CALL(SYS_statfs, buffer, &status)) == -ENOENT && path.size > 1) {
        while (path.size > 1 && buffer[--path.size] != '/')
            continue;
        buffer[path.size] = '\0';
    }
    for (size_t i = 0; result == 0 && i < sizeof magics / sizeof *magics; i++)
        if ((uint32_t)status.f_type == magics[i])
            return true;
    return false;
}

long local_open(char *path)
{
    const long folder = system_open_folder(path, 0700);
    if (folder < 0)
        return folder;
    struct stat status = {};
    SYSTEM_CALL(SYS_fstat, folder, &status);
    if (status.st_uid == SYSTEM_CALL(SYS_geteuid))
        return folder;
    SYSTEM_CALL(SYS_close, folder);
    return -EACCES;
}

static long try_under(Hub *hub, const char *parent)
{
    Text path = text_in(hub->local, sizeof hub->local);
    text_add(&path, parent);
    text_add(&path, "/wrapcc-");
    system_add_host(&path);
    text_add(&path, "-");
    text_add_number(
        &path, string_mix(hub->launcher.launch + (uint64_t)SYSTEM_CALL(SYS_geteuid), hub->folder),
        36, 1);
    long folder = path.overflowed ? -ENAMETOOLONG : -ENOENT;
    for (int tries = 0; folder == -ENOENT && tries < LOCAL_TRIES; tries++)
        folder = local_open(hub->local);
    if (folder < 0) {
        hub->local[0] = '\0';
        return folder;
    }
    fields_put(&hub->fields, "local", hub->local);
    return SYSTEM_CALL(SYS_close, folder);
}

void local_choose(Hub *hub)
{
    static char wish[PATH_MAX];
    Text text = text_in(wish, sizeof wish);
    text_add(&text, hub->local);
    hub->local[0] = '\0';
    const long result = hub->must_be_local ? try_under(hub, wish) : 0;
    if (result < 0)
        MESSAGE(hub, "WRAP_TMPDIR=", wish, ": ", message_for_error(result), "; it is not used");
    if (*hub->local || !is_on_network(hub->folder))
        return;
    const char *const places[] = {wish, "/tmp", "/dev/shm"};
    for (size_t i = 0; !*hub->local && i < sizeof places / sizeof *places; i++)
        if (*places[i] && !is_on_network(places[i]))
            try_under(hub, places[i]);
}
