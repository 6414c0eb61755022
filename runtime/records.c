#include "runtime/records.h"

#include "runtime/clock.h"
#include "runtime/common/fields.h"
#include "runtime/store.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/stat.h>

// clang-format off
#define DESCRIBE(bits, name) " " #name ":u" #bits
static const char layout[] =
    "layout=header magic:8" WRAP_HEADER_FIELDS(DESCRIBE) "\0"
    "layout=record" WRAP_RECORD_FIELDS(DESCRIBE) "\0"
    "layout=1 padding\0"
    "layout=2 process fields\0"
    "layout=3 library fields\0"
    "layout=4 function" WRAP_FUNCTION_FIELDS(DESCRIBE) " symbol:string\0"
    "layout=5 module" WRAP_MODULE_FIELDS(DESCRIBE) " path:string build_id:string\0"
    "layout=6 thread" WRAP_THREAD_FIELDS(DESCRIBE) "\0"
    "layout=7 node" WRAP_NODE_FIELDS(DESCRIBE) " counters:u64[]\0"
    "layout=8 traffic" WRAP_TRAFFIC_FIELDS(DESCRIBE) "\0"
    "layout=9 peer" WRAP_PEER_FIELDS(DESCRIBE) "\0"
    "layout=10 note text:string\0"
    "layout=11 events" WRAP_EVENTS_FIELDS(DESCRIBE) " bytes\0"
    "layout=12 arguments" WRAP_ARGUMENTS_FIELDS(DESCRIBE) " (type:u8 label:23 value:64)[]\0"
    "layout=13 home" WRAP_FUNCTION_FIELDS(DESCRIBE) "\0"
    "layout=14 sites fields\0"
    "release=" WRAP_VERSION;
// clang-format on

/* Writes a record made of two parts, and returns it. */
static WrapRecord *write_record(const Hub *hub, WrapRecordType type, Span first, Span second,
                                WrapReference *reference)
{
    const size_t room = first.size + second.size + 1;
    WrapRecord *record = store_add(hub, type, sizeof *record + room, sizeof *record, reference);
    if (!record)
        return nullptr;
    Text text = text_in((char *)(record + 1), room);
    text_add_span(&text, first);
    text_add_span(&text, second);
    store_commit(&hub->session->store);
    return record;
}

/* Compares contents, not addresses: after dlclose an address may come to mean something else. */
static WrapReference write_once(const Hub *hub, Known **list, WrapRecordType type, Span contents)
{
    for (const Known *known = *list; known; known = known->next)
        if (known->size == contents.size &&
            span_equal((Span){(const char *)(known->record + 1), known->size}, contents))
            return known->reference;
    Known *known = arena_take(&hub->session->arena, sizeof *known);
    if (!known)
        return 0;
    known->record = write_record(hub, type, contents, span_of(""), &known->reference);
    if (!known->record)
        return 0;
    known->size = contents.size;
    known->next = *list;
    *list = known;
    return known->reference;
}

static WrapReference write_library(const Hub *hub, const Elf64_Nhdr *note)
{
    return write_once(hub, &hub->session->libraries, WRAP_RECORD_LIBRARY, note_contents(note));
}

static Span members_of(const WrapFunction *function)
{
    return (Span){(const char *)&function->library, sizeof *function - sizeof(WrapRecord)};
}

static void write_home(const Hub *hub, const Home *home)
{
    Session *session = hub->session;
    const WrapFunction both = {.library = write_library(hub, home->library),
                               .module = write_once(hub, &session->modules, WRAP_RECORD_MODULE,
                                                    (Span){home->module, home->size})};
    if (both.library && both.module)
        write_once(hub, &session->homes, WRAP_RECORD_HOME, members_of(&both));
}

