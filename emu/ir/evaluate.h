/* The value of an integer operation on known operands. */
#ifndef TWIN_EMU_IR_EVALUATE_H
#define TWIN_EMU_IR_EVALUATE_H

#include "emu/ir/ir.h"

/* `args` are the bits of the instruction's operands. False for an operation that is left to the C
 * compiler, as all floating point is. */
bool twin_ir_evaluate(const twin_ir_inst *inst, const uint64_t args[3], uint64_t *out);

#endif
