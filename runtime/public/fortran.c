/* libwrapcc.a: the procedures of wrap.f90, since Fortran has no weak references. */
#include "runtime/public/wrap.h"

void wrap_begin_(const char *name, size_t size), wrap_end_(const char *name, size_t size);
void wrap_pause_(), wrap_resume_(), wrap_release_();
void wrap_name_(const void *const *object, const char *name, size_t size);
void wrap_context_(WrapContext *context), wrap_adopt_(const WrapContext *context);

static void ask(WrapQuestion question, const void *object, const char *name, size_t size,
                const void *site)
{
    while (size && name[size - 1] == ' ')
        size--;
    if (wrapcc1_ask)
        wrapcc1_ask(question, object, name, size, site);
}

void wrap_begin_(const char *name, size_t size)
{
    ask(WRAP_ASK_BEGIN, nullptr, name, size, __builtin_return_address(0));
}

void wrap_end_(const char *name, size_t size)
{
    ask(WRAP_ASK_END, nullptr, name, size, nullptr);
}

void wrap_pause_()
{
    wrap_pause();
}

void wrap_resume_()
{
    wrap_resume();
}

void wrap_name_(const void *const *object, const char *name, size_t size)
{
    ask(WRAP_ASK_NAME, *object, name, size, nullptr);
}

void wrap_context_(WrapContext *context)
{
    *context = wrap_context();
}

void wrap_adopt_(const WrapContext *context)
{
    ask(WRAP_ASK_ADOPT, *context, "", 0, __builtin_return_address(0));
}

void wrap_release_()
{
    wrap_release();
}
