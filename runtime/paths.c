#include "runtime/paths.h"

#include "runtime/arguments.h"
#include "runtime/probe.h"
#include "runtime/records.h"
#include "runtime/returns.h"
#include "runtime/store.h"
#include "runtime/system.h"

constexpr int FIRST_BUCKETS = 64;

/* No path has this number. The root has 0, which is all that count mode uses. */
static const uint64_t folded_context = UINT64_C(0xffffffff) << 32;

static Path **bucket_of(PathTable *table, uint64_t key, uintptr_t site)
{
    return &table->buckets[(key + site) * PATH_HASH_FACTOR >> PATH_HASH_SHIFT & table->mask];
}

static Path *look_up(const Thread *thread, uint64_t key, uintptr_t site)
{
    Path *path = *bucket_of(thread->table, key, site);
    while (path && (path->key != key || path->site != site))
        path = path->next;
    return path;
}

static uint64_t paused_context(const Hub *hub)
{
    return hub_is_counting(hub) ? PATH_COUNTING_CONTEXT : PATH_PAUSED_CONTEXT;
}

Path *paths_find(const Hub *hub, const Thread *thread, uint32_t id, uintptr_t site)
{
    if (hub->paused)
        return look_up(thread, paused_context(hub) | id, site);
    Path *path = look_up(thread, thread->top->path->context | id, site);
    return path || !thread->folded ? path : look_up(thread, thread->folded | id, site);
}

static void insert(PathTable *table, Path *path)
{
    Path **bucket = bucket_of(table, path->key, path->site);
    path->next = *bucket;
    *bucket = path;
}

/* A search that this interrupts may miss its path, and then finds it on the slow way. */
static void resize(Thread *thread, uint32_t buckets)
{
    PathTable *table = arena_take(&thread->arena, sizeof *table + buckets * sizeof(Path *));
    if (!table)
        return;
    table->mask = buckets - 1;
    for (uint32_t i = 0; thread->table && i <= thread->table->mask; i++)
        for (Path *path = thread->table->buckets[i], *next; path; path = next) {
            next = path->next;
            insert(table, path);
        }
    thread->table = table;
}

void paths_forget(Session *session, Thread *thread)
{
    const uint32_t mask = thread->table->mask;
    PathTable *table = arena_take(&session->arena, sizeof *table + (mask + 1) * sizeof(Path *));
    if (!table)
        return;
    table->mask = mask;
    __atomic_store_n(&thread->table, table, __ATOMIC_RELEASE);
}

void paths_drop_hints(Thread *thread)
{
    for (int i = 0; i < HINT_COUNT; i++)
        if (thread_hints(thread)->paths[i])
            thread_hints(thread)->paths[i] = nullptr;
}

/* Processors fetch cache lines in pairs, so nodes of different threads keep two lines apart. */
static bool add_node(const Hub *hub, const Thread *thread, Path *path, WrapReference parent)
{
    Session *session = hub->session;
    const size_t alignment = session->last_to_grow == thread ? CACHE_LINE : 2 * CACHE_LINE;
    session->last_to_grow = thread;
    const size_t size = sizeof *path->node + hub->event_count * sizeof(uint64_t);
    path->node = store_add(hub, WRAP_RECORD_NODE, size, alignment, &path->reference);
    if (!path->node)
        return false;
    probe_prepare(path);
    path->node->parent = parent;
    path->node->shortest = UINT64_MAX;
    return true;
}

Path *paths_start(const Hub *hub, Thread *thread, WrapReference thread_record)
{
    resize(thread, FIRST_BUCKETS);
    Path *root = arena_take(&thread->arena, sizeof *root);
    if (!thread->table || !root || !add_node(hub, thread, root, thread_record))
        return nullptr;
    root->owner = root;
    store_commit(&hub->session->store);
    return root;
}

static bool is_open(const Path *path, uint32_t id)
{
    while (path && (uint32_t)path->key != id)
        path = path->parent;
    return path;
}

