#include "lib/link/driver.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/link/compiler.h"
#include "lib/link/request.h"
#include "lib/link/response.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns our options, and takes them out of `arguments`. */
static GPtrArray *take_options(GPtrArray *arguments)
{
    GPtrArray *options = words_new();
    for (guint i = 0; i < arguments->len;)
        if (request_is_option(arguments->pdata[i]) && !compiler_is_value(arguments, i)) {
            words_add(options, arguments->pdata[i]);
            g_ptr_array_remove_index(arguments, i);
        } else {
            i++;
        }
    return options;
}

static void export_words(const char *variable, const GPtrArray *words)
{
    g_autofree char *quoted = words_quote(words);
    setenv(variable, quoted, 1);
}

/* clang takes a linker's path, or any name, where -B does not reach. Returns whether it changed. */
static bool divert_named_linker(GPtrArray *arguments, const char *folder)
{
    bool changed = false;
    for (guint i = 0; i < arguments->len; i++) {
        const char *path = words_after(arguments->pdata[i], "--ld-path=");
        const char *kind = words_after(arguments->pdata[i], "-fuse-ld=");
        if (!path &&
            (!kind || words_index(WORDS("", "ld", "bfd", "gold", "lld", "mold"), kind) >= 0))
            continue;
        g_autofree char *linker =
            path || *kind == '/' ? g_strdup(path ? path : kind) : g_strconcat("ld.", kind, nullptr);
        setenv(REQUEST_LINKER, linker, 1);
        char *ours =
            g_strconcat(path ? "--ld-path=" : "-fuse-ld=", folder,
                        strstr(string_basename(linker), "lld") ? "/ld.lld" : "/ld", nullptr);
        g_free(arguments->pdata[i]);
        arguments->pdata[i] = ours;
        changed = true;
    }
    return changed;
}

static void export_compiler(const GPtrArray *compiler, const GPtrArray *arguments)
{
    g_autoptr(GPtrArray) command = words_new();
    words_add_all(command, compiler);
    for (guint i = 0; i < arguments->len; i++) {
        const char *word = arguments->pdata[i];
        const bool has_value = strcmp(word, "-B") == 0 || strcmp(word, "-target") == 0;
        if (has_value || g_str_has_prefix(word, "-B") || g_str_has_prefix(word, "--target=") ||
            g_str_has_prefix(word, "--gcc-toolchain="))
            words_add(command, word);
        if (has_value && ++i < arguments->len)
            words_add(command, arguments->pdata[i]);
    }
    export_words(REQUEST_COMPILER, command);
}

static bool is_linked_file(const char *path)
{
    const char *why = nullptr;
    g_autoptr(GBytes) file = file_try_map(path, &why);
    const Elf64_Ehdr *header = file && g_bytes_get_size(file) >= sizeof *header
                                   ? g_bytes_get_data(file, nullptr)
                                   : nullptr;
    return header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_type != ET_REL &&
           header->e_machine != EM_CUDA;
}

/* A link that went around our linker must not pass for a wrapped one. */
[[noreturn]] static void link_and_check(const GPtrArray *command, const char *output)
{
    int receipt = -1;
    g_autofree char *receipt_path = command_memory_file(&receipt);
    setenv(REQUEST_RECEIPT, receipt_path, 1);
    struct stat before = {}, after = {};
    stat(output, &before);
    const int status = command_wait(command_start(command, nullptr));
    if (status == 0 && lseek(receipt, 0, SEEK_END) == 0 && stat(output, &after) == 0 &&
        memcmp(&before.st_ctim, &after.st_ctim, sizeof after.st_ctim) != 0 &&
        is_linked_file(output)) {
        unlink(output);
        die("%s: nothing was wrapped: %s did not take its linker from -B; link with gcc or clang, "
            "or use `wrapgen rewrite`",
            output, (const char *)command->pdata[0]);
    }
    command_exit_like(status);
}

void driver_run(GPtrArray *arguments, const char *variable, const char *fallback)
{
    g_autoptr(GPtrArray) options = take_options(arguments);
    g_autoptr(GPtrArray) command = compiler_choose(arguments, variable, fallback);
    bool from_files = false;
    g_autoptr(GPtrArray) expanded = response_expand(arguments, &from_files);
    g_autoptr(GPtrArray) more_options = take_options(expanded);
    words_add_all(options, more_options);
    g_auto(Request) request;
    request_parse(&request, options);
    if (request.verbose)
        command_show_all();

    /* A driver above this one has taken care of the link already. */
    const bool wrapping = (request.names->len || request.source) && !getenv(REQUEST_RECEIPT) &&
                          compiler_may_link(expanded) && !compiler_is_probed(expanded);
    g_autofree char *output = g_strdup(compiler_output(expanded));
    bool changed = more_options->len;
    if (wrapping) {
        g_autofree char *folder = file_installed(REQUEST_LINKER_FOLDER);
        export_words(REQUEST_OPTIONS, options);
        if (!compiler_is_nvcc(command)) {
            export_compiler(command, expanded);
            changed |= divert_named_linker(expanded, folder);
        }
        /* Compilers look there for their linker too, after the folders from -B. */
        if (compiler_is_nvcc(command) || compiler_is_flang(command))
            command_extend_variable("COMPILER_PATH", folder, nullptr);
        else
            g_ptr_array_add(command, g_strconcat("-B", folder, "/", nullptr));
    }
    if (request.source && !compiler_is_probed(expanded))
        compiler_add_instrumentation(command);
    if (changed && from_files)
        response_collapse(expanded, 0);
    words_add_all(command, changed ? expanded : arguments);
    if (wrapping)
        link_and_check(command, output);
    command_become(command);
}
