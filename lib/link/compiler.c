#include "lib/link/compiler.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"

#include <stdlib.h>
#include <string.h>

#define DEPTH_VARIABLE "WRAPCC_DEPTH"
constexpr int DEEPEST = 4;

static bool is_input_name(const char *word)
{
    const char *dot = strrchr(word, '.');
    g_autofree char *suffix = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return strstr(word, ".so.") ||
           words_index(WORDS("a", "bc", "c", "c++", "cc", "cp", "cpp", "cu", "cxx", "f", "f03",
                             "f08", "f77", "f90", "f95", "for", "fpp", "ftn", "h", "hpp", "i", "ii",
                             "ld", "lo", "m", "o", "obj", "s", "so", "sx"),
                       suffix) >= 0;
}

static bool names_program(const char *word)
{
    if (word[0] == '-' || word[0] == '@' || is_input_name(word))
        return false;
    g_autofree char *found = g_find_program_in_path(word);
    return found;
}

static bool is_this_program(const char *path)
{
    return file_same(path, file_of_command());
}

/* wrapcc may stand on PATH under a compiler's name. Returns nullptr if there is nothing behind it.
 */
static char *find_other_than_us(const char *name)
{
    g_autofree char *first = g_find_program_in_path(name);
    if (!first || !is_this_program(first))
        return g_strdup(name);
    g_autoptr(GPtrArray) folders = words_new();
    if (!strchr(name, '/') && !g_str_has_prefix(name, "wrap") && getenv("PATH"))
        words_add_split(folders, getenv("PATH"), ":");
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], name, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !is_this_program(path))
            return g_steal_pointer(&path);
    }
    return nullptr;
}

static void add_unless_us(GPtrArray *compiler, const char *name)
{
    char *other = find_other_than_us(name);
    if (other)
        g_ptr_array_add(compiler, other);
}

/* How many drivers are running above this one. */
static int enter_nesting()
{
    const char *value = getenv(DEPTH_VARIABLE);
    const int depth = value ? (int)strlen(value) : 0;
    if (depth >= DEEPEST)
        die("the compiler calls wrapcc again and again; set WRAP_CC, WRAP_CXX or WRAP_FC to the "
            "real compiler's path");
    g_autofree char *deeper = g_strnfill((gsize)depth + 1, '+');
    setenv(DEPTH_VARIABLE, deeper, 1);
    return depth;
}

GPtrArray *compiler_choose(GPtrArray *arguments, const char *variable, const char *fallback)
{
    GPtrArray *compiler = words_new();
    const int depth = enter_nesting();
    while (arguments->len && names_program(arguments->pdata[0])) {
        add_unless_us(compiler, arguments->pdata[0]);
        g_ptr_array_remove_index(arguments, 0);
    }
    /* Deeper down, the variable's compiler may be the one that called us, as mpicc can. */
    const char *value = depth || compiler->len ? nullptr : getenv(variable);
    g_auto(GStrv) words = nullptr;
    if (value && strchr(value, '/') && g_file_test(value, G_FILE_TEST_IS_EXECUTABLE))
        add_unless_us(compiler, value);
    else if (value && g_shell_parse_argv(value, nullptr, &words, nullptr))
        for (char **word = words; *word; word++)
            add_unless_us(compiler, *word);
    if (!compiler->len)
        add_unless_us(compiler, fallback);
    if (!compiler->len)
        die("%s: it is wrapcc itself; set %s to the real compiler", fallback, variable);
    return compiler;
}

bool compiler_is_nvcc(const GPtrArray *compiler)
{
    return strcmp(string_basename(compiler->pdata[compiler->len - 1]), "nvcc") == 0;
}

static char *version_of(GPtrArray *compiler)
{
    words_add(compiler, "--version");
    char *version = command_output(compiler);
    g_ptr_array_remove_index(compiler, compiler->len - 1);
    return version;
}

/* Asking takes time, so only what is named like a wrapper of a Fortran compiler is asked. */
bool compiler_is_flang(GPtrArray *compiler)
{
    const char *name = string_basename(compiler->pdata[compiler->len - 1]);
    if (!g_regex_match_simple("f77|f9[05]|ftn|fc|caf|fort(?!ran)", name, 0, 0))
        return strstr(name, "flang");
    g_autofree char *version = version_of(compiler);
    return strstr(version, "flang");
}

/* Each has its own way to spare the inline functions of the standard headers. */
void compiler_add_instrumentation(GPtrArray *compiler)
{
    if (compiler_is_nvcc(compiler)) {
        words_add(compiler, "-Xcompiler=-finstrument-functions");
        return;
    }
    g_autofree char *version = version_of(compiler);
    if (strstr(version, "clang") || strstr(version, "oneAPI DPC++")) {
        words_add_split(compiler, "-finstrument-functions-after-inlining -Qunused-arguments", " ");
        return;
    }
    words_add(compiler, "-finstrument-functions");
    if (strstr(version, "Free Software Foundation"))
        words_add(compiler,
                  "-finstrument-functions-exclude-file-list=/usr/include/,/include/c++/,/lib/gcc/");
}

bool compiler_is_value(const GPtrArray *arguments, guint index)
{
    const char *before = index ? arguments->pdata[index - 1] : "";
    return g_str_has_prefix(before, "-X") || strcmp(before, "-o") == 0;
}

bool compiler_may_link(const GPtrArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++)
        if (!compiler_is_value(arguments, i) &&
            words_index(WORDS("-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-###", "--version"),
                        arguments->pdata[i]) >= 0)
            return false;
    for (guint i = 0; i < arguments->len; i++) {
        const char *word = arguments->pdata[i];
        if (g_str_has_prefix(word + strspn(word, "-"), "print-") ||
            g_str_has_prefix(word, "-show") || g_str_has_prefix(word, "--showme"))
            return word[0] != '-' || compiler_is_value(arguments, i);
    }
    return true;
}

const char *compiler_output(const GPtrArray *arguments)
{
    const char *output = "a.out";
    for (guint i = 0; i < arguments->len; i++) {
        const char *joined = words_after(arguments->pdata[i], "-o");
        if (joined && !compiler_is_value(arguments, i))
            output = *joined || i + 1 == arguments->len ? joined : arguments->pdata[i + 1];
    }
    return output;
}

bool compiler_is_probed(const GPtrArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++) {
        const char *word = arguments->pdata[i], *name = string_basename(word);
        if (g_str_has_prefix(name, "conftest") || g_str_has_prefix(name, "cmTC_") ||
            (g_str_has_prefix(name, "CMake") && strstr(name, "CompilerId.")) ||
            g_str_has_prefix(name, "sanitycheck") || strstr(word, "/meson-private/"))
            return true;
    }
    return false;
}
