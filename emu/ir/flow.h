/* Where a kernel's pointers, and the old values that its atomics give, can go. */
#ifndef TWIN_EMU_IR_FLOW_H
#define TWIN_EMU_IR_FLOW_H

#include "emu/ir/reach.h"

typedef struct twin_ir_flow {
    uint64_t only_read; /* bit i: nothing can be written through the entry's parameter i */
    bool uses_old_values;
} twin_ir_flow;

/* Errs on the safe side: a pointer that is stored or made an integer counts as written. For an
 * arena whose `escape` is set. */
twin_ir_flow twin_ir_flow_find(twin_arena *arena, const twin_ir_reach *reach);

#endif
