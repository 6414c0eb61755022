/* What the runtime does for observers. */
#ifndef WRAP_SERVICES_H
#define WRAP_SERVICES_H

#include "runtime/observer.h"

extern const WrapServices services;

#endif
