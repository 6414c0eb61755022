#include "wrapgen/cache.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "wrapgen/cache_folder.h"
#include "wrapgen/digest.h"
#include "wrapgen/notes.h"
#include "wrapgen/openers.h"
#include "wrapgen/signatures.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

void cache_add_shared_identity(GString *key, const char *path)
{
    struct stat status = {};
    stat(path, &status);
    g_string_append_printf(key, " %jd %jd.%ld", (intmax_t)status.st_size, (intmax_t)status.st_mtime,
                           status.st_mtim.tv_nsec);
}

time_t cache_add_identity(GString *key, const char *path)
{
    struct stat status = {};
    stat(path, &status);
    g_string_append_printf(key, " %s %ju %ju %jd %jd.%ld", g_get_host_name(),
                           (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                           (intmax_t)status.st_size, (intmax_t)status.st_ctime,
                           status.st_ctim.tv_nsec);
    return status.st_ctime;
}

static char *open_entry_for(Span key)
{
    g_autofree char *digest = digest_of(key);
    return cache_open_entry(digest);
}

char *cache_lock_entry(const GString *key, int *lock)
{
    char *entry = open_entry_for((Span){key->str, key->len});
    g_autofree char *path = g_build_filename(entry, ".lock", nullptr);
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    flock(*lock, LOCK_EX);
    return entry;
}

static char *answer_path(const GString *question)
{
    g_autofree char *entry = open_entry_for((Span){question->str, question->len});
    return g_build_filename(entry, "answer", nullptr);
}

char *cache_recall(const GString *question)
{
    g_autofree char *path = answer_path(question), *answer = nullptr;
    return g_file_get_contents(path, &answer, nullptr, nullptr) && *answer
               ? g_steal_pointer(&answer)
               : nullptr;
}

void cache_remember(const GString *question, const char *answer)
{
    g_autofree char *path = answer_path(question);
    file_write(path, span_of(answer), nullptr);
}

/* Reading a large archive would be most of what a warm link costs, so its digest is remembered;
 * but not while it is so new that a further change might leave its time the same. */
static char *digest_quickly(const char *path)
{
    constexpr int LARGE = 512 << 10;
    constexpr int SETTLED_SECONDS = 3;
    g_autoptr(GBytes) bytes = file_map(path); /* NFS checks a file's attributes when it is opened */
    if (g_bytes_get_size(bytes) < LARGE || archive_is_thin(span_of_bytes(bytes)))
        return digest_of_library(path, bytes);
    g_autoptr(GString) question = g_string_new("digest");
    const bool settled = cache_add_identity(question, path) + SETTLED_SECONDS < time(nullptr);
    char *digest = cache_recall(question);
    if (digest)
        return digest;
    digest = digest_of_library(path, bytes);
    if (settled)
        cache_remember(question, digest);
    return digest;
}

/* Two builds of one release may rewrite differently. */
static void add_own_digests(GString *key, const Target *target)
{
    g_autofree char *runtime = target_installed(target, "runtime.o");
    g_autofree char *templates = target_installed(target, "templates.o");
    const char *const parts[] = {file_of_command(), runtime, templates};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *digest = digest_quickly(parts[i]);
        g_string_append(key, digest);
    }
}

/* Returns false if the archive is wrapped already. */
static bool fill_entry(const char *path, const RewriteOptions *options, const char *digest,
                       const char *output, const char *warning)
{
    g_autoptr(Archive) archive = archive_read(path);
    g_autoptr(GPtrArray) notes = notes_of_archive(archive);
    if (notes->len)
        return false;
    g_auto(Rewritten) result = rewrite_archive(archive, options, digest);
    if (result.warning)
        file_write(warning, span_of(result.warning), nullptr);
    file_write(output, span_of_bytes(result.bytes), nullptr);
    cache_trim();
    return true;
}

char *cache_archive(const Target *target, const char *path, const RewriteOptions *options)
{
    g_autofree char *digest = digest_quickly(path);
    g_autoptr(GString) key = rewrite_settings(options, digest);
    add_own_digests(key, target);
    int lock = -1;
    g_autofree char *entry = cache_lock_entry(key, &lock);
    g_autofree char *output = g_build_filename(entry, string_basename(path), nullptr);
    g_autofree char *warning_path = g_build_filename(entry, ".warning", nullptr);
    g_autofree char *wrapped_path = g_build_filename(entry, ".already-wrapped", nullptr);
    if (access(output, R_OK) != 0 && access(wrapped_path, F_OK) != 0 &&
        !fill_entry(path, options, digest, output, warning_path))
        file_write(wrapped_path, span_of(""), nullptr);
    close(lock);

    if (access(wrapped_path, F_OK) == 0) {
        if (!choice_is_default(options->choice))
            die("%s: it is wrapped already, so its scope and filter are fixed; link its .orig "
                "file, or filter at run time with WRAP_FILTER",
                path);
        return file_absolute(path);
    }
    g_autofree char *warning = nullptr;
    if (g_file_get_contents(warning_path, &warning, nullptr, nullptr))
        warn("%s: %s", path, warning);
    return g_steal_pointer(&output);
}

static GString *question_about(const char *topic, const char *path)
{
    GString *question = g_string_new(topic);
    cache_add_shared_identity(question, file_of_command());
    cache_add_shared_identity(g_string_append(question, path), path);
    return question;
}

char *cache_build_without_openers(const char *path)
{
    g_autoptr(GString) question = question_about("openers", path);
    char *line = cache_recall(question);
    if (!line) {
        g_autoptr(GBytes) bytes = file_map(path);
        g_autofree char *id = openers_rule_out(span_of_bytes(bytes));
        line = g_strconcat(id, "\n", nullptr);
        cache_remember(question, line);
    }
    return g_strchomp(line);
}

char *cache_shared_parameters(const char *path)
{
    g_autoptr(GString) question = question_about("parameters", path);
    char *lines = cache_recall(question);
    g_autoptr(GHashTable) signatures = lines ? nullptr : signatures_read(path);
    if (lines || !g_hash_table_size(signatures))
        return lines ? lines : g_strdup("");
    g_auto(Rules) everything = rules_new();
    g_autoptr(GPtrArray) functions = functions_exported_by(path, &everything);
    lines = signatures_list_parameters(signatures, functions);
    cache_remember(question, lines);
    return lines;
}

char *cache_file(const char *name, Span contents)
{
    g_autofree char *entry = open_entry_for(contents);
    char *path = g_build_filename(entry, name, nullptr);
    struct stat status;
    if (stat(path, &status) != 0 || (size_t)status.st_size != contents.size)
        file_write(path, contents, nullptr);
    return path;
}
