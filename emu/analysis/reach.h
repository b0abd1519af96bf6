/* What a function uses, itself or through its calls. */
#ifndef TWIN_EMU_ANALYSIS_REACH_H
#define TWIN_EMU_ANALYSIS_REACH_H

#include "emu/ir/ir.h"

/* The lists are in an order that depends on the IR alone. */
typedef struct twin_reach {
    twin_ir_func **funcs; /* callees before their callers, so the entry is last */
    size_t func_count;
    twin_ir_object **locals; /* the module's objects in local memory */
    size_t local_count;
    twin_ir_object **globals; /* its global and constant ones, and those that they point to */
    size_t global_count;
    bool uses[TWIN_IR_OP_COUNT];
    const twin_ir_inst *unsupported;      /* the first UNSUPPORTED, or NULL */
    const twin_ir_site *unsupported_site; /* its own, or that of the call that leads to it */
} twin_reach;

/* For an arena whose `escape` is set. Takes time in proportion to what is reached. */
void twin_reach_find(twin_reach *out, twin_arena *arena, twin_ir_func *entry);

/* Whether an operation with any of these TWIN_OP_ properties is used. */
bool twin_reach_has(const twin_reach *reach, unsigned properties);

#endif
