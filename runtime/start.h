/* Starting the runtime ahead of its own constructor. */
#ifndef WRAP_START_H
#define WRAP_START_H

#include "runtime/layout.h"

typedef void StartFunction(int argument_count, char **arguments, char **variables);

#endif