bool records_open(const Hub *hub)
{
    Session *session = hub->session;
    if (!store_create(hub, &session->store))
        return false;
    WrapHeader *header = session->store.header;
    header->mode = hub->mode;
    header->clock = hub->clock;
    header->control = hub->control;
    header->bell = hub->control ? 0 : WRAP_BELL_SILENT;
    header->start = session->start;
    header->start_unix_ns = session->start_unix_ns;
    header->launch = hub->launcher.launch;
    header->pid = (uint64_t)session->pid;
    header->rank = hub->launcher.rank;
    header->ranks = hub->launcher.ranks;
    header->clock_cost = clock_cost(hub);
    clock_update(hub);
    WrapReference reference;
    write_record(hub, WRAP_RECORD_PROCESS, (Span){layout, sizeof layout},
                 (Span){hub->fields.data, hub->fields.size}, &reference);
    records_module(hub, &hub->program);
    for (const Home *home = hub->homes; home; home = home->next)
        write_home(hub, home);
    store_publish(hub, &session->store);
    return true;
}

bool records_note(const Hub *hub, const char *sentence)
{
    const Known *before = hub->session->notes;
    write_once(hub, &hub->session->notes, WRAP_RECORD_NOTE, span_of(sentence));
    return hub->session->notes != before;
}

static bool make_room_for(Session *session, uint32_t id)
{
    if (id < session->function_capacity)
        return true;
    const uint32_t capacity = 2 * id + 256;
    WrapReference *functions = arena_take(&session->arena, capacity * sizeof *functions);
    if (!functions)
        return false;
    for (uint32_t i = 0; i < session->function_capacity; i++)
        functions[i] = session->functions[i];
    session->functions = functions;
    session->function_capacity = capacity;
    return true;
}

WrapReference records_function(const Hub *hub, const WrapDescriptor *descriptor, const Module *home)
{
    Session *session = hub->session;
    if (!make_room_for(session, descriptor->id))
        return 0;
    WrapReference *reference = &session->functions[descriptor->id];
    if (*reference)
        return *reference;
    const WrapFunction function = {.library = write_library(hub, follow(&descriptor->library)),
                                   .module = home ? records_module(hub, home) : 0};
    WrapRecord *record = function.library
                             ? write_record(hub, WRAP_RECORD_FUNCTION, members_of(&function),
                                            span_of(follow(&descriptor->names)), reference)
                             : nullptr;
    if (record)
        record->flags = (uint16_t)descriptor->flags;
    return *reference;
}

static void add_path(Text *text, const char *name)
{
    char *end = text->data + text->size;
    long size = 0;
    if (!*name)
        size = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", end, PATH_MAX);
    else if (*name != '/' && (size = SYSTEM_CALL(SYS_getcwd, end, PATH_MAX)) > 0)
        end[size - 1] = '/';
    text->size += size > 0 ? (size_t)size : 0;
    text_add_whole(text, name);
}

/* A reader trusts the module's file only if its build ID, or else its size and time, still fit.
 * The result lasts until the next call. */
static Span describe_module(const Module *module)
{
    static struct {
        WrapModule fixed;
        char strings[2 * PATH_MAX + 256];
    } draft;
    Text strings = text_in(draft.strings, sizeof draft.strings);
    add_path(&strings, module->name);
    const size_t path_size = strings.size;
    module_add_build_id(module, &strings);
    struct stat status = {};
    if (strings.size == path_size)
        SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, *module->name ? module->name : "/proc/self/exe",
                    &status, 0);
    draft.fixed.file_size = (uint64_t)status.st_size;
    draft.fixed.modified_unix_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec;

    return (Span){(const char *)&draft + sizeof(WrapRecord),
                  sizeof draft.fixed - sizeof(WrapRecord) + strings.size};
}

WrapReference records_module(const Hub *hub, const Module *module)
{
    Session *session = hub->session;
    if (!*module->name && session->program)
        return session->program;
    const WrapReference reference =
        write_once(hub, &session->modules, WRAP_RECORD_MODULE, describe_module(module));
    if (!*module->name)
        session->program = reference;
    return reference;
}

void records_home(Hub *hub, const Elf64_Nhdr *library, const Module *module)
{
    const Span contents = describe_module(module);
    Home *home = arena_take(&hub->labels, sizeof *home + contents.size + 1);
    if (!home)
        return;
    *home = (Home){hub->homes, library, contents.size};
    Text copy = text_in(home->module, contents.size + 1);
    text_add_span(&copy, contents);
    hub->homes = home;
    if (hub->session->pulse->alive && hub->session->store.header)
        write_home(hub, home);
}
