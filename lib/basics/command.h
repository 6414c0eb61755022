/* Running other programs. A command is an array of words (words.h), never a shell's string. Each
 * function dies if the program cannot be started. */
#ifndef WRAP_COMMAND_H
#define WRAP_COMMAND_H

#include <glib.h>
#include <sys/types.h>

/* From now on, prints each command before it runs. */
void command_show_all();

/* Puts entries, which may be nullptr, before and after those of a variable like PATH. */
void command_extend_variable(const char *name, const char *first, const char *last);

/* The program's output and errors go to the file `log`, if one is named. */
pid_t command_start(const GPtrArray *command, const char *log);
/* Returns the status that waitpid gives. */
int command_wait(pid_t child);
/* Returns what the program prints on standard output. Its errors are dropped. */
char *command_output(const GPtrArray *command);
[[noreturn]] void command_become(const GPtrArray *command);
/* Ends this process the way that a child ended. */
[[noreturn]] void command_exit_like(int status);

/* A file in memory that children can open by the returned path while this process lives. */
char *command_memory_file(int *descriptor);

#endif
