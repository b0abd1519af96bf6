/* Short ways to the bounds of common operations on ordinary floats, where a device has no freedom
 * but to fuse and to flush. They give what bound_floats.c does, as a test shows. They have no
 * branches, so that a loop over lanes can be vectorised. */
#ifndef TWIN_EMU_INSPECT_QUICK_BOUNDS_H
#define TWIN_EMU_INSPECT_QUICK_BOUNDS_H

#include "emu/inspect/machine.h"

#include <float.h>
#include <math.h>

/* clang-format off */
#define TWIN_QUICK_RULES(RULE) \
    RULE(ADD) RULE(SUB) RULE(MUL) RULE(FMA) RULE(MULADD) RULE(DIV) RULE(SQRT) RULE(ABS) RULE(MIN) \
    RULE(MAX) RULE(INEXACT) RULE(ABS_ERROR) RULE(LESS) RULE(LESS_OR_EQUAL)
/* clang-format on */

typedef enum twin_quick_rule {
#define RULE(name) TWIN_QUICK_##name,
    TWIN_QUICK_RULES(RULE)
#undef RULE
    TWIN_QUICK_NONE
} twin_quick_rule;

/* All ones or zero, and as wide as a double. */
typedef int64_t twin_truth;

typedef struct twin_quick_operand {
    double own;
    twin_interval ends; /* of a RANGE or a PRODUCT */
    bool is_inexact, is_product;
} twin_quick_operand;

typedef struct twin_quick_result {
    twin_interval ends;
    twin_truth holds; /* else it takes more care */
    twin_truth is_inexact, is_product;
} twin_quick_result;

/* What is the same for all operands. */
typedef struct twin_quick_step {
    double flushed_below; /* 0 on a device that keeps subnormals */
    double least_product; /* 0 for a square */
    twin_truth is_fusable, flushes;
} twin_quick_step;

twin_quick_rule twin_quick_rule_of(const twin_op *op);

TWIN_INLINE twin_truth truth(bool condition)
{
    return -(twin_truth)condition;
}

TWIN_INLINE twin_quick_step twin_quick_step_of(const twin_op *op, const twin_freedom *freedom)
{
    const twin_ir_inst *inst = op->inst;
    bool squares = inst->arg_count > 1 && inst->args[0] == inst->args[1];
    return (twin_quick_step){
        .flushed_below = freedom->flushes ? FLT_MIN : 0,
        .least_product = squares ? 0 : -INFINITY,
        .is_fusable = truth(op->code == TWIN_DO_FMUL32 && !(inst->flags & TWIN_IR_BUILTIN)),
        .flushes = truth(freedom->flushes)};
}

/* These two are one instruction each, and need not mind a NaN. */
TWIN_INLINE double least(double a, double b)
{
    return a < b ? a : b;
}

TWIN_INLINE double most(double a, double b)
{
    return a > b ? a : b;
}

TWIN_INLINE double either(twin_truth condition, double a, double b)
{
    return condition ? a : b;
}

TWIN_INLINE twin_interval choose(twin_truth condition, twin_interval a, twin_interval b)
{
    return (twin_interval){either(condition, a.low, b.low), either(condition, a.high, b.high)};
}

TWIN_INLINE twin_interval hull(twin_interval a, twin_interval b)
{
    return (twin_interval){least(a.low, b.low), most(a.high, b.high)};
}

TWIN_INLINE twin_interval rounded(twin_interval x)
{
    return (twin_interval){(float)x.low, (float)x.high};
}

TWIN_INLINE double size_of(twin_interval x)
{
    return most(fabs(x.low), fabs(x.high));
}

/* Whether flushing subnormals, if the device does, would leave the interval as it is. */
TWIN_INLINE twin_truth survives(const twin_quick_step *s, twin_interval x)
{
    double distance = most(x.low, -x.high);
    return truth(distance <= 0) | truth(distance >= s->flushed_below);
}

/* An operand: its interval once rounded, and that which a sum may see. */
typedef struct twin_quick_term {
    twin_interval value, term;
    twin_truth is_ordinary;
} twin_quick_term;

TWIN_INLINE twin_quick_term term_of(const twin_quick_step *s, twin_quick_operand x)
{
    twin_interval ends = choose(truth(x.is_inexact), x.ends, (twin_interval){x.own, x.own});
    twin_interval value = choose(truth(x.is_product), rounded(ends), ends);
    return (twin_quick_term){value, hull(ends, value),
                             truth(fabs(x.own) <= FLT_MAX) & survives(s, value)};
}

TWIN_INLINE twin_interval corners(double a, double b, double c, double d)
{
    return hull((twin_interval){least(a, b), most(a, b)}, (twin_interval){least(c, d), most(c, d)});
}

