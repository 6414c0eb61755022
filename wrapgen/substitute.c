#include "wrapgen/substitute.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/choice/shared.h"
#include "lib/link/line.h"
#include "lib/link/needed.h"
#include "lib/link/script.h"
#include "wrapgen/cache.h"
#include "wrapgen/notes.h"
#include "wrapgen/observer.h"
#include "wrapgen/target.h"
#include "wrapgen/wanted.h"

#include <string.h>

enum { DEEPEST_SCRIPT = 16 };

typedef struct {
    const Request *request;
    Line line;
    Wanted wanted;
    GHashTable *archives;    /* the script for each archive that is wrapped already */
    GHashTable *shared;      /* for each of the user's names, the shared libraries that it means */
    GPtrArray *shared_files; /* all in the link */
    GHashTable *observed;    /* for each Recipe with an observer, the paths of its libraries */
} Link;

/* How a library was reached. */
typedef struct {
    const char *name; /* the user's, for the library whose script leads here; or NULL */
    bool static_only;
    unsigned depth;
} Route;

static char *substitute(Link *link, const char *word, const char *path, Route route);

/* A script has no way to quote a quote. */
static void add_path(GString *script, const char *path)
{
    if (strchr(path, '"'))
        die("%s: a linker script cannot name a path with a double quote; move it, or WRAP_CACHE",
            path);
    g_autofree char *absolute = file_absolute(path);
    g_string_append_printf(script, "\"%s\"", absolute);
}

/* Tells the runtime that this user asked for a measurement, and of any shared libraries; in a
 * program, also starts it early. */
static char *make_marker(const Link *link, GHashTable *shared)
{
    g_autoptr(Object) object =
        object_load_installed(link->line.makes_program ? "preinit.o" : "blank.o");
    g_autoptr(GString) fields = g_string_new(NULL);
    fields_add(fields, "linked", "wrapcc");
    notes_add(object, fields);
    for (guint i = 0; shared && i < link->request->names->len; i++) {
        const char *name = link->request->names->pdata[i];
        const GPtrArray *short_names = g_hash_table_lookup(shared, name);
        g_autoptr(GString) settings =
            short_names ? shared_settings(name, short_names, &link->request->choice) : NULL;
        if (settings)
            notes_add(object, settings);
    }
    g_autoptr(GBytes) bytes = object_save(object);
    return cache_file("wrapcc-link.o", span_of_bytes(bytes));
}

static GPtrArray *list_for(GHashTable *lists, const void *key)
{
    if (!g_hash_table_contains(lists, key))
        g_hash_table_insert(lists, (void *)(uintptr_t)key, words_new());
    return g_hash_table_lookup(lists, key);
}

static void want_observer(const Link *link, const char *name, const char *path)
{
    g_autofree char *label = search_short_name(name);
    const Recipe *recipe = recipe_for_library(label);
    if (recipe && recipe->observer && strchr(path, '/'))
        words_add(list_for(link->observed, recipe), path);
}

static void want_shared(const Link *link, const char *name, const char *loaded_as)
{
    g_ptr_array_add(list_for(link->shared, name), search_short_name(loaded_as));
    if (link->request->verbose)
        warn("wrapping %s when it is loaded", loaded_as);
}

/* A name may also mean a library that only another library needs. */
static void want_needed(Link *link)
{
    if (wanted_is_satisfied(&link->wanted) || !link->shared_files->len)
        return;
    g_autoptr(GPtrArray) needed = needed_by(link->shared_files, link->line.search.folders);
    for (guint i = 0; i < needed->len; i++) {
        g_autofree char *short_name = search_short_name(needed->pdata[i]);
        const char *name = wanted_match(&link->wanted, short_name, NULL);
        if (name) {
            want_shared(link, name, string_basename(needed->pdata[i]));
            want_observer(link, name, needed->pdata[i]);
        }
    }
}

/* An observer's library may be one that only another library needs. Then it goes last, where it
 * changes the meaning of no name. */
static void add_observers(const Link *link, GPtrArray *objects, GPtrArray *words)
{
    const GPtrArray *recipes = recipes_all();
    for (guint i = 0; i < recipes->len; i++) {
        const GPtrArray *libraries = g_hash_table_lookup(link->observed, recipes->pdata[i]);
        const char *needed = NULL;
        char *object = libraries ? observer_object(recipes->pdata[i], libraries, &needed) : NULL;
        if (object)
            g_ptr_array_add(objects, object);
        if (needed && search_kind_of(needed) == FILE_SHARED &&
            !words_contain(link->shared_files, needed)) {
            words_add(words, "-Bdynamic");
            words_add(words, needed);
        }
    }
}

/* The objects that go before the first library that is wrapped or shared. Other modules will call
 * into them, so a shared object that holds them must stay loaded. */
static GPtrArray *objects_to_add(const Link *link, GPtrArray *words)
{
    GPtrArray *objects = words_new();
    if (g_hash_table_size(link->shared)) {
        g_ptr_array_add(objects, object_installed_path("shared.o"));
        g_ptr_array_add(objects, make_marker(link, link->shared));
    }
    if (g_hash_table_size(link->observed))
        add_observers(link, objects, words);
    if (objects->len && !link->line.makes_program)
        words_add_split(words, "-z nodelete", " ");
    return objects;
}

