#include "runtime/settings.h"

#include "runtime/clock.h"
#include "runtime/common/picks.h"
#include "runtime/common/rules.h"
#include "runtime/launcher.h"
#include "runtime/message.h"
#include "runtime/system.h"
#include "runtime/trace.h"

#include <errno.h>
#include <sys/utsname.h>

const char *settings_variable(const Invocation *invocation, const char *name)
{
    for (char *const *entry = invocation->variables; entry && *entry; entry++) {
        const char *rest = string_after(*entry, name);
        if (rest && *rest == '=')
            return rest[1] ? rest + 1 : nullptr;
    }
    return nullptr;
}

uint64_t settings_number(const Hub *hub, const Invocation *invocation, const char *name,
                         uint64_t usual, uint64_t most)
{
    const char *value = settings_variable(invocation, name);
    uint64_t number = usual;
    if (!value || (string_to_number(value, 10, &number) && number))
        return number < most ? number : most;
    if (launcher_speaks(&hub->launcher))
        MESSAGE(hub, name, "=", value, ": not a whole number above 0; it is not used");
    return usual;
}

bool settings_parse_mode(const char *word, WrapMode *mode)
{
    static const char names[][8] = {WRAP_MODE_NAMES};
    const size_t count = sizeof names / sizeof *names, place = string_place(word, names, count);
    *mode = place < count ? (WrapMode)place : *mode;
    return place < count;
}

