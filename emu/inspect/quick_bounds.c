/* The rules of quick_bounds.h, for one work-item. */
#include "emu/inspect/quick_bounds.h"

bool twin_quick_bounds_suit(const twin_freedom *f)
{
    return !f->reorders && !f->truncates && !f->finite_only && !f->loose_products;
}

twin_quick_rule twin_quick_rule_of(const twin_op *op)
{
    static const uint8_t after[TWIN_IR_OP_COUNT] = {
        [TWIN_IR_FADD] = TWIN_QUICK_ADD + 1,        [TWIN_IR_FSUB] = TWIN_QUICK_SUB + 1,
        [TWIN_IR_FMUL] = TWIN_QUICK_MUL + 1,        [TWIN_IR_FMA] = TWIN_QUICK_FMA + 1,
        [TWIN_IR_FMULADD] = TWIN_QUICK_MULADD + 1,  [TWIN_IR_FDIV] = TWIN_QUICK_DIV + 1,
        [TWIN_IR_SQRT] = TWIN_QUICK_SQRT + 1,       [TWIN_IR_FABS] = TWIN_QUICK_ABS + 1,
        [TWIN_IR_FMIN] = TWIN_QUICK_MIN + 1,        [TWIN_IR_FMAX] = TWIN_QUICK_MAX + 1,
        [TWIN_IR_INEXACT] = TWIN_QUICK_INEXACT + 1, [TWIN_IR_ABS_ERROR] = TWIN_QUICK_ABS_ERROR + 1,
        [TWIN_IR_FLT] = TWIN_QUICK_LESS + 1,        [TWIN_IR_FLE] = TWIN_QUICK_LESS_OR_EQUAL + 1};
    const twin_ir_inst *inst = op->inst;
    return after[inst->op] && inst->args[0]->type == TWIN_IR_F32
               ? (twin_quick_rule)(after[inst->op] - 1)
               : TWIN_QUICK_NONE;
}

static bool is_plain(const twin_bound *bound)
{
    return bound->kind <= TWIN_BOUND_PRODUCT && !(bound->is_ticket | bound->is_member);
}

TWIN_INLINE twin_quick_operand operand_at(const twin_register *r, const twin_bound *bounds,
                                          uint32_t reg)
{
    const twin_bound *bound = &bounds[reg];
    return (twin_quick_operand){twin_f32_of(r[reg].bits),
                                {bound->low, bound->high},
                                bound->kind != TWIN_BOUND_EXACT,
                                bound->kind == TWIN_BOUND_PRODUCT};
}

bool twin_quick_bound(const twin_op *op, const twin_freedom *freedom, const twin_register *r,
                      twin_bound *bounds, uint64_t result)
{
    twin_quick_step s = twin_quick_step_of(op, freedom);
    twin_quick_result found = {0};
    bool are_plain =
        is_plain(&bounds[op->a]) && is_plain(&bounds[op->b]) && is_plain(&bounds[op->c]);
    switch (are_plain ? twin_quick_rule_of(op) : TWIN_QUICK_NONE) {
#define RULE(name)                                                                                 \
    case TWIN_QUICK_##name:                                                                        \
        found = twin_quick_apply(TWIN_QUICK_##name, &s, operand_at(r, bounds, op->a),              \
                                 operand_at(r, bounds, op->b), operand_at(r, bounds, op->c),       \
                                 twin_f32_of(result));                                             \
        break;
        TWIN_QUICK_RULES(RULE)
#undef RULE
    default:
        break;
    }
    if (found.holds) {
        twin_bound_set(&bounds[op->d],
                       found.is_product   ? TWIN_BOUND_PRODUCT
                       : found.is_inexact ? TWIN_BOUND_RANGE
                                          : TWIN_BOUND_EXACT,
                       found.ends.low, found.ends.high);
    }
    return found.holds != 0;
}