static char *substitute_archive(Link *link, const char *path, const char *name)
{
    const char *known = g_hash_table_lookup(link->archives, path);
    if (known)
        return g_strdup(known);
    const RewriteOptions options = {
        .name = name,
        .choice = &link->request->choice,
        .recipe = recipe_for_library(name),
        .direct_calls = link->line.makes_program && !link->line.rebinds,
    };
    g_autofree char *archive = cache_archive(path, &options);
    if (link->request->verbose)
        warn("wrapping %s as %s", path, archive);
    g_autofree char *marker = make_marker(link, NULL);
    g_autoptr(GString) script = g_string_new("GROUP(");
    add_path(script, archive);
    g_string_append_c(script, ' ');
    add_path(script, marker);
    g_string_append(script, ")\n");
    char *result = cache_file("wrapcc.ld", (Span){script->str, script->len});
    g_hash_table_insert(link->archives, g_strdup(path), g_strdup(result));
    return result;
}

/* The copy lives elsewhere, so it names each of its files in full. */
static char *substitute_script(Link *link, const char *path, Route route)
{
    g_autoptr(GBytes) bytes = file_map(path);
    const Span text = span_of_bytes(bytes);
    g_autoptr(GArray) words = script_words(text);
    g_autoptr(GString) copy = g_string_new(NULL);
    const char *copied = text.data;
    bool changed = false;
    route.depth++;
    for (guint i = 0; i < words->len; i++) {
        const ScriptWord *word = &g_array_index(words, ScriptWord, i);
        g_autofree char *name = g_strndup(word->name.data, word->name.size);
        if (word->folder) {
            search_add_folder(&link->line.search, name);
            continue;
        }
        g_autofree char *found =
            search_for_script(&link->line.search, path, name, route.static_only);
        g_autofree char *replacement = substitute(link, name, found, route);
        changed |= replacement != NULL;
        if (replacement || (found && name[0] != '-')) {
            g_string_append_len(copy, copied, word->word.data - copied);
            add_path(copy, replacement ? replacement : found);
            copied = word->word.data + word->word.size;
        }
    }
    g_string_append_len(copy, copied, text.data + text.size - copied);
    return changed ? cache_file("wrapcc.ld", (Span){copy->str, copy->len}) : NULL;
}

/* Returns the script to link in the place of `path`, or NULL to leave it. */
static char *substitute(Link *link, const char *word, const char *path, Route route)
{
    g_autofree char *short_name = search_short_name(word);
    if (!route.name)
        route.name = wanted_match(&link->wanted, short_name, path);
    if (route.name && link->line.emulation && strcmp(link->line.emulation, TARGET->emulation) != 0)
        die("%s: this link is for %s; wrapcc wraps 64-bit %s code only", word, link->line.emulation,
            TARGET->name);
    if (route.name && !path)
        die("%s: cannot find it; add its folder with -L", word);
    const FileKind kind = path ? search_kind_of(path) : FILE_OTHER;
    if (kind == FILE_SHARED)
        g_ptr_array_add(link->shared_files, file_absolute(path));
    if (kind == FILE_SCRIPT && route.depth < DEEPEST_SCRIPT) {
        const guint shared_before = link->shared_files->len;
        char *script = substitute_script(link, path, route);
        if (script || !route.name || route.depth || link->shared_files->len > shared_before)
            return script;
    }
    if (!route.name || (route.depth && kind == FILE_OTHER))
        return NULL;
    g_autofree char *label = search_short_name(route.name), *absolute = file_absolute(path);
    want_observer(link, route.name, absolute);
    if (kind != FILE_SHARED)
        return substitute_archive(link, path, label);
    g_autofree char *loaded_as = needed_name_of(path);
    want_shared(link, route.name, loaded_as);
    return NULL;
}

static char *find_input(Link *link, const LineInput *input)
{
    Search *search = &link->line.search;
    if (!g_str_has_prefix(input->word, "-l"))
        return g_strdup(input->word);
    char *path = search_library(search, input->word + 2, input->static_only);
    if (!path) {
        search_add_built_in_folders(search);
        path = search_library(search, input->word + 2, input->static_only);
    }
    return path;
}

void substitute_libraries(const Request *request, const GPtrArray *linker, GPtrArray *words)
{
    g_autoptr(GHashTable) archives = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) shared =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) observed =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) shared_files = words_new();
    Link link = {.request = request,
                 .wanted = wanted_start(request),
                 .archives = archives,
                 .shared = shared,
                 .shared_files = shared_files,
                 .observed = observed};
    line_parse(&link.line, words);
    link.line.search.machine = TARGET->machine;
    link.line.search.linker = linker;

    g_autoptr(GPtrArray) scripts = words_new();
    guint first = 0;
    for (guint i = 0; i < link.line.inputs->len; i++) {
        const LineInput *input = &g_array_index(link.line.inputs, LineInput, i);
        g_autofree char *path = find_input(&link, input);
        first = shared_files->len || g_hash_table_size(observed) ? first : i;
        g_ptr_array_add(scripts, substitute(&link, input->word, path,
                                            (Route){.static_only = input->static_only}));
    }
    want_needed(&link);
    wanted_finish(&link.wanted, &link.line.search);

    g_autoptr(GPtrArray) objects = objects_to_add(&link, words);
    for (guint i = scripts->len; i--;) {
        const LineInput *input = &g_array_index(link.line.inputs, LineInput, i);
        if (scripts->pdata[i]) {
            g_ptr_array_remove_range(words, input->first, input->count);
            g_ptr_array_insert(
                words, (int)input->first,
                g_strconcat(input->main_script ? "-T" : "", scripts->pdata[i], NULL));
        }
        for (guint j = 0; i == first && j < objects->len; j++)
            g_ptr_array_insert(words, (int)(input->first + j), g_strdup(objects->pdata[j]));
    }
    line_clear(&link.line);
}
