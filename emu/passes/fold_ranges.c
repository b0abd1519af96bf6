/* Folds divisions and comparisons that the range of a value decides.
 *   before:  t = local_id(0) + 8 * local_id(1); if (t < 64) use(t % 8, t / 8);     in 8 by 8
 *   after:   use(local_id(0), local_id(1)); */
#include "emu/passes/fold.h"

#include "emu/analysis/ranges.h"

static twin_ir_inst *with_constant(twin_folder *f, twin_ir_op op, twin_ir_inst *a, uint64_t b)
{
    return twin_fold_make(f, op, TWIN_IR_I32, a, twin_fold_const(f, TWIN_IR_I32, b), NULL);
}

/* UDIV or UREM of a value that has not wrapped. A term that is a multiple is taken out of a sum. */
static twin_ir_inst *divide(twin_folder *f, twin_ir_op op, twin_ir_inst *a, uint64_t divisor)
{
    if (twin_value_maximum(a) < divisor) {
        return op == TWIN_IR_UREM ? a : twin_fold_const(f, TWIN_IR_I32, 0);
    }
    for (int i = 0; a->op == TWIN_IR_ADD && i < 2; i++) {
        const twin_ir_inst *term = a->args[i];
        if (term->op == TWIN_IR_MUL && term->args[1]->op == TWIN_IR_CONST &&
            term->args[1]->bits % divisor == 0) {
            twin_ir_inst *rest = with_constant(f, op, a->args[!i], divisor);
            if (op == TWIN_IR_UREM) {
                return rest;
            }
            twin_ir_inst *whole =
                with_constant(f, TWIN_IR_MUL, term->args[0], term->args[1]->bits / divisor);
            return twin_fold_make(f, TWIN_IR_ADD, TWIN_IR_I32, rest, whole, NULL);
        }
    }
    return NULL;
}

static twin_ir_inst *against_constant(twin_folder *f, twin_ir_op op, twin_ir_inst *a, uint64_t b)
{
    switch (op) {
    case TWIN_IR_SDIV:
    case TWIN_IR_SREM:
        return with_constant(f, op == TWIN_IR_SDIV ? TWIN_IR_UDIV : TWIN_IR_UREM, a, b);
    case TWIN_IR_UDIV:
    case TWIN_IR_UREM:
        return divide(f, op, a, b);
    case TWIN_IR_ASHR:
        return with_constant(f, TWIN_IR_LSHR, a, b);
    case TWIN_IR_LSHR:
        return divide(f, TWIN_IR_UDIV, a, UINT64_C(1) << (b & 31));
    case TWIN_IR_AND:
        return b & (b + 1) ? NULL : divide(f, TWIN_IR_UREM, a, b + 1);
    case TWIN_IR_SLT:
    case TWIN_IR_ULT:
        return twin_value_maximum(a) < b ? twin_fold_const(f, TWIN_IR_BOOL, 1) : NULL;
    default:
        return NULL;
    }
}

twin_ir_inst *twin_fold_ranges(twin_folder *f, const twin_ir_inst *inst)
{
    if (inst->arg_count != 2 || inst->args[0]->type != TWIN_IR_I32 ||
        inst->args[1]->op != TWIN_IR_CONST) {
        return NULL;
    }
    uint64_t constant = inst->args[1]->bits;
    return constant > 0 && constant <= INT32_MAX && twin_value_maximum(inst->args[0]) <= INT32_MAX
               ? against_constant(f, inst->op, inst->args[0], constant)
               : NULL;
}
