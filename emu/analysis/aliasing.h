/* Alias analysis: what a pointer points into, and whether two accesses can overlap. */
#ifndef TWIN_EMU_ANALYSIS_ALIASING_H
#define TWIN_EMU_ANALYSIS_ALIASING_H

#include "emu/ir/ir.h"

/* The pointer under any PTRADD. */
twin_ir_inst *twin_inst_root(twin_ir_inst *pointer);

/* The ADDR of the private object that a pointer is an offset from, or NULL. */
twin_ir_inst *twin_inst_private(twin_ir_inst *pointer);

/* The ADDR that a pointer is a constant I32 offset from, or NULL. A negative offset is large. */
const twin_ir_inst *twin_inst_fixed_address(const twin_ir_inst *pointer, uint64_t *offset);

/* False only if the two cannot touch the same byte, in any work-items. */
bool twin_accesses_may_alias(const twin_ir_inst *a, const twin_ir_inst *b);

#endif
