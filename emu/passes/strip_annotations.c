/* Removes the annotations, which say what else a device may compute, and keeps their values.
 *   before:  inexact(a / b, 2.5)
 *   after:   a / b */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct stripper {
    twin_ir_rewriter base;
    twin_stripping stripping;
} stripper;

static twin_ir_inst *strip(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    twin_ir_builder *b = &rewriter->b;
    twin_stripping stripping = ((stripper *)rewriter)->stripping;
    bool is_event = inst->op == TWIN_IR_DECLARE || inst->op == TWIN_IR_CHECK;
    bool about_faults = is_event || inst->op == TWIN_IR_PART || inst->op == TWIN_IR_UNDEFINED_IF ||
                        inst->op == TWIN_IR_OUT_OF_BOUNDS_IF ||
                        inst->op == TWIN_IR_IMPLEMENTATION_DEFINED_IF;
    if (about_faults && stripping == TWIN_STRIP_ACCURACY) {
        return twin_rewrite_keep(rewriter, inst);
    }
    if (stripping == TWIN_STRIP_FAULTS && !about_faults) {
        return inst->op == TWIN_IR_ASSERT ? NULL : twin_rewrite_keep(rewriter, inst);
    }
    if (twin_ir_op_is(inst->op, TWIN_OP_MEETS) && stripping != TWIN_STRIP_ACCURACY) {
        return inst->type ? inst->args[0] : NULL;
    }
    if (twin_ir_op_is(inst->op, TWIN_OP_ANNOTATION)) {
        return inst->args[0];
    }
    if (inst->op == TWIN_IR_FMULADD && stripping == TWIN_STRIP_AND_UNFUSE) {
        twin_ir_inst *product =
            twin_ir_build2(b, TWIN_IR_FMUL, inst->type, inst->args[0], inst->args[1]);
        return twin_ir_build2(b, TWIN_IR_FADD, inst->type, product, inst->args[2]);
    }
    return is_event ? NULL : twin_rewrite_keep(rewriter, inst);
}

void twin_pass_strip_annotations(twin_arena *arena, twin_ir_func *func, twin_stripping stripping)
{
    stripper s = {.stripping = stripping};
    twin_rewrite(&s.base, arena, func, strip, __func__);
}
