/* Lets a program name its phases and objects for wrapcc's reports. From C and C++ it needs no
 * library: where nothing is being measured, each of these does nothing.
 *
 *     wrap_begin("assembly"); ... wrap_end("assembly");
 *     wrap_pause(); ... wrap_resume();
 *     wrap_name(matrix, "stiffness");
 *     WrapContext asker = wrap_context();     and later, in a pool's thread:
 *     wrap_adopt(asker); ... wrap_release();
 *
 * They are macros, so that reports have the caller's line. Each argument is evaluated once. */
#ifndef WRAP_H
#define WRAP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where a thread was in its call tree. It stays valid for as long as the process lives. */
typedef const struct WrapPlace *WrapContext;

/* What follows, up to the macros, is not for programs. The numbers are fixed. */
typedef enum {
    WRAP_ASK_BEGIN,
    WRAP_ASK_END,
    WRAP_ASK_PAUSE,
    WRAP_ASK_RESUME,
    WRAP_ASK_NAME,
    WRAP_ASK_CONTEXT,
    WRAP_ASK_ADOPT,
    WRAP_ASK_RELEASE
} WrapQuestion;

/* `name` ends at a NUL, or after `size` bytes. Without a `site`, it is the caller's. */
__attribute__((weak, visibility("default"))) WrapContext wrapcc1_ask(WrapQuestion question,
                                                                     const void *object,
                                                                     const char *name, size_t size,
                                                                     const void *site);

#define WRAP_ASK(question, object, name)                                 \
    (wrapcc1_ask ? wrapcc1_ask(question, object, name, ~(size_t)0, NULL) \
                 : ((void)(object), (void)(name), (WrapContext)NULL))

#define wrap_begin(name) ((void)WRAP_ASK(WRAP_ASK_BEGIN, NULL, name))
#define wrap_end(name) ((void)WRAP_ASK(WRAP_ASK_END, NULL, name))
#define wrap_pause() ((void)WRAP_ASK(WRAP_ASK_PAUSE, NULL, ""))
#define wrap_resume() ((void)WRAP_ASK(WRAP_ASK_RESUME, NULL, ""))
#define wrap_name(object, name) ((void)WRAP_ASK(WRAP_ASK_NAME, object, name))
#define wrap_context() WRAP_ASK(WRAP_ASK_CONTEXT, NULL, "")
#define wrap_adopt(context) ((void)WRAP_ASK(WRAP_ASK_ADOPT, context, ""))
#define wrap_release() ((void)WRAP_ASK(WRAP_ASK_RELEASE, NULL, ""))

#ifdef __cplusplus
}

/* A region that ends with its block, by an exception too. The name must last as long. */
class WrapRegion
{
    const char *name;
    WrapRegion(const WrapRegion &);
    void operator=(const WrapRegion &);

  public:
    __attribute__((always_inline, no_instrument_function)) explicit WrapRegion(const char *given)
        : name(given)
    {
        wrap_begin(name);
    }
    __attribute__((no_instrument_function)) ~WrapRegion()
    {
        wrap_end(name);
    }
};
#endif

#endif
