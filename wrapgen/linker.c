#include "wrapgen/linker.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/link/compiler.h"
#include "lib/link/response.h"
#include "wrapgen/cache.h"
#include "wrapgen/substitute.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static GPtrArray *import_words(const char *variable)
{
    g_auto(GStrv) parsed = nullptr;
    if (getenv(variable))
        g_shell_parse_argv(getenv(variable), nullptr, &parsed, nullptr);
    return words_from(parsed);
}

/* gcc lists the folders that it searched in COMPILER_PATH. Ours is taken off, or collect2 would
 * find us again as its `ld`. */
static char *find_on_compiler_path(const char *name)
{
    g_autoptr(GPtrArray) folders = words_new();
    words_add_split(folders, getenv("COMPILER_PATH") ? getenv("COMPILER_PATH") : "", ":");
    char *found = nullptr;
    for (guint i = 0; i < folders->len;) {
        g_autofree char *path = g_build_filename(folders->pdata[i], name, nullptr);
        if (file_same(path, file_of_command())) {
            g_ptr_array_remove_index(folders, i);
            continue;
        }
        if (!found && access(path, X_OK) == 0)
            found = g_steal_pointer(&path);
        i++;
    }
    g_autofree char *others = words_join(folders, ":");
    if (*others)
        setenv("COMPILER_PATH", others, 1);
    else
        unsetenv("COMPILER_PATH");
    return found;
}

static char *ask_for_program(GPtrArray *compiler, const char *name)
{
    g_ptr_array_add(compiler, g_strconcat("-print-prog-name=", name, nullptr));
    g_autofree char *output = command_output(compiler);
    return *output ? g_strndup(output, strcspn(output, "\n")) : g_strdup(name);
}

/* flang tells only by showing a link. Its command comes last, with each word in quotes. */
static char *ask_for_link(GPtrArray *compiler, const char *name)
{
    const char *kind = words_after(name, "ld.");
    if (!kind && strcmp(name, "ld") != 0)
        return g_strdup(name);
    words_add_split(compiler, "-### /dev/null", " ");
    g_ptr_array_add(compiler, g_strconcat("-fuse-ld=", kind ? kind : "ld", nullptr));
    int file = -1;
    g_autofree char *log = command_memory_file(&file);
    const bool shown = command_wait(command_start(compiler, log)) == 0;
    g_autoptr(GString) output = file_read(log, G_MAXINT);
    close(file);
    const char *line = g_strrstr(output->str, "\n \"");
    g_auto(GStrv) words = nullptr;
    return g_strdup(shown && line && g_shell_parse_argv(line, nullptr, &words, nullptr) ? *words
                                                                                        : name);
}

/* clang takes longer to start than all else that we add, so its answer is kept for as long as it
 * and the folders on PATH stay as they are. With other options, it is asked each time. */
static char *ask_compiler(const char *name)
{
    g_autoptr(GPtrArray) command = import_words(REQUEST_COMPILER);
    g_autofree char *parent = g_strdup_printf("/proc/%d/exe", getppid());
    g_autofree char *caller = g_file_read_link(parent, nullptr);
    const bool is_flang = caller && strstr(string_basename(caller), "flang");
    if (!command->len && caller && (is_flang || g_str_has_prefix(string_basename(caller), "clang")))
        words_add(command, caller);
    if (!command->len)
        return g_strdup(name);
    const bool is_plain = command->len == 1 && !getenv("COMPILER_PATH");
    g_autoptr(GString) question = g_string_new(name);
    cache_add_identity(question, parent);
    g_autoptr(GPtrArray) folders = words_new();
    words_add_split(folders, getenv("PATH") ? getenv("PATH") : "", ":");
    for (guint i = 0; i < folders->len; i++)
        cache_add_identity(g_string_append(question, folders->pdata[i]), folders->pdata[i]);
    g_string_append(question, command->pdata[0]);
    char *answer = is_plain ? cache_recall(question) : nullptr;
    if (answer)
        return answer;

    answer = is_flang ? ask_for_link(command, name) : ask_for_program(command, name);
    if (is_plain)
        cache_remember(question, answer);
    return answer;
}

/* A gcc that has been moved, as conda's, finds its own collect2 and ld before COMPILER_PATH's. But
 * collect2 first looks everywhere for collect-ld, and leaves -fuse-ld to that. */
static char *take_linker_name(const char *name, GPtrArray *arguments)
{
    if (strcmp(name, "collect-ld") != 0)
        return g_strdup(name);
    char *chosen = nullptr;
    for (guint i = arguments->len; i--;) {
        const char *kind = words_after(arguments->pdata[i], "-fuse-ld=");
        if (kind && !chosen)
            chosen = g_strconcat("ld.", kind, nullptr);
        if (kind)
            g_ptr_array_remove_index(arguments, i);
    }
    return chosen ? chosen : g_strdup("ld");
}

static char *find_real_linker(const char *name)
{
    const bool for_gcc = strcmp(name, "collect2") == 0;
    const char *named = getenv(REQUEST_LINKER);
    char *found = named ? nullptr : find_on_compiler_path(name);
    if (!found && named && strchr(named, '/'))
        found = g_strdup(named);
    if (!found)
        found = ask_compiler(named ? named : for_gcc ? "ld" : name);
    if (file_same(found, file_of_command()))
        die("%s: cannot find the real linker behind wrapcc's; remove wrapcc's folder from -B",
            name);
    return found;
}

static void sign_receipt(const char *path)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || write(file, "", 1) != 1)
        die("%s: cannot reach the driver: %s", path, g_strerror(errno));
    close(file);
}

static GPtrArray *wrap_line(const GPtrArray *linker, const GPtrArray *arguments)
{
    g_autoptr(GPtrArray) options = import_words(REQUEST_OPTIONS);
    unsetenv(REQUEST_OPTIONS); /* the links that LTO runs inside this one are not to be wrapped */
    g_auto(Request) request;
    request_parse(&request, options);
    request_read_filters(&request);
    if (request.verbose)
        command_show_all();

    bool from_files = false;
    GPtrArray *words = response_expand(arguments, &from_files);
    substitute_libraries(&request, linker, words);
    if (from_files)
        response_collapse(words, 0);
    return words;
}

void linker_run(const char *name, GPtrArray *arguments)
{
    g_autoptr(GPtrArray) command = words_new();
    g_autofree char *linker = take_linker_name(name, arguments);
    g_ptr_array_add(command, find_real_linker(linker));
    const char *receipt = getenv(REQUEST_RECEIPT);
    if (receipt)
        sign_receipt(receipt);
    if (getenv(REQUEST_OPTIONS) && !compiler_is_probed(arguments))
        arguments = wrap_line(command, arguments);
    words_add_all(command, arguments);
    command_become(command);
}
