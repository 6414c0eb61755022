/* Puts the tracks on one time axis.
 *
 * They start out placed by their nodes' calendar clocks. Messages and barriers then bound how far
 * two ranks' clocks can differ, and a rank that is out of bounds is moved. That takes no message of
 * our own. What drift is left is taken up by delaying single receives. */
#ifndef WRAP_CLOCKS_H
#define WRAP_CLOCKS_H

#include "lib/trace/trace.h"

void clocks_align(Trace *trace);

#endif