const char *settings_job(const Invocation *invocation)
{
    static const char names[][16] = {"FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    const char *job = nullptr;
    for (size_t i = 0; !job && i < sizeof names / sizeof *names; i++)
        job = settings_variable(invocation, names[i]);
    return job;
}

static void add_name_part(Text *path, const char *part)
{
    constexpr int LONGEST = 80;
    for (size_t i = 0; part[i] && (i < LONGEST || (part[i] & 0xc0) == 0x80); i++) {
        const bool plain = (unsigned char)part[i] >= ' ' && part[i] != '/';
        text_add_span(path, (Span){plain ? &part[i] : "_", 1});
    }
    text_add(path, "-");
}

/* Returns where `name` starts in the path. */
static size_t add_absolute(Text *path, const char *start, const char *name)
{
    if (*start && *name != '/') {
        text_add(path, start);
        text_add(path, "/");
    }
    const size_t place = path->size;
    text_add(path, name);
    return place;
}

/* The folder is fixed now, as the program may change its own before its first call. */
static void name_folder(Hub *hub, const Invocation *invocation, const char *start)
{
    const char *chosen = settings_variable(invocation, "WRAP_OUT");
    Text path = text_in(hub->folder, sizeof hub->folder);
    hub->folder_name = add_absolute(&path, start, chosen ? chosen : "");
    if (chosen) {
        while (path.size > 1 && path.data[path.size - 1] == '/') /* it would follow a link */
            path.data[--path.size] = '\0';
        return;
    }
    text_add(&path, "wrap-");
    const char *program = settings_variable(invocation, WRAP_PROGRAM_VARIABLE);
    if (!program && invocation->argument_count > 0)
        program = invocation->arguments[0];
    if (program)
        add_name_part(&path, string_basename(program));
    if (settings_job(invocation))
        add_name_part(&path, settings_job(invocation));
    text_add_number(&path, hub->launcher.launch >> 23, 36, 8);
}

static void complain_of_filter(const Hub *hub, const char *path, const RulesError *error)
{
    char buffer[128];
    Text place = text_in(buffer, sizeof buffer);
    if (error->word.size) {
        text_add(&place, "line ");
        text_add_number(&place, error->line, 10, 1);
        text_add(&place, ": '");
        text_add_span(&place,
                      (Span){error->word.data, error->word.size < 80 ? error->word.size : 80});
        text_add(&place, "' ");
    }
    MESSAGE(hub, "WRAP_FILTER=", path, ": ", buffer, error->why, "; every function is measured");
}

const char *settings_load_filter(const Hub *hub, const char *path)
{
    const char *result = nullptr;
    const size_t room = RULES_MAX_FILE_SIZE + 1;
    char *file = system_map(room);
    long size = file ? system_read_file(path, file, room) : -ENOMEM;
    if (size > RULES_MAX_FILE_SIZE)
        size = -EFBIG;
    char *compiled = size < 0 ? nullptr : system_map(rules_capacity((size_t)size));
    RulesError error = {.why = message_for_error(size < 0 ? size : -ENOMEM)};
    if (compiled) {
        Text rules = text_in(compiled, rules_capacity((size_t)size));
        if (rules_compile((Span){file, (size_t)size}, &rules, &error))
            result = compiled;
    }
    if (!result)
        complain_of_filter(hub, path, &error);
    if (file)
        SYSTEM_CALL(SYS_munmap, file, room);
    return result;
}

static bool may_use_counter(const Hub *hub, const Invocation *invocation)
{
    const char *clock = settings_variable(invocation, "WRAP_CLOCK");
    if (!clock || span_is(span_of(clock), "auto"))
        return true;
    if (span_is(span_of(clock), "monotonic"))
        return false;
    MESSAGE(hub, "WRAP_CLOCK=", clock, ": no such clock; use auto or monotonic");
    return true;
}

static void read_checkpoint_settings(Hub *hub, const Invocation *invocation, const char *start)
{
    constexpr int DEFAULT_SECONDS = 30;
    constexpr int MOST_SECONDS = 1000000;
    hub->flush_seconds = (uint32_t)settings_number(hub, invocation, "WRAP_FLUSH_SECONDS",
                                                   DEFAULT_SECONDS, MOST_SECONDS);
    const char *chosen = settings_variable(invocation, "WRAP_TMPDIR");
    const char *place = chosen ? chosen : settings_variable(invocation, "TMPDIR");
    Text local = text_in(hub->local, sizeof hub->local);
    hub->must_be_local = chosen;
    if (place)
        add_absolute(&local, start, place);
}

/* The program may overwrite its variables before its first call. */
static const char *keep(const char *value)
{
    const size_t size = value ? span_of(value).size + 1 : 0;
    char *copy = value ? system_map(size) : nullptr;
    if (copy) {
        Text text = text_in(copy, size);
        text_add(&text, value);
    }
    return copy;
}

static void read_picks(Hub *hub, const char *text)
{
    const PicksError error = picks_check(text ? text : "");
    char buffer[80];
    Text word = text_in(buffer, sizeof buffer);
    text_add_span(&word, error.word);
    if (!error.why)
        hub->picks = keep(text);
    else if (launcher_speaks(&hub->launcher))
        MESSAGE(hub, "WRAP_ARGS: '", buffer, "' ", error.why, "; no argument is recorded");
}

void settings_read(Hub *hub, const Invocation *invocation)
{
    static char start[PATH_MAX];
    static struct utsname names;
    if (SYSTEM_CALL(SYS_getcwd, start, sizeof start) < 0 || start[0] != '/')
        start[0] = '\0';
    SYSTEM_CALL(SYS_uname, &names);

    clock_choose(hub, may_use_counter(hub, invocation));
    hub->launcher = launcher_identify(invocation);
    const char *first_folder = settings_variable(invocation, WRAP_FOLDER_VARIABLE);
    name_folder(hub, invocation, first_folder ? first_folder : start);
    read_checkpoint_settings(hub, invocation, first_folder ? first_folder : start);
    trace_read_settings(hub, invocation);
    read_picks(hub, settings_variable(invocation, "WRAP_ARGS"));
    hub->counter_names = keep(settings_variable(invocation, "WRAP_COUNTERS"));

    Text fields = text_in(hub->fields_room, MAX_COMMAND + 3 * PATH_MAX);
    fields_put(&fields, "host", names.nodename);
    fields_put(&fields, "folder", start);
    fields_put(&fields, "job", settings_job(invocation));
    const char *filter = settings_variable(invocation, "WRAP_FILTER");
    hub->rules = filter ? settings_load_filter(hub, filter) : nullptr;
    if (hub->rules)
        fields_put(&fields, "filter", filter);
    for (int i = 0; i < invocation->argument_count; i++)
        fields_put(&fields, "argument", invocation->arguments[i]);
    hub->fields =
        (Text){fields.data, sizeof hub->fields_room, fields.size + fields.overflowed, false};
}
