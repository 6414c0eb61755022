/* Turns an archive into a wrapped one that is complete in itself: it holds the runtime too. */
#ifndef WRAP_REWRITE_H
#define WRAP_REWRITE_H

#include "lib/choice/choice.h"
#include "wrapgen/archive.h"

typedef struct {
    const char *name; /* of the library in reports */
    const Choice *choice;
    const Recipe *recipe;     /* may be nullptr */
    const char *default_mode; /* may be nullptr */
    /* The library's calls to itself go straight to its code. That is free, but right only in a
     * program linked without -z muldefs, --wrap and --defsym: nowhere else is it certain that a
     * function is not overridden once its member is linked. */
    bool direct_calls;
} RewriteOptions;

typedef struct {
    GBytes *bytes;
    guint wrapped, functions;
    char *warning; /* nullptr if there is none */
} Rewritten;

/* The fields of the note that such a rewrite leaves. They differ if the results would. */
GString *rewrite_settings(const RewriteOptions *options, const char *digest);
/* Uses the archive up. The same input and options give the same bytes. */
Rewritten rewrite_archive(Archive *archive, const RewriteOptions *options, const char *digest);
void rewritten_clear(Rewritten *rewritten);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewritten, rewritten_clear)

#endif
