/* `wrapgen rewrite`: a wrapped archive for any later link, as a site would install it. */
#include "wrapgen/commands.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/link/search.h"
#include "runtime/common/fields.h"
#include "wrapgen/digest.h"
#include "wrapgen/notes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Rewrites `source` for the user's `path`, which gives the library its name. */
static Rewritten rewrite_file(const char *path, const char *source, RewriteOptions options)
{
    g_autoptr(Archive) archive = archive_read(source);
    g_autoptr(GPtrArray) notes = notes_of_archive(archive);
    if (notes->len)
        die("%s: it is wrapped already; rewrite the original", source);
    g_autofree char *name = search_short_name(path);
    options.name = options.name ? options.name : name;
    options.recipe = recipe_for_library(options.name);
    g_autoptr(GBytes) file = file_map(source);
    g_autofree char *digest = digest_of_library(source, file);
    const Rewritten result = rewrite_archive(archive, &options, digest);
    if (result.warning)
        warn("%s: %s", path, result.warning);
    return result;
}

static void warn_of_shared_twin(const char *path)
{
    if (!g_str_has_suffix(path, ".a"))
        return;
    g_autofree char *twin = g_strdup_printf("%.*s.so", (int)strlen(path) - 2, path);
    if (g_file_test(twin, G_FILE_TEST_EXISTS))
        warn("%s: a link with -l picks this over the wrapped archive; link with -l:%s or -static",
             twin, string_basename(path));
}

int command_rewrite(const char *input, const char *output, RewriteOptions options)
{
    if (file_same(input, output))
        die("%s: it is the input too; use --in-place, which keeps the original", output);
    g_auto(Rewritten) result = rewrite_file(input, input, options);
    g_autofree char *target =
        g_file_test(output, G_FILE_TEST_IS_SYMLINK) ? realpath(output, nullptr) : nullptr;
    file_write(target ? target : output, span_of_bytes(result.bytes), nullptr);
    warn_of_shared_twin(output);
    return EXIT_SUCCESS;
}

static bool is_original_of(const char *path, GBytes *note)
{
    if (search_kind_of(path) != FILE_ARCHIVE)
        return false;
    g_autoptr(GBytes) file = file_map(path);
    g_autofree char *digest = digest_of_library(path, file);
    return g_strcmp0(digest, fields_get(span_of_bytes(note), "original")) == 0;
}

/* A repeat starts again from the kept original. Without that, it can only leave things be. */
int command_rewrite_in_place(const char *path, RewriteOptions options)
{
    g_autofree char *target = realpath(path, nullptr);
    struct stat status;
    if (!target || stat(target, &status) != 0)
        die("%s: %s", path, g_strerror(errno));
    g_autofree char *original = g_strconcat(target, ".orig", nullptr);
    g_autoptr(Archive) archive = archive_read(path);
    g_autoptr(GPtrArray) notes = notes_of_archive(archive);
    if (notes->len && !is_original_of(original, notes->pdata[0])) {
        if (!choice_is_default(options.choice) || options.default_mode)
            die("%s: it is wrapped already, and %s is not its original; reinstall the library to "
                "change the options",
                path, original);
        return EXIT_SUCCESS;
    }
    g_auto(Rewritten) result = rewrite_file(target, notes->len ? original : path, options);
    g_autoptr(GBytes) before = file_map(target);
    if (!notes->len)
        file_write(original, span_of_bytes(before), &status);
    if (!g_bytes_equal(before, result.bytes))
        file_write(target, span_of_bytes(result.bytes), &status);
    warn_of_shared_twin(path);
    return EXIT_SUCCESS;
}
