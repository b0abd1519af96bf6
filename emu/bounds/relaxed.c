/* Finds where unsafe maths takes a computation out of the range in which any limit holds: a device
 * may regroup products and quotients, derive a function from a formula that overflows, and ignore
 * the edge cases. Most devices do no such thing, so the bounds stay as they are, and the checker
 * blames the option for a result that is outside them. */
#include "emu/bounds/bound.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_BINADES = 120,        /* of a float, with room for the significands */
    MOST_DIVISION_BINADES = 62 /* the domain of a relaxed x / y */
};

/* How many binades the factors of a value that are above 1, and those below, come to. */
typedef struct factors {
    int growth, shrinkage;
} factors;

/* On the scale of a float, whatever the type. */
static int binades(const twin_ir_inst *inst, uint64_t bits)
{
    twin_ir_type type = inst->type;
    double value = twin_float_of(type, bits);
    int exponent = value != 0 && isfinite(value) ? ilogb(value) : 0;
    exponent += exponent < 0;
    return type == TWIN_IR_F64 ? exponent / 8 : exponent * (inst->flags & TWIN_IR_EXCESS ? 9 : 1);
}

static factors factors_of(const twin_ir_inst *inst, const twin_bounded_value *value)
{
    int own = binades(inst, value->bits);
    const twin_bound *bound = &value->bound;
    return (factors){own > bound->growth ? own : bound->growth,
                     -own > bound->shrinkage ? -own : bound->shrinkage};
}

static bool may_regroup_out_of_range(const twin_ir_inst *inst, const twin_bounded_value args[3],
                                     twin_bound *bound)
{
    factors a = factors_of(inst, &args[0]);
    factors b = factors_of(inst, &args[1]);
    bool divides = inst->op == TWIN_IR_FDIV;
    int growth = a.growth + (divides ? b.shrinkage : b.growth);
    int shrinkage = a.shrinkage + (divides ? b.growth : b.shrinkage);
    if (growth > MOST_BINADES || shrinkage > MOST_BINADES) {
        return true;
    }
    if (inst->op != TWIN_IR_FMULADD) {
        bound->growth = (uint8_t)growth;
        bound->shrinkage = (uint8_t)shrinkage;
    }
    return divides && inst->type == TWIN_IR_F32 && !(inst->flags & TWIN_IR_EXCESS) &&
           (abs(binades(inst, args[0].bits)) >= MOST_DIVISION_BINADES ||
            abs(binades(inst, args[1].bits)) >= MOST_DIVISION_BINADES);
}

bool twin_relaxed_leaves_range(const twin_ir_inst *inst, const twin_bounded_value args[3],
                               twin_bounded_value *result)
{
    if (!twin_ir_type_is_float(inst->type)) {
        return false;
    }
    bool is_finite = isfinite(twin_float_of(inst->type, result->bits));
    if (inst->flags & TWIN_IR_BUILTIN) {
        return inst->op == TWIN_IR_INEXACT &&
               (!is_finite || (inst->text && twin_f32_of(args[1].bits) != 0));
    }
    if (inst->op == TWIN_IR_FMUL || inst->op == TWIN_IR_FDIV || inst->op == TWIN_IR_FMULADD) {
        return may_regroup_out_of_range(inst, args, &result->bound) || !is_finite;
    }
    if (inst->op == TWIN_IR_FNEG || inst->op == TWIN_IR_FCONV ||
        twin_ir_op_is(inst->op, TWIN_OP_ANNOTATION)) {
        result->bound.growth = args[0].bound.growth;
        result->bound.shrinkage = args[0].bound.shrinkage;
    }
    return !is_finite;
}
