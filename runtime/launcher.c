#include "runtime/launcher.h"

#include "runtime/clock.h"
#include "runtime/system.h"

typedef struct Kind {
    const char *rank, *ranks;
    /* Returns 0 if this launcher did not start the process after all. */
    uint64_t (*identify)(const struct Kind *kind, const Invocation *invocation);
    const char *needed[2], *optional; /* the variables that name the launch */
} Kind;

static uint64_t by_variables(const Kind *kind, const Invocation *invocation)
{
    uint64_t launch =
        string_mix(1, kind->optional ? settings_variable(invocation, kind->optional) : nullptr);
    for (size_t i = 0; i < 2 && kind->needed[i]; i++) {
        const char *value = settings_variable(invocation, kind->needed[i]);
        if (!value)
            return 0;
        launch = string_mix(launch, value);
    }
    return launch;
}

/* Under srun, Slurm's own variables say more. */
static uint64_t by_namespace(const Kind *kind, const Invocation *invocation)
{
    const char *name = settings_variable(invocation, kind->needed[0]);
    return name && string_after(name, "slurm.") ? 0 : by_variables(kind, invocation);
}

/* Returns the file's words, each ended by a NUL. They last until the next call. */
static Span read_words(uint64_t pid, const char *file)
{
    static char path[64], words[4096];
    Text text = text_in(path, sizeof path);
    text_add(&text, "/proc/");
    text_add_number(&text, pid, 10, 1);
    text_add(&text, file);
    const long size = system_read_file(path, words, sizeof words - 1);
    const Span span = {words, size > 0 ? (size_t)size : 0};
    words[span.size] = '\0';
    return span;
}

/* Field `number` of /proc/PID/stat. The second, the name, may hold spaces and parentheses. */
static uint64_t read_status(uint64_t pid, int number)
{
    const Span status = read_words(pid, "/stat");
    const char *next = status.data + status.size;
    while (next > status.data && *next != ')')
        next--;
    for (int field = 2; *next && field < number; next++)
        field += *next == ' ';
    uint64_t value = 0;
    while (*next >= '0' && *next <= '9')
        value = 10 * value + (uint64_t)(*next++ - '0');
    return value;
}

static uint64_t by_process(uint64_t pid)
{
    constexpr int START_TIME = 22;
    return string_mix(string_mix(pid, nullptr) + read_status(pid, START_TIME), "process");
}

static uint64_t by_parent(const Kind *kind, const Invocation *invocation)
{
    const uint64_t named = by_variables(kind, invocation);
    return named ? named : by_process((uint64_t)SYSTEM_CALL(SYS_getppid));
}

static const char *option_value(Span words, const char *option)
{
    for (const char *word = words.data; word < words.data + words.size;
         word += span_of(word).size + 1)
        if (span_is(span_of(word), option))
            return word + span_of(word).size + 1;
    return nullptr;
}

/* Hydra sets no variable for a launch. Its proxy on each node is told where mpiexec listens; but
 * ports come round again, so on a single node the proxy itself is the better name. */
static uint64_t by_proxy(const Kind *kind, const Invocation *invocation)
{
    constexpr int PARENT = 4;
    constexpr int FARTHEST = 16;
    const char *here = settings_variable(invocation, "MPI_LOCALNRANKS");
    const char *all = settings_variable(invocation, kind->ranks);
    uint64_t pid = (uint64_t)SYSTEM_CALL(SYS_getppid);
    for (int step = 0; pid && step < FARTHEST; step++, pid = read_status(pid, PARENT)) {
        const Span words = read_words(pid, "/cmdline");
        if (!span_is(span_of(string_basename(words.data)), "hydra_pmi_proxy"))
            continue;
        if (here && all && span_is(span_of(here), all))
            return by_process(pid);
        uint64_t launch = string_mix(1, option_value(words, "--control-port"));
        launch = string_mix(launch, option_value(words, "--upstream-port"));
        return string_mix(string_mix(launch, option_value(words, "--pgid")),
                          settings_job(invocation));
    }
    return 0;
}

static uint32_t read_number(const Invocation *invocation, const char *name, uint32_t otherwise)
{
    const char *value = name ? settings_variable(invocation, name) : nullptr;
    uint64_t number = 0;
    return value && string_to_number(value, 10, &number) && number < WRAP_MAX_RANKS
               ? (uint32_t)number
               : otherwise;
}

/* Slurm is late, as the launchers that run inside it inherit its variables. Open MPI's job numbers
 * come round again, but its transport key is random. */
static const Kind kinds[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     by_variables,
     {"PMIX_NAMESPACE"},
     "OMPI_MCA_orte_precondition_transports"},
    {"PMI_RANK", "PMI_SIZE", by_proxy, {nullptr}, nullptr},
    {"PALS_RANKID", "PMI_SIZE", by_variables, {"PALS_APID"}, nullptr},
    {"ALPS_APP_PE", nullptr, by_variables, {"ALPS_APP_ID"}, nullptr},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", by_variables, {"FLUX_JOB_ID"}, nullptr},
    {"PMIX_RANK", nullptr, by_namespace, {"PMIX_NAMESPACE"}, nullptr},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     by_variables,
     {"SLURM_JOB_ID", "SLURM_STEP_ID"},
     "SLURM_RESTART_COUNT"},
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     by_parent,
     {"OMPI_MCA_ess_base_jobid"},
     nullptr},
    {"PMI_RANK", "PMI_SIZE", by_parent, {"PMI_JOBID"}, nullptr},
};

Launcher launcher_identify(const Invocation *invocation)
{
    Launcher found = {0, WRAP_NO_RANK, 0};
    for (const Kind *kind = kinds; !found.launch && kind < kinds + sizeof kinds / sizeof *kinds;
         kind++) {
        const uint32_t rank = read_number(invocation, kind->rank, WRAP_NO_RANK);
        const uint64_t launch = rank == WRAP_NO_RANK ? 0 : kind->identify(kind, invocation);
        if (launch)
            found = (Launcher){launch, rank, read_number(invocation, kind->ranks, 0)};
    }
    /* A launch of one may be a shell, as under `srun --pty`, in which each program is a run. */
    if (found.launch && found.ranks != 1)
        return found;
    const char *given = settings_variable(invocation, WRAP_LAUNCH_VARIABLE);
    found.launch = string_mix(given ? 1 : clock_unix() ^ (uint64_t)system_pid() << 40, given);
    return found;
}
