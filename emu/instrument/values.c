/* Asserts that values are defined.
 *   before:  q = a / b;
 *   after:   q = a / b; assert(b != 0);
 * A value that a SELECT may discard, and a variable that may be unset, have a condition beside them
 * instead, which is asserted where they are used. */
#include "emu/instrument/passes.h"

#include "emu/vm/compute.h"

#include <math.h>

typedef struct checker {
    twin_ir_rewriter base;
    bool *may_be_unset, *var_may_be_unset; /* by id and by variable */
    bool *var_is_declared;                 /* its first SET has been met */
    bool *is_discardable;                  /* by id: pure instructions lead from it to a SELECT */
    bool grew;
    twin_ir_inst **defined;    /* by id */
    twin_ir_var **var_defined; /* by variable */
} checker;

static void follow_unset(twin_ir_inst *inst, void *context)
{
    checker *c = context;
    bool *own = &c->may_be_unset[inst->id];
    if (inst->op == TWIN_IR_SET) {
        /* Unless a loop carries it, a phi is set again on every edge. */
        bool counts = inst->var->carried || c->var_is_declared[inst->var->id];
        bool *known = &c->var_may_be_unset[inst->var->id];
        c->var_is_declared[inst->var->id] = true;
        c->grew |= !*known && counts && c->may_be_unset[inst->args[0]->id];
        *known |= counts && c->may_be_unset[inst->args[0]->id];
    } else if (inst->op == TWIN_IR_GET) {
        *own = c->var_may_be_unset[inst->var->id];
    } else if (inst->op == TWIN_IR_SELECT) {
        *own = c->may_be_unset[inst->args[1]->id] || c->may_be_unset[inst->args[2]->id];
    } else {
        *own = inst->op == TWIN_IR_UNSET;
    }
}

static void mark_discardable(checker *c, const twin_ir_inst *value, int depth)
{
    if (depth && !c->is_discardable[value->id] && twin_ir_op_is(value->op, TWIN_OP_PURE)) {
        c->is_discardable[value->id] = true;
        for (uint32_t i = 0; i < value->arg_count; i++) {
            mark_discardable(c, value->args[i], depth - 1);
        }
    }
}

static void follow_select(twin_ir_inst *inst, void *context)
{
    enum {
        DEEPEST_SEARCH = 8
    };
    for (uint32_t i = 1; inst->op == TWIN_IR_SELECT && i < inst->arg_count; i++) {
        mark_discardable(context, inst->args[i], DEEPEST_SEARCH);
    }
}

static twin_ir_inst *float_const(twin_ir_builder *b, twin_ir_type type, double value)
{
    return twin_ir_const(b, type, twin_bits_of_float(type, value));
}

static twin_ir_inst *converts_in_range(twin_ir_builder *b, const twin_ir_inst *conversion)
{
    twin_ir_inst *x = conversion->args[0];
    bool is_signed = conversion->op == TWIN_IR_FTOS;
    double beyond = ldexp(1, 8 * (int)twin_ir_type_size(conversion->type) - is_signed);
    twin_ir_inst *whole = twin_ir_build1(b, TWIN_IR_FTRUNC, x->type, x);
    return twin_build_both(
        b, twin_build_test(b, TWIN_IR_FLT, x, float_const(b, x->type, beyond)),
        twin_build_test(b, TWIN_IR_FLE, float_const(b, x->type, is_signed ? -beyond : 0), whole));
}

static twin_ir_inst *divides(twin_ir_builder *b, const twin_ir_inst *division)
{
    uint64_t all = twin_ir_type_mask(division->type);
    twin_ir_inst *by = division->args[1];
    twin_ir_inst *has_divisor = twin_build_test_const(b, TWIN_IR_NE, by, 0);
    if (division->op == TWIN_IR_UDIV || division->op == TWIN_IR_UREM) {
        return has_divisor;
    }
    return twin_build_both(
        b, has_divisor,
        twin_build_either(b, twin_build_test_const(b, TWIN_IR_NE, by, all),
                          twin_build_test_const(b, TWIN_IR_NE, division->args[0], (all >> 1) + 1)));
}

/* Whether a pure instruction has a result, given defined operands. */
static twin_ir_inst *has_result(twin_ir_builder *b, twin_ir_inst *inst)
{
    switch (inst->op) {
    case TWIN_IR_UNSET:
        return twin_ir_const(b, TWIN_IR_BOOL, 0);
    case TWIN_IR_ADD ... TWIN_IR_NEG:
        return inst->flags & TWIN_IR_SIGNED ? twin_build_no_overflow(b, inst) : NULL;
    case TWIN_IR_SDIV ... TWIN_IR_UREM:
        return divides(b, inst);
    case TWIN_IR_FTOS:
    case TWIN_IR_FTOU:
        return converts_in_range(b, inst);
    case TWIN_IR_UNDEFINED_IF:
    case TWIN_IR_OUT_OF_BOUNDS_IF:
    case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        return twin_ir_build1(b, TWIN_IR_NOT, TWIN_IR_BOOL, inst->args[1]);
    default:
        return NULL;
    }
}

