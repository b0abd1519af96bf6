/* Short ways to the bounds of common operations on ordinary floats, where a device has no freedom
 * but to fuse and to flush. They give what bound_floats.c does, as a test shows. */
#include "emu/inspect/machine.h"

#include <float.h>
#include <math.h>

bool twin_quick_bounds_suit(const twin_freedom *f)
{
    return !f->reorders && !f->truncates && !f->finite_only && !f->loose_products;
}

/* An operand: its interval once rounded, and that which a sum may see. */
typedef struct operand {
    twin_interval value, term;
    bool exact;
} operand;

/* These two are one instruction each, and need not mind a NaN. */
TWIN_INLINE double least(double a, double b)
{
    return a < b ? a : b;
}

TWIN_INLINE double most(double a, double b)
{
    return a > b ? a : b;
}

TWIN_INLINE twin_interval hull(twin_interval a, twin_interval b)
{
    return (twin_interval){least(a.low, b.low), most(a.high, b.high)};
}

TWIN_INLINE twin_interval rounded(twin_interval x)
{
    return (twin_interval){(float)x.low, (float)x.high};
}

TWIN_INLINE twin_interval negated(twin_interval x)
{
    return (twin_interval){-x.high, -x.low};
}

/* Whether flushing subnormals, if the device does, would leave the interval as it is. */
TWIN_INLINE bool survives(const twin_freedom *freedom, twin_interval x)
{
    return !freedom->flushes ||
           !((x.low > 0 && x.low < FLT_MIN) || (x.high < 0 && x.high > -FLT_MIN));
}

TWIN_INLINE bool read_float(const twin_freedom *freedom, uint64_t bits, const twin_bound *bound,
                            operand *out)
{
    twin_interval x = {twin_f32_of(bits), twin_f32_of(bits)};
    *out = (operand){x, x, bound->kind == TWIN_BOUND_EXACT};
    if (bound->kind == TWIN_BOUND_RANGE) {
        out->value = out->term = (twin_interval){bound->low, bound->high};
    } else if (bound->kind == TWIN_BOUND_PRODUCT) {
        x = (twin_interval){bound->low, bound->high};
        out->value = rounded(x);
        out->term = hull(x, out->value);
    }
    return bound->kind <= TWIN_BOUND_PRODUCT && fabsf(twin_f32_of(bits)) <= FLT_MAX &&
           !(bound->is_ticket | bound->is_member) && survives(freedom, out->value);
}

TWIN_INLINE twin_interval corners(double a, double b, double c, double d)
{
    return hull((twin_interval){least(a, b), most(a, b)}, (twin_interval){least(c, d), most(c, d)});
}