TWIN_INLINE twin_interval product(const twin_quick_step *s, twin_interval a, twin_interval b,
                                  bool may_round)
{
    twin_interval p = corners(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    p.low = most(s->least_product, p.low);
    return may_round ? hull(p, rounded(p)) : p;
}

TWIN_INLINE double sum_end(double a, double b, double outwards)
{
    double sum = a + b;
    return either(truth(sum - a != b) | truth(sum - b != a),
                  sum + fabs(sum) * (outwards * DBL_EPSILON), sum);
}

TWIN_INLINE twin_interval sum(twin_interval a, twin_interval b)
{
    return (twin_interval){sum_end(a.low, b.low, -1), sum_end(a.high, b.high, 1)};
}

TWIN_INLINE double ulp_of(double value)
{
    return most(twin_f64_of(twin_bits_of_f64(value) & UINT64_C(0x7ff) << 52), FLT_MIN) *
           FLT_EPSILON;
}

TWIN_INLINE twin_interval off_by_ulps(twin_interval x, double ulps)
{
    double low = x.low - ulps * ulp_of(x.low);
    double high = x.high + ulps * ulp_of(x.high);
    return (twin_interval){either(truth(x.low >= 0), most(low, 0), low),
                           either(truth(x.high < 0), least(high, 0), high)};
}

/* Before rounding. Clears `holds` where that takes more care. */
TWIN_INLINE twin_interval interval_of(twin_quick_rule rule, const twin_quick_step *s,
                                      const twin_quick_term x[3], twin_truth *holds)
{
    twin_interval a = x[0].value;
    twin_interval b = x[1].value;
    switch (rule) {
    case TWIN_QUICK_ADD:
        return sum(x[0].term, x[1].term);
    case TWIN_QUICK_SUB:
        return sum(x[0].term, (twin_interval){-x[1].term.high, -x[1].term.low});
    case TWIN_QUICK_MUL:
        return product(s, a, b, true);
    case TWIN_QUICK_FMA:
    case TWIN_QUICK_MULADD:
        a = product(s, a, b, rule == TWIN_QUICK_MULADD);
        *holds &= survives(s, a) & x[2].is_ordinary;
        return sum(a, rule == TWIN_QUICK_MULADD ? x[2].term : x[2].value);
    case TWIN_QUICK_DIV:
        *holds &= truth(b.low > 0) | truth(b.high < 0);
        return corners(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
    case TWIN_QUICK_SQRT:
        *holds &= truth(a.low >= 0);
        return (twin_interval){sqrt(fabs(a.low)), sqrt(fabs(a.high))};
    case TWIN_QUICK_ABS:
        return (twin_interval){most(most(a.low, -a.high), 0), size_of(a)};
    case TWIN_QUICK_MIN:
        return (twin_interval){least(a.low, b.low), least(a.high, b.high)};
    case TWIN_QUICK_MAX:
        return (twin_interval){most(a.low, b.low), most(a.high, b.high)};
    case TWIN_QUICK_INEXACT:
        *holds &= truth(a.low != 0) & truth(b.high >= 0);
        return off_by_ulps(a, b.high + 0.5);
    default:
        return (twin_interval){a.low - size_of(b), a.high + size_of(b)};
    }
}

/* For a `rule` that is known when this is compiled. `own` is the twin's result. */
TWIN_INLINE twin_quick_result twin_quick_apply(twin_quick_rule rule, const twin_quick_step *s,
                                               twin_quick_operand a, twin_quick_operand b,
                                               twin_quick_operand c, double own)
{
    const twin_quick_term terms[3] = {term_of(s, a), term_of(s, b), term_of(s, c)};
    twin_truth holds = terms[0].is_ordinary & terms[1].is_ordinary;
    if (rule == TWIN_QUICK_LESS || rule == TWIN_QUICK_LESS_OR_EQUAL) {
        twin_interval x = terms[rule == TWIN_QUICK_LESS_OR_EQUAL].value;
        twin_interval y = terms[rule == TWIN_QUICK_LESS].value;
        return (twin_quick_result){.holds =
                                       holds & (truth(x.high < y.low) | truth(x.low >= y.high))};
    }
    bool has_third = rule == TWIN_QUICK_FMA || rule == TWIN_QUICK_MULADD;
    bool is_free =
        rule == TWIN_QUICK_MULADD || rule == TWIN_QUICK_INEXACT || rule == TWIN_QUICK_ABS_ERROR;
    twin_truth exact =
        ~(truth(a.is_inexact) | truth(b.is_inexact) | (has_third ? truth(c.is_inexact) : 0));
    twin_truth stays_exact = is_free ? 0 : exact & ~(s->is_fusable | s->flushes);
    twin_truth is_usual = -1;
    twin_interval x = interval_of(rule, s, terms, &is_usual);
    is_usual &= truth(fabs(x.low) + fabs(x.high) + fabs(own) < FLT_MAX) & survives(s, x);

    twin_truth is_point = truth(x.low == x.high);
    twin_truth is_product = rule == TWIN_QUICK_MUL ? s->is_fusable & ~is_point : 0;
    twin_interval range = hull(rounded(x), (twin_interval){own, own});
    twin_truth is_settled =
        stays_exact | (exact & is_point) | (truth(range.low == range.high) & truth(range.low != 0));
    return (twin_quick_result){choose(is_product, x, range), holds & (stays_exact | is_usual),
                               is_product | ~is_settled, is_product};
}

#endif