static twin_ir_inst *defined_or_true(checker *c, const twin_ir_inst *value)
{
    twin_ir_inst *defined = c->defined[value->id];
    return defined ? defined : twin_ir_const(&c->base.b, TWIN_IR_BOOL, 1);
}

static twin_ir_inst *operands_defined(checker *c, const twin_ir_inst *inst)
{
    twin_ir_builder *b = &c->base.b;
    twin_ir_inst *const *args = inst->args;
    if (inst->op == TWIN_IR_SELECT && (c->defined[args[1]->id] || c->defined[args[2]->id])) {
        twin_ir_inst *chosen =
            twin_ir_build3(b, TWIN_IR_SELECT, TWIN_IR_BOOL, args[0], defined_or_true(c, args[1]),
                           defined_or_true(c, args[2]));
        return twin_build_both(b, c->defined[args[0]->id], chosen);
    }
    twin_ir_inst *all = NULL;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        all = twin_build_both(b, all, c->defined[args[i]->id]);
    }
    return all;
}

/* False for a rule on pointers. */
static bool check_rule(twin_ir_builder *b, const twin_ir_inst *inst)
{
    const twin_ir_check *check = inst->check;
    twin_ir_inst *x = inst->args[0];
    switch (check->rule) {
    case TWIN_RULE_ELEMENT:
    case TWIN_RULE_COMPONENT:
    case TWIN_RULE_BOOL:
        if (check->limit <= twin_ir_type_mask(x->type)) {
            twin_build_assert(b, twin_build_test_const(b, TWIN_IR_ULT, x, check->limit));
        }
        return true;
    case TWIN_RULE_NARROWING:
        twin_build_assert(
            b, twin_build_test(b, TWIN_IR_EQ, x,
                               twin_ir_convert(b, check->is_signed ? TWIN_IR_SEXT : TWIN_IR_ZEXT,
                                               x->type, inst->args[1])));
        return true;
    case TWIN_RULE_SEQUENCE ... TWIN_RULE_FORMAT:
        twin_build_abandon(b, TWIN_IR_VOID);
        return true;
    default:
        return false;
    }
}

static void check_pure(checker *c, twin_ir_inst *inst)
{
    twin_ir_builder *b = &c->base.b;
    twin_ir_append(b->block, inst);
    twin_ir_inst *operands = operands_defined(c, inst), *own = has_result(b, inst);
    if (c->is_discardable[inst->id] || c->may_be_unset[inst->id]) {
        c->defined[inst->id] = twin_build_both(b, operands, own);
    } else {
        twin_build_assert(b, operands);
        twin_build_assert(b, own);
    }
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    checker *c = (checker *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    bool has_var = inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET;
    twin_ir_var *defined = has_var ? c->var_defined[inst->var->id] : NULL;
    if (twin_ir_op_is(inst->op, TWIN_OP_PURE)) {
        check_pure(c, inst);
        return NULL;
    }
    if (defined && inst->op == TWIN_IR_GET) {
        c->defined[inst->id] = twin_ir_get(b, defined);
    } else if (defined) {
        twin_ir_set(b, defined, defined_or_true(c, inst->args[0]));
    } else if (inst->op != TWIN_IR_SET || inst->args[0]->op != TWIN_IR_UNSET) {
        twin_build_assert(b, operands_defined(c, inst));
    }
    return inst->op == TWIN_IR_CHECK && check_rule(b, inst) ? NULL
                                                            : twin_rewrite_keep(rewriter, inst);
}

void twin_instrument_values(twin_arena *arena, twin_ir_func *func)
{
    size_t var_count = func->var_count;
    checker c = {.may_be_unset = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                 .var_may_be_unset = TWIN_NEW_ARRAY(arena, bool, var_count),
                 .is_discardable = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                 .defined = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count),
                 .var_defined = TWIN_NEW_ARRAY(arena, twin_ir_var *, var_count)};
    do {
        c.grew = false;
        c.var_is_declared = TWIN_NEW_ARRAY(arena, bool, var_count);
        twin_ir_walk(&func->body, follow_unset, &c);
    } while (c.grew);
    twin_ir_walk(&func->body, follow_select, &c);
    twin_ir_builder b = {.arena = arena, .func = func};
    for (size_t i = 0; i < var_count; i++) {
        c.var_defined[i] = c.var_may_be_unset[i] ? twin_ir_var_add(&b, TWIN_IR_BOOL, NULL) : NULL;
    }
    twin_rewrite(&c.base, arena, func, rule, __func__);
}
