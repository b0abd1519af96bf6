/* How each operation moves the ends of an interval. The rules follow emu/bounds/floats.c. */
#include "emu/instrument/ends.h"

#include "emu/vm/compute.h"

#include <float.h>
#include <math.h>

enum {
    MOST_ULPS = 1 << 20 /* more could change a sign */
};

static bool is_exact(const twin_ends *x)
{
    return x->at[0] == x->own && x->at[1] == x->own;
}

static twin_ir_inst *number(twin_ir_builder *b, twin_ir_type type, double value)
{
    return twin_ir_const(b, type, twin_bits_of_float(type, value));
}

static twin_ir_inst *choose(twin_ir_builder *b, twin_ir_inst *test, twin_ir_inst *x,
                            twin_ir_inst *y)
{
    return x == y ? x : twin_ir_build3(b, TWIN_IR_SELECT, x->type, test, x, y);
}

twin_ir_inst *twin_build_outermost(twin_ir_builder *b, bool high, twin_ir_inst *x, twin_ir_inst *y)
{
    return choose(b, twin_build_test(b, TWIN_IR_FLT, high ? x : y, high ? y : x), y, x);
}

/* The same instruction on other operands. */
static twin_ir_inst *apply(twin_ir_builder *b, const twin_ir_inst *inst, twin_ir_inst *x,
                           twin_ir_inst *y)
{
    twin_ir_inst *copy = twin_inst_copy(b, inst);
    copy->args[0] = x;
    copy->args[inst->arg_count - 1] = inst->arg_count > 1 ? y : x;
    return copy;
}

/* The end of x that moves a product with `by` in the direction of `high`. */
static twin_ir_inst *steer(twin_ir_builder *b, const twin_ends *x, const twin_ends *by, bool high)
{
    twin_ir_inst *is_negative =
        twin_build_test(b, TWIN_IR_FLT, by->own, number(b, by->own->type, 0));
    return choose(b, is_negative, x->at[!high], x->at[high]);
}

static twin_ends product(twin_ir_builder *b, const twin_ends *x, const twin_ends *y, bool may_fuse)
{
    twin_ends out = {0};
    for (int high = 0; high < 2; high++) {
        twin_ir_inst *first = steer(b, x, y, high), *second = steer(b, y, x, high);
        out.at[high] = twin_ir_build2(b, TWIN_IR_FMUL, first->type, first, second);
        out.factors[high][0] = may_fuse ? first : NULL;
        out.factors[high][1] = second;
    }
    return out;
}

static twin_ir_inst *negate(twin_ir_builder *b, twin_ir_inst *x)
{
    return twin_ir_build1(b, TWIN_IR_FNEG, x->type, x);
}

static twin_ends negated(twin_ir_builder *b, const twin_ends *x)
{
    twin_ends out = {0};
    for (int high = 0; high < 2; high++) {
        out.at[high] = negate(b, x->at[!high]);
        out.factors[high][0] = x->factors[!high][0] ? negate(b, x->factors[!high][0]) : NULL;
        out.factors[high][1] = x->factors[!high][1];
    }
    return out;
}

static twin_ir_inst *fused(twin_ir_builder *b, twin_ir_inst *const factors[2], twin_ir_inst *term)
{
    return twin_ir_build3(b, TWIN_IR_FMA, factors[1]->type, factors[0], factors[1], term);
}

static twin_ends sum(twin_ir_builder *b, twin_ends x, twin_ends y)
{
    twin_ends out = {0};
    for (int high = 0; high < 2; high++) {
        twin_ir_inst *end =
            twin_ir_build2(b, TWIN_IR_FADD, x.at[high]->type, x.at[high], y.at[high]);
        if (x.factors[high][0]) {
            end = twin_build_outermost(b, high, end, fused(b, x.factors[high], y.at[high]));
        }
        if (y.factors[high][0]) {
            end = twin_build_outermost(b, high, end, fused(b, y.factors[high], x.at[high]));
        }
        out.at[high] = end;
    }
    return out;
}

static twin_ends around(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y)
{
    return (twin_ends){
        .at = {twin_build_outermost(b, false, x, y), twin_build_outermost(b, true, x, y)}};
}

/* For a function whose direction is not known. */
static twin_ends at_corners(twin_ir_builder *b, const twin_ir_inst *inst, const twin_ends *x,
                            const twin_ends *y)
{
    twin_ends out =
        around(b, apply(b, inst, x->at[0], y->at[0]), apply(b, inst, x->at[1], y->at[1]));
    for (int corner = 0; corner < 2 && x != y && !is_exact(x) && !is_exact(y); corner++) {
        twin_ir_inst *value = apply(b, inst, x->at[corner], y->at[!corner]);
        for (int high = 0; high < 2; high++) {
            out.at[high] = twin_build_outermost(b, high, out.at[high], value);
        }
    }
    return out;
}

