/* Names as the exports need them. Returned strings are the caller's. */
#ifndef WRAP_EXPORT_NAMES_H
#define WRAP_EXPORT_NAMES_H

#include "lib/run/model.h"

/* Printable text in ASCII, with other letters as \uXXXX. */
char *name_in_ascii(const char *text);
/* The same, with XML's five entities. */
char *name_for_xml(const char *text);
/* `rank 3`, or `process 3` without a launcher. `process` stands in where there is no rank. */
char *name_of_process(const Run *run, Participant member, unsigned process);

#endif
