/* The bounds of the commonest operations, for the interpreter's loop: those on exact integers, and
 * arithmetic on ordinary floats where the device has no freedom but to fuse. They are what
 * bound_floats.c gives, as a test shows. */
#ifndef TWIN_EMU_INSPECT_QUICK_BOUNDS_H
#define TWIN_EMU_INSPECT_QUICK_BOUNDS_H

#include "emu/inspect/machine.h"

#include <float.h>
#include <math.h>

/* Whether twin_quick_bound() holds for this much freedom. */
static inline bool twin_quick_bounds_suit(const twin_freedom *f)
{
    return !f->reorders && !f->truncates && !f->finite_only && !f->loose_products;
}

/* An operand: its interval once rounded, and that which a sum may see. */
typedef struct twin_quick_float {
    twin_interval value, term;
    bool exact;
} twin_quick_float;

/* These two are one instruction each, and need not mind a NaN. */
TWIN_INLINE double twin_quick_least(double a, double b)
{
    return a < b ? a : b;
}

TWIN_INLINE double twin_quick_most(double a, double b)
{
    return a > b ? a : b;
}

TWIN_INLINE twin_interval twin_quick_hull(twin_interval a, twin_interval b)
{
    return (twin_interval){twin_quick_least(a.low, b.low), twin_quick_most(a.high, b.high)};
}

TWIN_INLINE twin_interval twin_quick_rounded(twin_interval x)
{
    return (twin_interval){(float)x.low, (float)x.high};
}

TWIN_INLINE twin_interval twin_quick_negated(twin_interval x)
{
    return (twin_interval){-x.high, -x.low};
}

/* Whether flushing subnormals, if the device does, would leave the interval as it is. */
TWIN_INLINE bool twin_quick_survives(const twin_freedom *freedom, twin_interval x)
{
    return !freedom->flushes ||
           !((x.low > 0 && x.low < FLT_MIN) || (x.high < 0 && x.high > -FLT_MIN));
}

TWIN_INLINE bool twin_quick_read(const twin_freedom *freedom, uint64_t bits,
                                 const twin_bound *bound, twin_quick_float *out)
{
    twin_interval x = {twin_f32_of(bits), twin_f32_of(bits)};
    *out = (twin_quick_float){x, x, bound->kind == TWIN_BOUND_EXACT};
    if (bound->kind == TWIN_BOUND_RANGE) {
        out->value = out->term = (twin_interval){bound->low, bound->high};
    } else if (bound->kind == TWIN_BOUND_PRODUCT) {
        x = (twin_interval){bound->low, bound->high};
        out->value = twin_quick_rounded(x);
        out->term = twin_quick_hull(x, out->value);
    }
    return bound->kind <= TWIN_BOUND_PRODUCT && !(bound->is_ticket | bound->is_member) &&
           twin_quick_survives(freedom, out->value);
}

TWIN_INLINE twin_interval twin_quick_corners(double a, double b, double c, double d)
{
    return twin_quick_hull((twin_interval){twin_quick_least(a, b), twin_quick_most(a, b)},
                           (twin_interval){twin_quick_least(c, d), twin_quick_most(c, d)});
}

TWIN_INLINE twin_interval twin_quick_product(const twin_ir_inst *inst, twin_interval a,
                                             twin_interval b)
{
    twin_interval p =
        twin_quick_corners(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    p.low = inst->args[0] == inst->args[1] ? twin_quick_most(0, p.low) : p.low;
    return inst->op == TWIN_IR_FMA ? p : twin_quick_hull(p, twin_quick_rounded(p));
}

TWIN_INLINE double twin_quick_sum_end(double a, double b, double outwards)
{
    double sum = a + b;
    return sum - a != b || sum - b != a ? sum + outwards * fabs(sum) * DBL_EPSILON : sum;
}

TWIN_INLINE twin_interval twin_quick_sum(twin_interval a, twin_interval b)
{
    return (twin_interval){twin_quick_sum_end(a.low, b.low, -1),
                           twin_quick_sum_end(a.high, b.high, 1)};
}

/* Of FADD32, FSUB32, FMUL32 or FMA32. False if it must be left to twin_bounded_value(). */
TWIN_INLINE bool twin_quick_bound(twin_opcode code, const twin_op *op, const twin_freedom *freedom,
                                  const twin_register *r, twin_bound *bounds, uint64_t result)
{
    twin_quick_float a;
    twin_quick_float b;
    twin_quick_float c = {.exact = true};
    double own = twin_f32_of(result);
    if (!twin_quick_read(freedom, r[op->a].bits, &bounds[op->a], &a) ||
        !twin_quick_read(freedom, r[op->b].bits, &bounds[op->b], &b) ||
        (code == TWIN_DO_FMA32 && !twin_quick_read(freedom, r[op->c].bits, &bounds[op->c], &c)) ||
        !(fabs(own) <= FLT_MAX)) {
        return false;
    }
    bool exact = a.exact && b.exact && c.exact;
    bool fusable = code == TWIN_DO_FMUL32 && !(op->inst->flags & TWIN_IR_BUILTIN);
    bool may_split = code == TWIN_DO_FMA32 && op->inst->op == TWIN_IR_FMULADD;
    if (exact && !fusable && !may_split && !freedom->flushes) {
        bounds[op->d] = TWIN_EXACT;
        return true;
    }
    twin_interval x;
    if (code == TWIN_DO_FADD32 || code == TWIN_DO_FSUB32) {
        x = twin_quick_sum(a.term, code == TWIN_DO_FADD32 ? b.term : twin_quick_negated(b.term));
    } else {
        x = twin_quick_product(op->inst, a.value, b.value);
        if (code == TWIN_DO_FMA32 && !twin_quick_survives(freedom, x)) {
            return false;
        }
        x = code == TWIN_DO_FMA32 ? twin_quick_sum(x, may_split ? c.term : c.value) : x;
    }
    if (!(fabs(x.low) + fabs(x.high) < FLT_MAX) || !twin_quick_survives(freedom, x)) {
        return false;
    }
    bool is_point = x.low == x.high;
    if (fusable && !is_point) {
        bounds[op->d] = (twin_bound){.kind = TWIN_BOUND_PRODUCT, .low = x.low, .high = x.high};
        return true;
    }
    x = twin_quick_hull(twin_quick_rounded(x), (twin_interval){own, own});
    bool settled = (exact && is_point) || (x.low == x.high && x.low != 0);
    bounds[op->d] =
        settled ? TWIN_EXACT : (twin_bound){.kind = TWIN_BOUND_RANGE, .low = x.low, .high = x.high};
    return true;
}

#endif
