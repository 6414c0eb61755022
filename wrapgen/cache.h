/* The cache of rewritten archives and generated link inputs. An entry is a folder named by a digest
 * of all that went into it, and its files appear by rename, so any number of links may share it.
 * Returned paths are absolute, and the caller's. */
#ifndef WRAP_CACHE_H
#define WRAP_CACHE_H

#include "wrapgen/rewrite.h"
#include "wrapgen/target.h"

/* The wrapped form of an archive, under the same file name; made if need be. An archive that is
 * wrapped already is its own. Repeats the rewrite's warning, if it had one. */
char *cache_archive(const Target *target, const char *path, const RewriteOptions *options);
/* The answer of openers_rule_out. */
char *cache_build_without_openers(const char *path);
/* The lines of signatures_list_parameters, for all functions of a shared library. */
char *cache_shared_parameters(const char *path);
/* A file with this name and these contents. */
char *cache_file(const char *name, Span contents);
/* An entry for the caller to fill, locked until it closes `lock`. The lock only saves work: without
 * it, each user would write the same bytes. */
char *cache_lock_entry(const GString *key, int *lock);

/* Short answers that are slow to find. cache_recall gives nullptr for a new question. */
char *cache_recall(const GString *question);
void cache_remember(const GString *question, const char *answer);
/* Makes a question depend on a file or folder, and returns when that last changed. */
time_t cache_add_identity(GString *key, const char *path);
/* Less strictly, so that it is the same on all nodes of a cluster. */
void cache_add_shared_identity(GString *key, const char *path);

#endif
