#include "wrapgen/additions.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/link/needed.h"
#include "lib/link/search.h"
#include "wrapgen/cache.h"
#include "wrapgen/notes.h"
#include "wrapgen/observer.h"
#include "wrapgen/shared_settings.h"

#include <string.h>

Additions additions_start(const Request *request, const Target *target, bool makes_program)
{
    const GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    return (Additions){request,
                       target,
                       makes_program,
                       g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, free_list),
                       g_hash_table_new_full(nullptr, nullptr, nullptr, free_list),
                       words_new(),
                       {words_new(), words_new(), words_new(), nullptr},
                       nullptr};
}

void additions_clear(Additions *additions)
{
    g_hash_table_unref(additions->shared);
    g_hash_table_unref(additions->observed);
    g_ptr_array_unref(additions->shared_files);
    g_ptr_array_unref(additions->code.whole);
    g_ptr_array_unref(additions->code.archives);
    g_ptr_array_unref(additions->code.wrapped);
}

static GPtrArray *list_for(GHashTable *lists, const void *key)
{
    if (!g_hash_table_contains(lists, key))
        g_hash_table_insert(lists, (void *)(uintptr_t)key, words_new());
    return g_hash_table_lookup(lists, key);
}

void additions_want_observer(Additions *additions, const char *name, const char *path)
{
    g_autofree char *label = search_short_name(name);
    const Recipe *recipe = recipe_for_library(label);
    if (recipe && recipe->observer && strchr(path, '/'))
        words_add(list_for(additions->observed, recipe), path);
}

static char *name_when_loaded(const char *path)
{
    return strchr(path, '/') ? needed_name_of(path) : g_strdup(path);
}

void additions_want_shared(Additions *additions, const char *name, const char *path)
{
    words_add(list_for(additions->shared, name), path);
    g_autofree char *loaded_as = additions->request->verbose ? name_when_loaded(path) : nullptr;
    if (loaded_as)
        warn("wrapping %s when it is loaded", string_basename(loaded_as));
}

static Object *start_marker(const Additions *additions)
{
    Object *object = object_load_installed(additions->target,
                                           additions->makes_program ? "preinit.o" : "blank.o");
    g_autoptr(GString) fields = g_string_new(nullptr);
    fields_add(fields, "linked", "wrapcc");
    notes_add(object, WRAP_NOTE_SETTINGS, fields);
    return object;
}

/* Takes the object. */
static char *save(Object *object)
{
    g_autoptr(GBytes) bytes = object_save(object);
    object_free(object);
    return cache_file("wrapcc-link.o", span_of_bytes(bytes));
}

char *additions_marker(const Additions *additions)
{
    return save(start_marker(additions));
}

static void describe_shared(Object *object, const Request *request, const char *name,
                            const GPtrArray *paths)
{
    g_autoptr(GPtrArray) short_names = words_new();
    g_autoptr(GString) parameters = g_string_new(nullptr);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *loaded_as = name_when_loaded(paths->pdata[i]);
        g_autofree char *lines =
            strchr(paths->pdata[i], '/') ? cache_shared_parameters(paths->pdata[i]) : nullptr;
        g_ptr_array_add(short_names, search_short_name(loaded_as));
        g_string_append(parameters, lines ? lines : "");
    }
    g_autoptr(GString) settings = shared_settings(name, short_names, &request->choice);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *id =
            strchr(paths->pdata[i], '/') ? cache_build_without_openers(paths->pdata[i]) : nullptr;
        if (id && *id)
            fields_add(settings, "no_openers", id);
    }
    g_autofree char *label = search_short_name(name);
    notes_add(object, WRAP_NOTE_SETTINGS, settings);
    notes_add_parameters(object, label, parameters->str);
}

static void describe_source(Object *object, const Request *request)
{
    g_autoptr(GString) fields = g_string_new(nullptr);
    fields_add(fields, "name", "program");
    fields_add(fields, "release", WRAP_VERSION);
    choice_describe(&request->choice, nullptr, fields);
    notes_add(object, WRAP_NOTE_SETTINGS, fields);
    g_auto(Rules) rules = choice_rules(&request->choice, nullptr);
    notes_add(object, WRAP_NOTE_SOURCE_RULES, g_string_append_c(rules.counted, '\0'));
}

static char *describe_link(const Additions *additions)
{
    const Request *request = additions->request;
    Object *object = start_marker(additions);
    for (guint i = 0; i < request->names->len; i++) {
        const GPtrArray *paths = g_hash_table_lookup(additions->shared, request->names->pdata[i]);
        if (paths)
            describe_shared(object, request, request->names->pdata[i], paths);
    }
    if (request->source)
        describe_source(object, request);
    g_autoptr(GString) references = references_describe(&additions->code);
    if (references)
        notes_add(object, WRAP_NOTE_INTERFACE, references);
    return save(object);
}

/* An observer's library may be one that only another library needs. Then it goes last, where it
 * changes the meaning of no name; but not if the program would then fail to find it. */
static void add_observers(const Additions *additions, GPtrArray *objects, GPtrArray *words)
{
    const GPtrArray *recipes = recipes_all();
    for (guint i = 0; i < recipes->len; i++) {
        const GPtrArray *libraries = g_hash_table_lookup(additions->observed, recipes->pdata[i]);
        const char *needed = nullptr;
        char *object =
            libraries ? observer_object(additions->target, recipes->pdata[i], libraries, &needed)
                      : nullptr;
        const bool is_indirect = needed && search_kind_of(needed) == FILE_SHARED &&
                                 !words_contain(additions->shared_files, needed);
        if (is_indirect &&
            needed_only_through(needed, additions->shared_files, additions->run_paths)) {
            warn("%s: its calls are timed, but their messages are not recorded, as only another "
                 "library's run path leads to it; link with its mpicc",
                 needed);
            g_free(object);
            continue;
        }
        if (object)
            g_ptr_array_add(objects, object);
        if (is_indirect) {
            words_add(words, "-Bdynamic");
            words_add(words, needed);
        }
    }
}

GPtrArray *additions_objects(const Additions *additions, GPtrArray *words)
{
    GPtrArray *objects = words_new();
    if (g_hash_table_size(additions->shared))
        g_ptr_array_add(objects, target_installed(additions->target, "shared.o"));
    if (g_hash_table_size(additions->observed))
        add_observers(additions, objects, words);
    if (objects->len && !additions->makes_program) /* other modules will call into them */
        words_add_split(words, "-z nodelete", " ");
    if (additions->request->source)
        g_ptr_array_add(objects, target_installed(additions->target, "source.o"));
    if (objects->len || additions->code.wrapped->len)
        g_ptr_array_add(objects, describe_link(additions));
    return objects;
}