/* Sets the path's key and its place in the tree. Returns its node's flags. */
static uint16_t place(const Hub *hub, Thread *thread, Path *path, uint32_t id)
{
    const Path *parent = thread->top->path->owner;
    if (hub->paused) {
        path->key = paused_context(hub) | id;
        path->parent = thread->root->path;
        thread->path_count++;
        return 0;
    }
    if (++thread->path_count > WRAP_MAX_PATHS && hub->mode != WRAP_MODE_COUNT) {
        thread->folded = folded_context;
        path->key = folded_context | id;
        path->context = folded_context;
        path->parent = path->owner = thread->root->path;
        return WRAP_NODE_FOLDED;
    }
    const bool recursive = is_open(parent, id);
    path->key = parent->context | id;
    path->parent = parent;
    path->owner = recursive ? parent : path;
    path->context = recursive ? parent->context : (uint64_t)thread->path_count << 32;
    return recursive ? WRAP_NODE_RECURSIVE : 0;
}

/* Sets what the trampoline does with the path's calls. Returns its node's flags. */
static uint16_t choose_kind(const Hub *hub, const Thread *thread, Path *path, const Call *call)
{
    const uint16_t flags = call->tail ? WRAP_NODE_TAIL : 0;
    path->kind = PATH_COUNTED;
    if (hub->mode == WRAP_MODE_COUNT || hub->paused)
        return flags | WRAP_NODE_COUNTING;
    if (call->descriptor->flags & WRAP_FUNCTION_COUNT_ONLY)
        return flags | WRAP_NODE_UNTIMED;
    if (call->descriptor->flags & WRAP_FUNCTION_REGION) {
        path->resume =
            call->descriptor->flags & WRAP_FUNCTION_SOURCE ? 0 : thread->top->path->resume;
        path->kind = PATH_TIMED;
        return flags;
    }
    path->resume = call->tail ? call->site : returns_resume_for(call->site);
    if (!path->resume)
        return flags | WRAP_NODE_NO_STUB;
    path->kind = call->tail ? PATH_TAIL : PATH_TIMED;
    path->stub = call->tail ? 0 : path->resume - ARCH_RESUME_OFFSET;
    return flags;
}

static bool record(const Hub *hub, const Thread *thread, Path *path, const Call *call,
                   uint16_t flags)
{
    const WrapReference function = records_function(hub, call->descriptor, call->home);
    const WrapReference module = call->module ? records_module(hub, call->module) : 0;
    if (!function || !add_node(hub, thread, path, path->parent->reference))
        return false;
    path->node->record.flags = flags;
    path->node->function = function;
    path->node->module = module;
    path->node->site = module ? (uint32_t)(call->site - call->module->bias) : 0;
    store_commit(&hub->session->store);
    return true;
}

Path *paths_add(const Hub *hub, Thread *thread, const Call *call)
{
    Path *path = arena_take(&thread->arena, sizeof *path);
    if (!path)
        return nullptr;
    path->site = call->site;
    path->descriptor = call->descriptor;
    path->body = call->body;
    const uint16_t flags = place(hub, thread, path, call->descriptor->id);
    if (call->ignored || (hub->paused && !hub_is_counting(hub))) {
        path->kind = PATH_IGNORED;
        path->node = &thread->unrecorded;
    } else if (!record(hub, thread, path, call, flags | choose_kind(hub, thread, path, call))) {
        return nullptr;
    } else if (call->picks->count) {
        Path *gate = arguments_make_gate(hub, thread, path, call->picks);
        path = gate ? gate : path;
    }
    if (thread->path_count > thread->table->mask / 4)
        resize(thread, 2 * (thread->table->mask + 1));
    insert(thread->table, path);
    return path;
}

Path *paths_add_variant(const Hub *hub, Thread *thread, const Path *model)
{
    Path *path = arena_take(&thread->arena, sizeof *path);
    if (!path)
        return nullptr;
    *path = *model;
    path->traffic = nullptr;
    if (!add_node(hub, thread, path, model->parent->reference))
        return nullptr;
    thread->path_count++;
    if (model->owner == model) {
        path->owner = path;
        path->context = (uint64_t)thread->path_count << 32;
    }
    path->node->record.flags =
        model->node->record.flags & (uint16_t)~(WRAP_NODE_TOO_DEEP | WRAP_NODE_ABANDONED);
    path->node->function = model->node->function;
    path->node->module = model->node->module;
    path->node->site = model->node->site;
    store_commit(&hub->session->store);
    return path;
}
