#include "wrapgen/substitute.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/link/line.h"
#include "lib/link/needed.h"
#include "lib/link/script.h"
#include "wrapgen/additions.h"
#include "wrapgen/archive.h"
#include "wrapgen/cache.h"
#include "wrapgen/wanted.h"

#include <stdlib.h>
#include <string.h>

constexpr int DEEPEST_SCRIPT = 16;

typedef struct {
    const Request *request;
    Line line;
    Wanted wanted;
    GHashTable *archives; /* the script for each archive that is wrapped already */
    Additions additions;
    const GPtrArray *linker;
} Link;

/* How a library was reached. */
typedef struct {
    const char *name; /* the user's, for the library whose script leads here; or nullptr */
    bool static_only, whole;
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

/* A name may also mean a library that only another library needs. */
static void want_needed(Link *link)
{
    if (wanted_is_satisfied(&link->wanted) || !link->additions.shared_files->len)
        return;
    g_autoptr(GPtrArray) needed =
        needed_by(link->additions.shared_files, link->line.search.folders);
    for (guint i = 0; i < needed->len; i++) {
        g_autofree char *short_name = search_short_name(needed->pdata[i]);
        const char *name = wanted_match(&link->wanted, short_name, nullptr);
        if (name) {
            additions_want_shared(&link->additions, name, needed->pdata[i]);
            additions_want_observer(&link->additions, name, needed->pdata[i]);
        }
    }
}

static void check_emulation(const Link *link, const char *word)
{
    if (link->line.emulation && !target_of_emulation(link->line.emulation))
        die("%s: this link is for %s; wrapcc wraps " TARGETS_IN_WORDS " only", word,
            link->line.emulation);
}

static bool mentions(Span bytes, const char *name)
{
    return memmem(bytes.data, bytes.size, name, strlen(name));
}

static bool has_fat_member(const char *path)
{
    g_autoptr(Archive) archive = archive_read(path);
    for (guint i = 0; i < archive->members->len; i++) {
        const Span member = span_of_bytes(archive_member(archive, i)->bytes);
        if (mentions(member, ".gnu.lto_") && !mentions(member, "__gnu_lto_slim"))
            return true;
    }
    return false;
}

/* GNU ld before 2.35 lets a weak function in machine code win over an ordinary one in LTO code, and
 * wrapping leaves a fat archive only its machine code. Later linkers spare us reading the archive.
 */
static void check_fat_archive(const Link *link, const char *path)
{
    const char *options = getenv("COLLECT_GCC_OPTIONS");
    if (!options || !strstr(options, "'-flto") || strstr(options, "'-fuse-ld=gold") ||
        strstr(options, "'-fuse-ld=lld"))
        return;
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, link->linker);
    words_add(command, "--version");
    g_autofree char *version = command_output(command);
    if (g_regex_match_simple("^GNU ld .*[ )]2\\.(2[0-9]|3[0-4])\\b", version, 0, 0) &&
        has_fat_member(path))
        die("%s: it has LTO code, which wrapping drops, and this GNU ld would then ignore the "
            "program's overrides; link without -flto, or with binutils 2.35 or later",
            path);
}

static char *substitute_archive(Link *link, const char *path, const char *name)
{
    const char *known = g_hash_table_lookup(link->archives, path);
    if (known)
        return g_strdup(known);
    check_fat_archive(link, path);
    const RewriteOptions options = {
        .name = name,
        .choice = &link->request->choice,
        .recipe = recipe_for_library(name),
        .direct_calls = link->line.makes_program && !link->line.rebinds,
    };
    g_autofree char *archive = cache_archive(link->additions.target, path, &options);
    words_add(link->additions.code.wrapped, archive);
    if (link->request->verbose)
        warn("wrapping %s as %s", path, archive);
    g_autofree char *marker = additions_marker(&link->additions);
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
    g_autoptr(GString) copy = g_string_new(nullptr);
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
        changed |= replacement != nullptr;
        if (replacement || (found && name[0] != '-')) {
            g_string_append_len(copy, copied, word->word.data - copied);
            add_path(copy, replacement ? replacement : found);
            copied = word->word.data + word->word.size;
        }
    }
    g_string_append_len(copy, copied, text.data + text.size - copied);
    return changed ? cache_file("wrapcc.ld", (Span){copy->str, copy->len}) : nullptr;
}

