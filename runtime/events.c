#include "runtime/events.h"

typedef struct {
    char name[24];
    uint8_t type;
    uint32_t config;
} Named;

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const Named named[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
    {"PAPI_TOT_CYC", HARDWARE(CPU_CYCLES)},
    {"PAPI_REF_CYC", HARDWARE(REF_CPU_CYCLES)},
    {"PAPI_TOT_INS", HARDWARE(INSTRUCTIONS)},
    {"PAPI_BR_INS", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"PAPI_BR_MSP", HARDWARE(BRANCH_MISSES)},
    {"PAPI_L3_TCA", HARDWARE(CACHE_REFERENCES)},
    {"PAPI_L3_TCM", HARDWARE(CACHE_MISSES)},
    {"PAPI_L3_LDM", CACHE(LL, READ, MISS)},
    {"PAPI_L1_DCA", CACHE(L1D, READ, ACCESS)},
    {"PAPI_L1_DCM", CACHE(L1D, READ, MISS)},
    {"PAPI_L1_LDM", CACHE(L1D, READ, MISS)},
    {"PAPI_L1_STM", CACHE(L1D, WRITE, MISS)},
    {"PAPI_L1_ICM", CACHE(L1I, READ, MISS)},
    {"PAPI_LD_INS", CACHE(L1D, READ, ACCESS)},
    {"PAPI_SR_INS", CACHE(L1D, WRITE, ACCESS)},
    {"PAPI_TLB_DM", CACHE(DTLB, READ, MISS)},
    {"PAPI_TLB_IM", CACHE(ITLB, READ, MISS)},
};

/* Both lists are in the order of the kernel's numbers. */
static bool parse_cache_event(const char *name, Event *event)
{
    static const char caches[][12] = {"L1-dcache-", "L1-icache-", "LLC-", "dTLB-",
                                      "iTLB-",      "branch-",    "node-"};
    static const char uses[][16] = {"loads",        "load-misses", "stores",
                                    "store-misses", "prefetches",  "prefetch-misses"};
    for (uint64_t cache = 0; cache < sizeof caches / sizeof *caches; cache++) {
        const char *rest = string_after(name, caches[cache]);
        for (uint64_t use = 0; rest && use < sizeof uses / sizeof *uses; use++)
            if (span_is(span_of(rest), uses[use])) {
                event->type = PERF_TYPE_HW_CACHE;
                event->config = cache | use / 2 << 8 | use % 2 << 16;
                return true;
            }
    }
    return false;
}

bool events_parse(Span name, Event *event)
{
    const Span ending = name.size > 2 ? (Span){name.data + name.size - 2, 2} : span_of("");
    *event = (Event){.user = !span_is(ending, ":k"), .kernel = !span_is(ending, ":u")};
    name.size -= event->user && event->kernel ? 0 : ending.size;
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (span_is(name, named[i].name)) {
            event->type = named[i].type;
            event->config = named[i].config;
            return true;
        }
    char buffer[32];
    Text text = text_in(buffer, sizeof buffer);
    text_add_span(&text, name);
    event->type = PERF_TYPE_RAW;
    return !text.overflowed &&
           (parse_cache_event(buffer, event) ||
            (buffer[0] == 'r' && string_to_number(buffer + 1, 16, &event->config)));
}
