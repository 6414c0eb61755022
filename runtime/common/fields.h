/* Fields are `key=value` strings, each ended by a NUL. They fill wrapcc's ELF notes and the
 * process and library records of a profile. A key may repeat; readers skip unknown ones. */
#ifndef WRAP_COMMON_FIELDS_H
#define WRAP_COMMON_FIELDS_H

#include "runtime/common/text.h"

#include <elf.h>

/* Returns the next field and moves `fields` past it, or nullptr. A last field that lacks its NUL is
 * ignored, so the bytes need not be trusted. */
const char *fields_take(Span *fields);
/* The same for the next value of `key`. */
const char *fields_next(Span *fields, const char *key);
/* Returns the first value of `key`, or nullptr. */
const char *fields_get(Span fields, const char *key);
/* Adds a field, unless `value` is nullptr. */
void fields_put(Text *fields, const char *key, const char *value);

/* Returns the next whole note of this owner and type and moves `notes` past it, or nullptr. */
const Elf64_Nhdr *note_next(Span *notes, const char *owner, uint32_t type);
Span note_contents(const Elf64_Nhdr *note);

/* A build ID as profiles and notes have it: its first 64 bytes, in hex. */
constexpr size_t BUILD_ID_ROOM = 129;
void build_id_add(Text *text, Span id);

/* The name of a process's trace file, in its run's folder. */
void trace_add_file_name(Text *path, uint64_t pid, uint64_t start_unix_ns);

/* What follows a run's folder in the path of a launch's orders. */
void control_add_file_name(Text *path, uint64_t launch, const char *suffix);

#endif
