/* The observer for GCC's libgomp and LLVM's libomp, by the entry points that compilers call.
 *
 * All their parameters are integers or pointers. So each function here takes, and passes on, more
 * words than the longest has, and knows the meaning of only a few. */
#include "runtime/observer.h"

#include "arch.h"

#include <stdarg.h>
#include <stdlib.h>

typedef uintptr_t Word;
#define REST_DECLARED Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k
#define REST c, d, e, f, g, h, i, j, k
#define OBSERVE(name) static Word name(WrapReal real, Word a, Word b, REST_DECLARED)
#define CALL(first, second) ((Entry *)wrap_real(real))(first, second, REST)
#define SITE ((uintptr_t)__builtin_return_address(0))
typedef Word Entry(Word a, Word b, REST_DECLARED);

typedef enum {
    PARALLEL,
    REGION,
    TASK,
    BARRIER_WAIT,
    LAST_WAIT,
    TASK_WAIT,
    ORDERED_WAIT,
    ATOMIC_WAIT,
    REDUCTION,
    CRITICAL_WAIT,
    CRITICAL,
    LOCK_WAIT,
    LOCK,
    LABELS
} Label;

static const WrapServices *services;
static WrapDescriptor *labels[LABELS];

static bool start(const WrapServices *given, const WrapDescriptor *function)
{
    constexpr int OWN_WORK = WRAP_FUNCTION_WORK | WRAP_FUNCTION_NAMED_BY_SITE;
    static const struct {
        const char *text;
        uint32_t flags;
    } rows[LABELS] = {
        [PARALLEL] = {"omp parallel", 0},
        [REGION] = {"omp region", OWN_WORK},
        [TASK] = {"omp task", OWN_WORK},
        [BARRIER_WAIT] = {"omp barrier wait", 0},
        [LAST_WAIT] = {"omp barrier wait", WRAP_FUNCTION_LINGERS},
        [TASK_WAIT] = {"omp task wait", 0},
        [ORDERED_WAIT] = {"omp ordered wait", 0},
        [ATOMIC_WAIT] = {"omp atomic wait", 0},
        [REDUCTION] = {"omp reduction wait", 0},
        [CRITICAL_WAIT] = {"omp critical wait", 0},
        [CRITICAL] = {"omp critical", WRAP_FUNCTION_WORK},
        [LOCK_WAIT] = {"omp lock wait", 0},
        [LOCK] = {"omp lock", WRAP_FUNCTION_WORK},
    };
    services = given;
    for (int i = 0; i < LABELS; i++) {
        WrapDescriptor *none = nullptr;
        if (!labels[i])
            __atomic_compare_exchange_n(&labels[i], &none,
                                        given->label(function, rows[i].text, rows[i].flags), false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
    return true;
}

static void open_row(Label label, uintptr_t site)
{
    services->open(labels[label], site);
}

static void close_row(Label label)
{
    services->close(labels[label]);
}

/* ---- Waiting, and holding ---- */

#define WAIT(name, waiting, then)       \
    OBSERVE(name)                       \
    {                                   \
        open_row(waiting, SITE);        \
        const Word result = CALL(a, b); \
        close_row(waiting);             \
        then;                           \
        return result;                  \
    }

WAIT(barrier, BARRIER_WAIT, (void)0)
WAIT(wait_for_tasks, TASK_WAIT, (void)0)
WAIT(wait_for_turn, ORDERED_WAIT, (void)0)
WAIT(enter_atomic, ATOMIC_WAIT, (void)0)
WAIT(reduce, REDUCTION, (void)0)
WAIT(enter_critical, CRITICAL_WAIT, open_row(CRITICAL, SITE))
WAIT(set_lock, LOCK_WAIT, open_row(LOCK, SITE))
WAIT(test_lock, LOCK_WAIT, if ((int)result) open_row(LOCK, SITE))

OBSERVE(leave_critical)
{
    close_row(CRITICAL);
    return CALL(a, b);
}

OBSERVE(unset_lock)
{
    close_row(LOCK);
    return CALL(a, b);
}

/* ---- Parallel regions ---- */

typedef struct Region {
    Word reductions; /* libgomp reads the first word of the data that it is given */
    Word code, data;
    uintptr_t site;
    size_t count; /* of libomp's arguments, at `data` */
    struct Region *outer;
    WrapTeam team;
} Region;

/* Readers look a site up by the byte before it, as for a return address. */
static uintptr_t site_of(Word code)
{
    return code + 1;
}

static void begin_region(Region *region)
{
    open_row(PARALLEL, region->site);
    services->begin_team(&region->team);
}

static void end_region(const Region *region)
{
    close_row(BARRIER_WAIT);
    services->end_team(&region->team);
    close_row(PARALLEL);
}

/* The barrier at a region's end is inside the library. */
static void end_work(const Region *region, WrapRole role)
{
    close_row(REGION);
    if (role != WRAP_STRANGER)
        open_row(role == WRAP_HELPER ? LAST_WAIT : BARRIER_WAIT, region->site);
}

static void work_for_gomp(Region *region)
{
    const WrapRole role = services->join_team(&region->team);
    open_row(REGION, site_of(region->code));
    ((void (*)(Word))region->code)(region->data);
    end_work(region, role);
}

#define PARALLEL_FOR_GOMP(name, first_word)                                               \
    OBSERVE(name)                                                                         \
    {                                                                                     \
        Region region = {.reductions = (first_word), .code = a, .data = b, .site = SITE}; \
        begin_region(&region);                                                            \
        const Word result = CALL((Word)work_for_gomp, (Word) & region);                   \
        end_region(&region);                                                              \
        return result;                                                                    \
    }

PARALLEL_FOR_GOMP(parallel, 0)
PARALLEL_FOR_GOMP(parallel_with_reductions, *(const Word *)b)

/* Before GCC 4.9 the leader does its own share, between two calls. */
static thread_local Region *started;
static thread_local unsigned unobserved;

OBSERVE(start_parallel)
{
    Region *region = unobserved ? nullptr : malloc(sizeof *region);
    if (!region) {
        unobserved++;
        return CALL(a, b);
    }
    *region = (Region){.code = a, .data = b, .site = SITE, .outer = started};
    started = region;
    begin_region(region);
    const Word result = CALL((Word)work_for_gomp, (Word)region);
    open_row(REGION, site_of(a));
    return result;
}

OBSERVE(end_parallel)
{
    Region *region = started;
    if (unobserved || !region) {
        unobserved -= !!unobserved;
        return CALL(a, b);
    }
    started = region->outer;
    end_work(region, WRAP_LEADER);
    const Word result = CALL(a, b);
    end_region(region);
    free(region);
    return result;
}

static void work_for_kmp(Word thread, Word bound_thread, Region *region)
{
    const WrapRole role = services->join_team(&region->team);
    open_row(REGION, site_of(region->code));
    arch_call_with_words(thread, bound_thread, region->code, (const Word *)region->data,
                         region->count);
    end_work(region, role);
}

static void fork_call(WrapReal real, Word location, int count, Word code, ...)
{
    Word *words = __builtin_alloca(((size_t)count + ARCH_LEAST_WORDS) * sizeof *words);
    va_list arguments;
    va_start(arguments, code);
    /* NOLINTBEGIN(clang-analyzer-security.VAList): it does not know C23's va_start */
    for (int i = 0; i < count; i++)
        words[i] = va_arg(arguments, Word);
    va_end(arguments);
    /* NOLINTEND(clang-analyzer-security.VAList) */
    Region region = {.code = code, .data = (Word)words, .site = SITE, .count = (size_t)count};
    begin_region(&region);
    ((void (*)(Word, int, Word, ...))wrap_real(real))(location, 1, (Word)work_for_kmp, &region);
    end_region(&region);
}

/* ---- Tasks ---- */

/* A task's data is not ours to add to, so each task's code gets a function of its own here. */
constexpr int TASK_KINDS = 512;
static Word task_code[TASK_KINDS];

[[gnu::noinline]] static Word run_task(Word a, Word b, unsigned kind)
{
    open_row(TASK, site_of(task_code[kind]));
    const Word result = ((Word (*)(Word, Word))task_code[kind])(a, b);
    close_row(TASK);
    return result;
}

// clang-format off
#define EIGHT(EACH, n) EACH(n##0) EACH(n##1) EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7)
#define SIXTY_FOUR(EACH, n) EIGHT(EACH, n##0) EIGHT(EACH, n##1) EIGHT(EACH, n##2) EIGHT(EACH, n##3) \
                            EIGHT(EACH, n##4) EIGHT(EACH, n##5) EIGHT(EACH, n##6) EIGHT(EACH, n##7)
#define EACH_KIND(EACH) SIXTY_FOUR(EACH, 00) SIXTY_FOUR(EACH, 01) SIXTY_FOUR(EACH, 02) SIXTY_FOUR(EACH, 03) \
                        SIXTY_FOUR(EACH, 04) SIXTY_FOUR(EACH, 05) SIXTY_FOUR(EACH, 06) SIXTY_FOUR(EACH, 07)
#define DEFINE_TASK(octal) static Word task_##octal(Word a, Word b) { return run_task(a, b, octal); }
#define LIST_TASK(octal) task_##octal,
EACH_KIND(DEFINE_TASK)
static Word (*const tasks[TASK_KINDS])(Word, Word) = {EACH_KIND(LIST_TASK)};
// clang-format on

static Word observed_task(Word code)
{
    for (size_t step = 0; code && step < TASK_KINDS; step++) {
        const size_t kind = (code / 16 + step) % TASK_KINDS;
        Word known = __atomic_load_n(&task_code[kind], __ATOMIC_RELAXED);
        if ((!known && __atomic_compare_exchange_n(&task_code[kind], &known, code, false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
            known == code)
            return (Word)tasks[kind];
    }
    return code;
}

OBSERVE(make_task)
{
    return CALL(observed_task(a), b);
}

OBSERVE(allocate_task)
{
    f = observed_task(f);
    return CALL(a, b);
}

#define WATCH(symbol, code) {symbol, (WrapCode *)(code)}
#define WATCH_LOOP(schedule) WATCH("GOMP_parallel_loop_" schedule, parallel)
#define WATCH_OLD_LOOP(schedule) WATCH("GOMP_parallel_loop_" schedule "_start", start_parallel)
#define WATCH_LOCKS(verb, code)                                          \
    WATCH("omp_" verb "_lock", code), WATCH("omp_" verb "_lock_", code), \
        WATCH("omp_" verb "_nest_lock", code), WATCH("omp_" verb "_nest_lock_", code)

static const WrapWatch watches[] = {
    WATCH("GOMP_parallel", parallel),
    WATCH("GOMP_parallel_sections", parallel),
    WATCH("GOMP_parallel_reductions", parallel_with_reductions),
    WATCH_LOOP("static"),
    WATCH_LOOP("dynamic"),
    WATCH_LOOP("guided"),
    WATCH_LOOP("runtime"),
    WATCH_LOOP("nonmonotonic_dynamic"),
    WATCH_LOOP("nonmonotonic_guided"),
    WATCH_LOOP("nonmonotonic_runtime"),
    WATCH_LOOP("maybe_nonmonotonic_runtime"),
    WATCH("GOMP_parallel_start", start_parallel),
    WATCH("GOMP_parallel_sections_start", start_parallel),
    WATCH_OLD_LOOP("static"),
    WATCH_OLD_LOOP("dynamic"),
    WATCH_OLD_LOOP("guided"),
    WATCH_OLD_LOOP("runtime"),
    WATCH("GOMP_parallel_end", end_parallel),
    WATCH("GOMP_barrier", barrier),
    WATCH("GOMP_barrier_cancel", barrier),
    WATCH("GOMP_loop_end", barrier),
    WATCH("GOMP_loop_end_cancel", barrier),
    WATCH("GOMP_sections_end", barrier),
    WATCH("GOMP_sections_end_cancel", barrier),
    WATCH("GOMP_single_copy_start", barrier),
    WATCH("GOMP_single_copy_end", barrier),
    WATCH("GOMP_critical_start", enter_critical),
    WATCH("GOMP_critical_name_start", enter_critical),
    WATCH("GOMP_critical_end", leave_critical),
    WATCH("GOMP_critical_name_end", leave_critical),
    WATCH("GOMP_atomic_start", enter_atomic),
    WATCH("GOMP_ordered_start", wait_for_turn),
    WATCH("GOMP_task", make_task),
    WATCH("GOMP_taskloop", make_task),
    WATCH("GOMP_taskloop_ull", make_task),
    WATCH("GOMP_taskwait", wait_for_tasks),
    WATCH("GOMP_taskwait_depend", wait_for_tasks),
    WATCH("GOMP_taskgroup_end", wait_for_tasks),

    WATCH("__kmpc_fork_call", fork_call),
    WATCH("__kmpc_barrier", barrier),
    WATCH("__kmpc_cancel_barrier", barrier),
    WATCH("__kmpc_copyprivate", barrier),
    WATCH("__kmpc_reduce", reduce),
    WATCH("__kmpc_reduce_nowait", reduce),
    WATCH("__kmpc_end_reduce", reduce),
    WATCH("__kmpc_critical", enter_critical),
    WATCH("__kmpc_critical_with_hint", enter_critical),
    WATCH("__kmpc_end_critical", leave_critical),
    WATCH("__kmpc_ordered", wait_for_turn),
    WATCH("__kmpc_omp_task_alloc", allocate_task),
    WATCH("__kmpc_omp_taskwait", wait_for_tasks),
    WATCH("__kmpc_end_taskgroup", wait_for_tasks),

    WATCH_LOCKS("set", set_lock),
    WATCH_LOCKS("test", test_lock),
    WATCH_LOCKS("unset", unset_lock),
    {nullptr, nullptr},
};

[[gnu::used]] static const WrapObserver observer = {
    .name = "openmp", .start = start, .watches = watches, .makes_rows = true};
WRAP_ANNOUNCE(observer);
