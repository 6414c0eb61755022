/* Just enough of an x86-64 decoder to move the first instructions of a compiled function. */
#ifndef WRAP_DECODE_H
#define WRAP_DECODE_H

#include "runtime/arch/x86_64/distance.h"

typedef enum {
    FLOW_ON,
    FLOW_FRAME, /* goes on, and builds the stack frame: a push, or a subtraction from %rsp */
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_END, /* ret, ud2, or an indirect jump */
    FLOW_INDIRECT_CALL,
} Flow;

typedef struct {
    unsigned size; /* 0 if the instruction is not known here */
    Flow flow;
    unsigned operand;  /* where it has a ModRM byte, or 0 */
    unsigned relative; /* where it has a 32-bit displacement from %rip, or 0 */
    uintptr_t target;  /* of a direct branch, jump or call */
    uint8_t condition; /* of a branch */
} Instruction;

/* Reads at most 16 bytes. */
Instruction decode(const uint8_t *code);

#endif