/* As for emu/bounds, the limit counts from the true value, which is half a unit further. */
static twin_ends inexact(twin_ir_builder *b, const twin_ends *x, twin_ir_inst *limit)
{
    twin_ir_type type = x->own->type, integer = type == TWIN_IR_F32 ? TWIN_IR_I32 : TWIN_IR_I64;
    twin_ir_inst *ulps =
        twin_ir_convert(b, TWIN_IR_FCONV, type,
                        twin_build_outermost(b, false, limit, number(b, TWIN_IR_F32, MOST_ULPS)));
    twin_ir_inst *share = twin_ir_build2(
        b, TWIN_IR_FMUL, type, twin_ir_build2(b, TWIN_IR_FADD, type, ulps, number(b, type, 0.5)),
        number(b, type, type == TWIN_IR_F32 ? FLT_EPSILON : DBL_EPSILON));
    twin_ends out = {0};
    for (int high = 0; high < 2; high++) {
        twin_ir_inst *bits = twin_ir_build1(b, TWIN_IR_BITCAST, integer, x->at[high]);
        twin_ir_inst *exponent =
            twin_ir_with_const(b, TWIN_IR_AND, bits, twin_bits_of_float(type, INFINITY));
        twin_ir_inst *const factors[] = {twin_ir_build1(b, TWIN_IR_BITCAST, type, exponent),
                                         high ? share : negate(b, share)};
        out.at[high] = fused(b, factors, x->at[high]);
    }
    return out;
}

/* An operation that has freedom even where its operands are exact. False for any other. */
static bool find_free(twin_ir_builder *b, const twin_ir_inst *inst, const twin_ends *args,
                      bool may_fuse, twin_ends *out)
{
    twin_ir_inst *error;
    switch (inst->op) {
    case TWIN_IR_FMUL:
        *out = product(b, &args[0], &args[1], may_fuse && !(inst->flags & TWIN_IR_BUILTIN));
        return true;
    case TWIN_IR_FMULADD:
        *out = sum(b, product(b, &args[0], &args[1], true), args[2]);
        return true;
    case TWIN_IR_FADD:
    case TWIN_IR_FSUB:
        *out = sum(b, args[0], inst->op == TWIN_IR_FADD ? args[1] : negated(b, &args[1]));
        return !is_exact(&args[0]) || !is_exact(&args[1]) || args[0].factors[0][0] ||
               args[1].factors[0][0];
    case TWIN_IR_FNEG:
        *out = negated(b, &args[0]);
        return !is_exact(&args[0]) || args[0].factors[0][0];
    case TWIN_IR_INEXACT:
        *out = inst->text ? (twin_ends){.at = {args[0].at[0], args[0].at[1]}}
                          : inexact(b, &args[0], args[1].own);
        return true;
    case TWIN_IR_ABS_ERROR:
        error = twin_ir_build1(b, TWIN_IR_FABS, inst->type, args[1].own);
        *out = sum(b, (twin_ends){.at = {args[0].at[0], args[0].at[1]}},
                   (twin_ends){.at = {negate(b, error), error}});
        return true;
    case TWIN_IR_EITHER:
        *out = (twin_ends){.at = {twin_build_outermost(b, false, args[0].at[0], args[1].at[0]),
                                  twin_build_outermost(b, true, args[0].at[1], args[1].at[1])}};
        return true;
    default:
        return false;
    }
}

static twin_ir_inst *end_of(twin_ir_builder *b, const twin_ir_inst *inst, const twin_ends *args,
                            bool high)
{
    const twin_ends *x = &args[0], *last = &args[inst->arg_count - 1];
    switch (inst->op) {
    case TWIN_IR_SELECT:
        return choose(b, x->own, args[1].at[high], last->at[high]);
    case TWIN_IR_FMA:
        return fused(b, product(b, x, &args[1], true).factors[high], last->at[high]);
    case TWIN_IR_FDIV:
        return apply(b, inst, steer(b, x, last, high), steer(b, last, x, !high));
    default:
        return apply(b, inst, x->at[high], last->at[high]);
    }
}

twin_ends twin_ends_of(twin_ir_builder *b, twin_ir_inst *inst, const twin_ends *args, bool may_fuse)
{
    twin_ends out;
    bool are_exact = true;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        are_exact &= is_exact(&args[i]);
    }
    if (find_free(b, inst, args, may_fuse, &out)) {
        out.own = inst;
        bool is_plain_product = inst->op == TWIN_IR_FMUL && are_exact;
        out.at[0] = is_plain_product ? inst : out.at[0];
        out.at[1] = is_plain_product ? inst : out.at[1];
        return out;
    }
    if (are_exact) {
        return twin_ends_exact(inst);
    }
    if (inst->op == TWIN_IR_MATH || inst->op == TWIN_IR_FABS || inst->op == TWIN_IR_COPYSIGN) {
        out = at_corners(b, inst, &args[0], &args[inst->arg_count - 1]);
    } else {
        twin_ir_inst *low = end_of(b, inst, args, false);
        out = (twin_ends){.at = {low, end_of(b, inst, args, true)}};
    }
    if (inst->op == TWIN_IR_MATH) {
        /* The twin's own error may have taken an end beyond every true value. */
        out.own = inst;
        double error = ceil(twin_maths_find(inst->text)->ulps);
        out = error > 0 ? inexact(b, &out, number(b, TWIN_IR_F32, -error - 0.5)) : out;
    }
    out.own = inst;
    return out;
}
