/* What the environment asks of the runtime. Callers are shielded. */
#ifndef WRAP_SETTINGS_H
#define WRAP_SETTINGS_H

#include "runtime/state.h"

/* As glibc hands them to a constructor. */
typedef struct {
    int argument_count;
    char *const *arguments;
    char *const *variables;
} Invocation;

/* The variable's value, or nullptr if it is unset or empty. */
const char *settings_variable(const Invocation *invocation, const char *name);
/* A number from 1 to `most`. Says so if the variable is none. */
uint64_t settings_number(const Hub *hub, const Invocation *invocation, const char *name,
                         uint64_t usual, uint64_t most);
/* The id of the batch job, or nullptr. */
const char *settings_job(const Invocation *invocation);
/* Returns false, leaving `mode` alone, for a word that is no mode. */
bool settings_parse_mode(const char *word, WrapMode *mode);
/* Returns the compiled rules, or says what is wrong and returns nullptr. */
const char *settings_load_filter(const Hub *hub, const char *path);
/* Sets up a new hub, whose mode is set: its clock, folder, filter and process record. */
void settings_read(Hub *hub, const Invocation *invocation);

#endif
