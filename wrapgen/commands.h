/* The commands of wrapgen. Each returns the exit status, or dies with a message. */
#ifndef WRAP_COMMANDS_H
#define WRAP_COMMANDS_H

#include "lib/basics/options.h"
#include "wrapgen/rewrite.h"

int command_scan(const char *path, const Choice *choice, Format format);
int command_check(const char *path, Format format);
int command_list();

/* `options` needs only its choice and default mode; its name may be nullptr. */
int command_rewrite(const char *input, const char *output, RewriteOptions options);
int command_rewrite_in_place(const char *path, RewriteOptions options);

#endif