/* Returns the script to link in the place of `path`, or nullptr to leave it. */
static char *substitute(Link *link, const char *word, const char *path, Route route)
{
    g_autofree char *short_name = search_short_name(word);
    if (!route.name)
        route.name = wanted_match(&link->wanted, short_name, path);
    if (route.name)
        check_emulation(link, word);
    if (route.name && !path)
        die("%s: cannot find it; add its folder with -L", word);
    const FileKind kind = path ? search_kind_of(path) : FILE_OTHER;
    Additions *additions = &link->additions;
    if (kind == FILE_SHARED)
        g_ptr_array_add(additions->shared_files, file_absolute(path));
    if (path && !route.name && (kind == FILE_ARCHIVE || kind == FILE_OTHER))
        words_add(kind == FILE_OTHER || route.whole ? additions->code.whole
                                                    : additions->code.archives,
                  path);
    if (kind == FILE_SCRIPT && route.depth < DEEPEST_SCRIPT) {
        const guint shared_before = additions->shared_files->len;
        char *script = substitute_script(link, path, route);
        if (script || !route.name || route.depth || additions->shared_files->len > shared_before)
            return script;
    }
    if (!route.name || (route.depth && kind == FILE_OTHER))
        return nullptr;
    g_autofree char *label = search_short_name(route.name), *absolute = file_absolute(path);
    additions_want_observer(additions, route.name, absolute);
    if (kind != FILE_SHARED)
        return substitute_archive(link, path, label);
    additions_want_shared(additions, route.name, absolute);
    return nullptr;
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
    Link link = {.request = request,
                 .wanted = wanted_start(request),
                 .archives = archives,
                 .linker = linker};
    line_parse(&link.line, words);
    if (request->source)
        check_emulation(&link, "--wrap-source");
    const Target *target = link.line.emulation ? target_of_emulation(link.line.emulation) : nullptr;
    link.additions =
        additions_start(request, target ? target : target_of_host(), link.line.makes_program);
    words_add_all(link.additions.code.whole, link.line.objects);
    link.additions.code.plugin = link.line.plugin;
    link.additions.run_paths = link.line.run_paths;
    link.line.search.machine = link.additions.target->machine;
    link.line.search.linker = linker;

    g_autoptr(GPtrArray) scripts = words_new();
    guint first = 0;
    for (guint i = 0; i < link.line.inputs->len; i++) {
        const LineInput *input = &g_array_index(link.line.inputs, LineInput, i);
        g_autofree char *path = find_input(&link, input);
        first = link.additions.shared_files->len || g_hash_table_size(archives) ? first : i;
        g_ptr_array_add(
            scripts, substitute(&link, input->word, path,
                                (Route){.static_only = input->static_only, .whole = input->whole}));
    }
    want_needed(&link);
    wanted_finish(&link.wanted, &link.line.search);

    g_autoptr(GPtrArray) objects = additions_objects(&link.additions, words);
    for (guint i = scripts->len; i--;) {
        const LineInput *input = &g_array_index(link.line.inputs, LineInput, i);
        if (scripts->pdata[i]) {
            g_ptr_array_remove_range(words, input->first, input->count);
            g_ptr_array_insert(
                words, (int)input->first,
                g_strconcat(input->main_script ? "-T" : "", scripts->pdata[i], nullptr));
        }
        for (guint j = 0; i == first && j < objects->len; j++)
            g_ptr_array_insert(words, (int)(input->first + j), g_strdup(objects->pdata[j]));
    }
    additions_clear(&link.additions);
    line_clear(&link.line);
}
