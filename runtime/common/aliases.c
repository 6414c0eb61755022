#include "runtime/common/aliases.h"

Span library_short_name(const char *path)
{
    const char *file = string_basename(path), *rest = string_after(file, "lib");
    Span name = span_of(rest && *rest && *rest != '.' ? rest : file);
    for (size_t i = 1; i < name.size; i++) {
        const char *shared = string_after(name.data + i, ".so"),
                   *archive = string_after(name.data + i, ".a");
        if ((shared && (!*shared || *shared == '.')) || (archive && !*archive))
            name.size = i;
    }
    return name;
}

static long rank(const char *symbol)
{
    long underscores = 0, length = 0;
    while (symbol[underscores] == '_')
        underscores++;
    while (symbol[length] && symbol[length] != '@')
        length++;
    return underscores << 32 | length;
}

int alias_compare(const char *left, const char *right)
{
    if (rank(left) != rank(right))
        return rank(left) < rank(right) ? -1 : 1;
    while (*left && *left == *right) {
        left++;
        right++;
    }
    const int difference = (unsigned char)*left - (unsigned char)*right;
    return (*left ^ *right) == ('a' ^ 'A') ? -difference : difference; /* dgemm before DGEMM */
}

static char in_case(char letter, bool upper)
{
    const int lower = letter | ('a' ^ 'A');
    return (char)(lower < 'a' || lower > 'z' ? letter : upper ? lower ^ ('a' ^ 'A') : lower);
}

bool alias_add_c_name(Text *names, const char *prefix, const char *symbol)
{
    static const char endings[][8] = {"_", "_", "_large", "_f08ts", "_f08", "_cptr"};
    if (!prefix)
        return false;
    char buffer[128];
    Text name = text_in(buffer, sizeof buffer);
    const size_t capitals = span_of(prefix).size + 1;
    for (size_t i = 0; symbol[i]; i++)
        text_add_span(&name, (Span){&(char){in_case(symbol[i], i < capitals)}, 1});
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const size_t size = span_of(endings[i]).size;
        if (name.size > size && span_is(span_of(buffer + name.size - size), endings[i]))
            buffer[name.size -= size] = '\0';
    }
    if (name.overflowed || !string_after(buffer, prefix) || span_is(span_of(buffer), symbol))
        return false;
    text_add_whole(names, buffer);
    text_add_whole(names, buffer);
    return true;
}

/* Each list is of names, or of prefixes that end in `*`, separated by spaces. */
static bool is_listed(const char *list, const char *symbol)
{
    while (*list) {
        const char *letter = symbol;
        while (*letter && *list == *letter && *list != ' ') {
            list++;
            letter++;
        }
        if (*list == '*' || (*list == ' ' && !*letter))
            return true;
        while (*list++ != ' ')
            continue;
    }
    return false;
}

bool alias_searches_from_caller(const char *symbol)
{
    return *symbol == 'd' && is_listed("dlopen dlmopen dlsym dlvsym ", symbol);
}

Calling alias_calling(const char *symbol)
{
    /* These run with live data in the red zone or the flags, or with no thread or stack set up. */
    static const char special[] =
        "__x86_indirect_* __x86_return_thunk __llvm_retpoline_* __morestack* __generic_morestack* "
        "__generic_releasestack __sse_savms64* __sse_resms64* __avx_savms64* __avx_resms64* "
        "__fentry__ _mcount __tls_get_addr __rust_probestack __chkstk* __intel_cpu_* "
        "__aarch64_* __arm_* __hwasan_check_* _start _init _fini ";
    static const char by_return_address[] =
        "_setjmp __sigsetjmp __vfork __unw_getcontext _Ux86_64_getcontext* _Uaarch64_getcontext* "
        "_Unwind_* __cxa_throw __cxa_rethrow __gxx_personality_* __gcc_personality_* "
        "__cyg_profile_func_* ";
    /* Few names start with an underscore, so the others have short lists of their own. */
    static const char plain_special[] = "mcount ";
    static const char plain_by_return_address[] =
        "setjmp sigsetjmp getcontext savectx vfork backtrace unw_backtrace unw_getcontext ";
    if ((*symbol >= 'A' && *symbol <= 'Z') || string_after(symbol, "_Z"))
        return CALLING_ORDINARY;
    if (is_listed(*symbol == '_' ? special : plain_special, symbol))
        return CALLING_SPECIAL;
    return is_listed(*symbol == '_' ? by_return_address : plain_by_return_address, symbol) ||
                   alias_searches_from_caller(symbol)
               ? CALLING_BY_RETURN_ADDRESS
               : CALLING_ORDINARY;
}
