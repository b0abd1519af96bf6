/* Questions about one instruction or block that need no analysis. */
#ifndef TWIN_EMU_IR_QUERY_H
#define TWIN_EMU_IR_QUERY_H

#include "emu/ir/ir.h"

bool twin_block_breaks(const twin_ir_block *block);   /* its last instruction is a BREAK */
uint32_t twin_block_size(const twin_ir_block *block); /* instructions, nested ones too */
bool twin_block_has(const twin_ir_block *block, twin_ir_op op); /* at any depth */

/* Whether `get` reads an induction variable of the loop: a phi to which each iteration adds `step`.
 */
bool twin_loop_step(const twin_ir_inst *loop, const twin_ir_inst *get, int64_t *step);

/* The value under any BITCAST. */
twin_ir_inst *twin_inst_uncast(const twin_ir_inst *value);

bool twin_inst_is_shared_volatile(const twin_ir_inst *inst);

/* Whether it reads shared memory in a way that another work-item is expected to change. */
bool twin_inst_polls(const twin_ir_inst *inst);

/* Whether computing it needlessly costs less than a branch. */
bool twin_inst_is_cheap(const twin_ir_inst *inst);

/* An access is a LOAD or a STORE. */
bool twin_inst_is_access(const twin_ir_inst *inst);
twin_ir_type twin_access_type(const twin_ir_inst *access);
unsigned twin_access_size(const twin_ir_inst *access);

#endif