TWIN_INLINE twin_interval product(const twin_ir_inst *inst, twin_interval a, twin_interval b)
{
    twin_interval p = corners(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    p.low = inst->args[0] == inst->args[1] ? most(0, p.low) : p.low;
    return inst->op == TWIN_IR_FMA ? p : hull(p, rounded(p));
}

TWIN_INLINE double sum_end(double a, double b, double outwards)
{
    double sum = a + b;
    return sum - a != b || sum - b != a ? sum + outwards * fabs(sum) * DBL_EPSILON : sum;
}

TWIN_INLINE twin_interval sum(twin_interval a, twin_interval b)
{
    return (twin_interval){sum_end(a.low, b.low, -1), sum_end(a.high, b.high, 1)};
}

/* The operation at hand. */
typedef struct step {
    twin_opcode code;
    const twin_ir_inst *inst;
    const twin_freedom *freedom;
    operand a, b, c;
} step;

TWIN_INLINE twin_interval off_by_ulps(const step *s)
{
    twin_interval x = s->a.value;
    double ulps = s->b.value.high + 0.5;
    double low = x.low - ulps * twin_float_ulp(TWIN_IR_F32, x.low);
    double high = x.high + ulps * twin_float_ulp(TWIN_IR_F32, x.high);
    return (twin_interval){x.low >= 0 ? most(low, 0) : low, x.high < 0 ? least(high, 0) : high};
}

TWIN_INLINE double size_of(twin_interval x)
{
    return most(fabs(x.low), fabs(x.high));
}

/* Before rounding. False where that takes more care. */
TWIN_INLINE bool interval_of(const step *s, twin_interval *out)
{
    twin_interval a = s->a.value;
    twin_interval b = s->b.value;
    switch (s->code) {
    case TWIN_DO_FADD32:
    case TWIN_DO_FSUB32:
        *out = sum(s->a.term, s->code == TWIN_DO_FADD32 ? s->b.term : negated(s->b.term));
        return true;
    case TWIN_DO_FMUL32:
        *out = product(s->inst, a, b);
        return true;
    case TWIN_DO_FMA32:
        a = product(s->inst, a, b);
        *out = sum(a, s->inst->op == TWIN_IR_FMULADD ? s->c.term : s->c.value);
        return survives(s->freedom, a);
    case TWIN_DO_FDIV32:
        *out = corners(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
        return b.low > 0 || b.high < 0;
    case TWIN_DO_SQRT32:
        *out = (twin_interval){sqrt(fabs(a.low)), sqrt(fabs(a.high))};
        return a.low >= 0;
    case TWIN_DO_FABS:
        *out = (twin_interval){most(most(a.low, -a.high), 0), size_of(a)};
        return true;
    case TWIN_DO_FMIN32:
        *out = (twin_interval){least(a.low, b.low), least(a.high, b.high)};
        return true;
    case TWIN_DO_FMAX32:
        *out = (twin_interval){most(a.low, b.low), most(a.high, b.high)};
        return true;
    default:
        if (s->inst->op == TWIN_IR_INEXACT) {
            *out = off_by_ulps(s);
            return a.low != 0 && b.high >= 0;
        }
        *out = (twin_interval){a.low - size_of(b), a.high + size_of(b)};
        return s->inst->op == TWIN_IR_ABS_ERROR;
    }
}

/* For one `code` that is known when this is compiled. */
TWIN_INLINE bool bound_as(twin_opcode code, const twin_op *op, const twin_freedom *freedom,
                          const twin_register *r, twin_bound *bounds, uint64_t result)
{
    step s;
    s.c = (operand){0};
    s.code = code;
    s.inst = op->inst;
    s.freedom = freedom;
    double own = twin_f32_of(result);
    if (!read_float(freedom, r[op->a].bits, &bounds[op->a], &s.a) ||
        !read_float(freedom, r[op->b].bits, &bounds[op->b], &s.b) ||
        (code == TWIN_DO_FMA32 && !read_float(freedom, r[op->c].bits, &bounds[op->c], &s.c))) {
        return false;
    }
    bool exact = s.a.exact && s.b.exact && (code != TWIN_DO_FMA32 || s.c.exact);
    bool fusable = code == TWIN_DO_FMUL32 && !(s.inst->flags & TWIN_IR_BUILTIN);
    bool may_split = code == TWIN_DO_FMA32 && s.inst->op == TWIN_IR_FMULADD;
    if (exact && !fusable && !may_split && code != TWIN_DO_NOTE && !freedom->flushes) {
        twin_bound_set(&bounds[op->d], TWIN_BOUND_EXACT, 0, 0);
        return true;
    }
    twin_interval x;
    if (!interval_of(&s, &x) || !(fabs(x.low) + fabs(x.high) + fabs(own) < FLT_MAX) ||
        !survives(freedom, x)) {
        return false;
    }
    bool is_point = x.low == x.high;
    if (fusable && !is_point) {
        twin_bound_set(&bounds[op->d], TWIN_BOUND_PRODUCT, x.low, x.high);
        return true;
    }
    x = hull(rounded(x), (twin_interval){own, own});
    if ((exact && is_point) || (x.low == x.high && x.low != 0)) {
        twin_bound_set(&bounds[op->d], TWIN_BOUND_EXACT, 0, 0);
    } else {
        twin_bound_set(&bounds[op->d], TWIN_BOUND_RANGE, x.low, x.high);
    }
    return true;
}

bool twin_quick_bound(const twin_op *op, const twin_freedom *freedom, const twin_register *r,
                      twin_bound *bounds, uint64_t result)
{
    bool is_single = op->inst->type == TWIN_IR_F32;
    switch (op->code) {
    case TWIN_DO_FADD32:
        return bound_as(TWIN_DO_FADD32, op, freedom, r, bounds, result);
    case TWIN_DO_FSUB32:
        return bound_as(TWIN_DO_FSUB32, op, freedom, r, bounds, result);
    case TWIN_DO_FMUL32:
        return bound_as(TWIN_DO_FMUL32, op, freedom, r, bounds, result);
    case TWIN_DO_FMA32:
        return bound_as(TWIN_DO_FMA32, op, freedom, r, bounds, result);
    case TWIN_DO_FDIV32:
        return bound_as(TWIN_DO_FDIV32, op, freedom, r, bounds, result);
    case TWIN_DO_SQRT32:
        return bound_as(TWIN_DO_SQRT32, op, freedom, r, bounds, result);
    case TWIN_DO_FMIN32:
        return bound_as(TWIN_DO_FMIN32, op, freedom, r, bounds, result);
    case TWIN_DO_FMAX32:
        return bound_as(TWIN_DO_FMAX32, op, freedom, r, bounds, result);
    case TWIN_DO_FABS:
        return is_single && bound_as(TWIN_DO_FABS, op, freedom, r, bounds, result);
    case TWIN_DO_NOTE:
        return is_single && bound_as(TWIN_DO_NOTE, op, freedom, r, bounds, result);
    default:
        return false;
    }
}
