/* Bounds of floating-point operations. Rounding is monotone, so a correctly rounded operation maps
 * the ends of its operands' intervals to the ends of its own, and an exact value stays exact. */
#include "emu/bounds/bound.h"

#include <float.h>
#include <math.h>

/* Stands for anything, a NaN too, in an interval's place. */
static const twin_interval anything = {NAN, NAN};

static double least(double a, double b)
{
    return a < b || isnan(a) ? a : b;
}

static double most(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

static double rounded(twin_ir_type type, double value)
{
    if (type == TWIN_IR_F32) {
        return (float)value;
    }
    return type == TWIN_IR_F64 ? value : twin_float_of(type, twin_bits_of_float(type, value));
}

static twin_interval round_ends(twin_ir_type type, twin_interval x)
{
    return (twin_interval){rounded(type, x.low), rounded(type, x.high)};
}

static double epsilon(twin_ir_type type)
{
    return type == TWIN_IR_F32 ? FLT_EPSILON : type == TWIN_IR_F64 ? DBL_EPSILON : 0x1p-10;
}

double twin_float_least_normal(twin_ir_type type)
{
    return type == TWIN_IR_F32 ? FLT_MIN : type == TWIN_IR_F64 ? DBL_MIN : 0x1p-14;
}

double twin_float_largest(twin_ir_type type)
{
    return type == TWIN_IR_F32 ? FLT_MAX : type == TWIN_IR_F64 ? DBL_MAX : 0x1.ffcp15;
}

double twin_float_ulp(twin_ir_type type, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&value, &bits, sizeof bits);
    return most(value, twin_float_least_normal(type)) * epsilon(type);
}

static double size_of(twin_interval x)
{
    return most(fabs(x.low), fabs(x.high));
}

static twin_interval widened(twin_interval x, double by)
{
    return isinf(x.low) && x.low == x.high ? x : (twin_interval){x.low - by, x.high + by};
}

/* ULPs double at a power of two, so from one inside the interval an error can reach further towards
 * zero than from the end itself. */
static double lowest_by_ulps(twin_ir_type type, double low, double high, double ulps)
{
    double ulp = twin_float_ulp(type, low), power = 2 * ulp / epsilon(type);
    double lowest = isinf(low) ? low : low - ulps * ulp;
    return low > 0 && power <= high && isfinite(power) ? least(lowest, power - 2 * ulps * ulp)
                                                       : lowest;
}

static twin_interval by_ulps(twin_ir_type type, twin_interval x, double ulps)
{
    return (twin_interval){lowest_by_ulps(type, x.low, x.high, ulps),
                           -lowest_by_ulps(type, -x.high, -x.low, ulps)};
}

bool twin_float_interval(twin_ir_type type, const twin_bounded_value *value, twin_interval *out)
{
    const twin_bound *bound = &value->bound;
    if (bound->kind == TWIN_BOUND_ANY) {
        *out = anything;
    } else if (bound->kind == TWIN_BOUND_EXACT) {
        out->low = out->high =
            type == TWIN_IR_F32 ? twin_f32_of(value->bits) : twin_float_of(type, value->bits);
    } else {
        *out = (twin_interval){bound->low, bound->high};
        *out = bound->kind == TWIN_BOUND_UNROUNDED ? round_ends(type, *out) : *out;
    }
    return !isnan(out->low);
}

twin_bound twin_float_bound(twin_ir_type type, twin_interval interval, uint64_t bits)
{
    double own = type == TWIN_IR_F32 ? twin_f32_of(bits) : twin_float_of(type, bits);
    double low = least(interval.low, own);
    double high = most(interval.high, own);
    if (low == high && low != 0) {
        return TWIN_EXACT;
    }
    double edge = twin_float_largest(type) / 2;
    return (isfinite(low) && isfinite(high)) || low > edge || high < -edge
               ? (twin_bound){.kind = TWIN_BOUND_RANGE, .low = low, .high = high}
               : TWIN_UNBOUNDED;
}

twin_bounded_value twin_float_open_zero(twin_ir_type type, twin_bounded_value value,
                                        const twin_freedom *freedom)
{
    if (freedom->unsigned_zeros && twin_ir_type_is_float(type) &&
        twin_bound_is_exact(&value.bound) && twin_float_of(type, value.bits) == 0) {
        value.bound = (twin_bound){.kind = TWIN_BOUND_RANGE};
    }
    return value;
}

static twin_interval flushed(twin_ir_type type, twin_interval x)
{
    double normal = twin_float_least_normal(type);
    return (twin_interval){x.low > 0 && x.low < normal ? 0 : x.low,
                           x.high < 0 && x.high > -normal ? 0 : x.high};
}

/* The instruction at hand. */
typedef struct step {
    const twin_ir_inst *inst;
    const twin_bounded_value *args;
    const twin_freedom *freedom;
    twin_ir_type type; /* of the operands */
    twin_interval x[3];
    bool exact; /* all operands are, and none can be flushed */
    bool users; /* the user's arithmetic, which options loosen */
} step;

/* The options that allow a multiply-add override the pragma. */
static bool is_unfused(const step *s)
{
    return (s->inst->flags & TWIN_IR_UNFUSED) && !s->freedom->loose_products &&
           !s->freedom->reorders;
}

/* The type whose roundings the options loosen. Half is computed in float. */
static twin_ir_type precision(const step *s)
{
    return s->inst->flags & TWIN_IR_EXCESS ? TWIN_IR_F16 : s->type;
}

static twin_interval corners(double a, double b, double c, double d)
{
    return (twin_interval){least(least(a, b), least(c, d)), most(most(a, b), most(c, d))};
}

static twin_interval negated(twin_interval x)
{
    return (twin_interval){-x.high, -x.low};
}

static twin_interval absolute(twin_interval x)
{
    return (twin_interval){x.low > 0 ? x.low : x.high < 0 ? -x.high : 0, size_of(x)};
}

static bool is_zero_times_infinity(twin_interval a, twin_interval b)
{
    return a.low <= 0 && a.high >= 0 && isinf(size_of(b));
}

/* Holds the product both as it is and rounded. A double holds a product of floats exactly. */
static twin_interval product(const step *s, bool may_round)
{
    twin_interval a = s->x[0];
    twin_interval b = s->x[1];
    if (is_zero_times_infinity(a, b) || is_zero_times_infinity(b, a)) {
        return anything;
    }
    twin_interval p = corners(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    if (s->inst->args[0] == s->inst->args[1] && p.low < 0) {
        p.low = 0;
    }
    if (is_unfused(s)) {
        return p;
    }
    if (s->type == TWIN_IR_F64) {
        bool exact = s->exact && (fabs(a.low) == 1 || fabs(b.low) == 1 ||
                                  (fabs(p.low) > 0x1p-900 && fma(a.low, b.low, -p.low) == 0));
        p = exact || size_of(a) == 0 || size_of(b) == 0 ? p : by_ulps(s->type, p, 1);
    } else if (may_round) {
        p = (twin_interval){least(p.low, (float)p.low), most(p.high, (float)p.high)};
    }
    if (may_round && twin_freedom_flushes(s->freedom, s->type)) {
        p = flushed(s->type, p);
    }
    return s->users && s->freedom->loose_products ? by_ulps(precision(s), p, 1) : p;
}

/* An operand, both rounded and as it was before. Of a double that overflows, all that is known is
 * that it was large. */
static twin_interval term(const step *s, int index)
{
    const twin_bound *bound = &s->args[index].bound;
    twin_interval x = s->x[index];
    return bound->kind == TWIN_BOUND_UNROUNDED
               ? (twin_interval){least(least(x.low, bound->low), DBL_MAX),
                                 most(most(x.high, bound->high), -DBL_MAX)}
               : x;
}

/* Where a sum of floats is not exact in double, steps outwards, since it is rounded again. */
static double sum_end(twin_ir_type type, double a, double b, double outwards)
{
    double sum = a + b;
    bool inexact = type != TWIN_IR_F64 && isfinite(sum) && (sum - a != b || sum - b != a);
    return inexact ? sum + outwards * fabs(sum) * DBL_EPSILON : sum;
}

static twin_interval sum(const step *s, twin_interval a, twin_interval b)
{
    if (isnan(a.low + b.high) || isnan(a.high + b.low)) {
        return anything;
    }
    twin_interval total = {sum_end(s->type, a.low, b.low, -1), sum_end(s->type, a.high, b.high, 1)};
    if (s->users && s->freedom->reorders) {
        /* Another order rounds other partial sums, which are taken to be of a like size. */
        total = widened(total, 2 * epsilon(precision(s)) * (size_of(a) + size_of(b)));
    }
    return total;
}

static twin_interval quotient(twin_interval a, twin_interval b)
{
    if (!(b.low > 0 || b.high < 0)) {
        return anything;
    }
    return corners(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
}

/* Whether an operand is, or may be, a zero whose sign is the device's choice. */
static bool has_unsigned_zero(const step *s, int index)
{
    twin_interval x = s->x[index];
    return x.low <= 0 && x.high >= 0 &&
           (x.low != x.high || s->freedom->unsigned_zeros ||
            !twin_bound_is_exact(&s->args[index].bound));
}

static twin_interval with_sign(const step *s)
{
    twin_interval size = absolute(s->x[0]);
    if (isnan(s->x[1].low) || has_unsigned_zero(s, 1)) {
        return (twin_interval){-size.high, size.high};
    }
    return signbit(s->x[1].low) ? negated(size) : size;
}

/* The sign of a zero decides results such as atan2(0, -1) and pow(0, -1). */
static twin_interval elementary(const step *s, double result)
{
    const twin_maths_function *f = twin_maths_find(s->inst->text);
    double x = s->x[0].low;
    double y = s->x[1].low;
    bool is_point = x == s->x[0].high && y == s->x[1].high;
    for (int flips = 1; is_point && !isnan(result) && flips < 4; flips++) {
        bool flips_x = (flips & 1) && has_unsigned_zero(s, 0);
        bool flips_y = (flips & 2) && s->inst->arg_count > 1 && has_unsigned_zero(s, 1);
        if ((flips_x || flips_y) &&
            twin_maths_call(f, s->type, flips_x ? -x : x, flips_y ? -y : y) !=
                twin_maths_call(f, s->type, x, y)) {
            return anything;
        }
    }
    twin_interval value;
    return twin_maths_interval(s->inst, s->x[0], s->x[1], result, &value) ? value : anything;
}

/* fmin and fmax pass over a NaN, so one known operand is enough to bound a side. */
static twin_interval extremum(const step *s)
{
    twin_interval x[2] = {s->x[0], s->x[1]};
    for (int i = 0; i < 2; i++) {
        if (isnan(x[i].low) && twin_bound_is_exact(&s->args[i].bound)) {
            return x[1 - i];
        }
    }
    if (isnan(x[0].low) || isnan(x[1].low)) {
        return anything;
    }
    return s->inst->op == TWIN_IR_FMIN
               ? (twin_interval){least(x[0].low, x[1].low), least(x[0].high, x[1].high)}
               : (twin_interval){most(x[0].low, x[1].low), most(x[0].high, x[1].high)};
}

static twin_interval at_both_ends(const step *s)
{
    double ends[2] = {s->x[0].low, s->x[0].high};
    for (int i = 0; i < 2; i++) {
        uint64_t bits = twin_compute(s->inst, (uint64_t[3]){twin_bits_of_float(s->type, ends[i])});
        ends[i] = twin_float_of(s->inst->type, bits);
    }
    return (twin_interval){ends[0], ends[1]};
}

/* The limit counts from the true value, which the twin's is half a unit from. An error in the last
 * places does not change a sign, nor a zero that is exact. */
static twin_interval inexact(const step *s)
{
    twin_interval x = term(s, 0);
    twin_interval limit;
    if (!twin_float_interval(TWIN_IR_F32, &s->args[1], &limit)) {
        return anything;
    }
    if (s->exact && x.low == 0) {
        return x;
    }
    bool is_negative = signbit(twin_float_of(s->type, s->args[0].bits));
    twin_interval wider = by_ulps(s->type, x, limit.high + 0.5);
    return (twin_interval){x.low >= 0 && !is_negative ? most(wider.low, 0) : wider.low,
                           x.high <= 0 && is_negative ? least(wider.high, 0) : wider.high};
}

/* A stated tolerance also covers the underflow of the up to four products in a formula. */
static twin_interval with_error(const step *s)
{
    double error = size_of(s->x[1]);
    if (isinf(error)) {
        return anything;
    }
    if (!s->inst->text || error == 0) {
        return widened(s->x[0], error);
    }
    double underflow = twin_freedom_flushes(s->freedom, s->type) ? twin_float_least_normal(s->type)
                                                                 : twin_float_ulp(s->type, 0);
    return widened(s->x[0], error + 4 * underflow);
}

/* Whether a stated tolerance, and not the operands' own bounds, makes most of the result's. */
static bool is_stated(const step *s)
{
    twin_interval error = s->x[1];
    return s->inst->op == TWIN_IR_ABS_ERROR && s->inst->text &&
           (error.low == INFINITY ||
            (s->x[0].high - s->x[0].low <= error.low && error.high <= 2 * error.low));
}

static twin_interval interval_of(const step *s, uint64_t result)
{
    const twin_interval *x = s->x;
    switch (s->inst->op) {
    case TWIN_IR_FADD:
        return sum(s, term(s, 0), term(s, 1));
    case TWIN_IR_FSUB:
        return sum(s, term(s, 0), negated(term(s, 1)));
    case TWIN_IR_FMUL:
        return product(s, true);
    case TWIN_IR_FMULADD:
        return sum(s, product(s, true), term(s, 2));
    case TWIN_IR_FMA:
        return sum(s, product(s, false), x[2]);
    case TWIN_IR_FDIV:
        return quotient(x[0], x[1]);
    case TWIN_IR_FNEG:
        return negated(term(s, 0));
    case TWIN_IR_FABS:
        return absolute(x[0]);
    case TWIN_IR_SQRT:
        return (twin_interval){sqrt(x[0].low), sqrt(x[0].high)};
    case TWIN_IR_COPYSIGN:
        return with_sign(s);
    case TWIN_IR_FMIN:
    case TWIN_IR_FMAX:
        return extremum(s);
    case TWIN_IR_INEXACT:
        return inexact(s);
    case TWIN_IR_ABS_ERROR:
        return with_error(s);
    case TWIN_IR_FCONV:
        return s->type == TWIN_IR_F16 || (s->inst->flags & TWIN_IR_EXCESS) ? term(s, 0) : x[0];
    case TWIN_IR_MATH:
        return elementary(s, twin_float_of(s->type, result));
    default:
        return at_both_ends(s);
    }
}

static twin_bound comparison(const step *s)
{
    twin_interval a = s->x[0];
    twin_interval b = s->x[1];
    bool decided = s->inst->args[0] == s->inst->args[1] && !isnan(a.low);
    if (s->inst->op == TWIN_IR_FLT) {
        decided |= a.high < b.low || a.low >= b.high;
    } else if (s->inst->op == TWIN_IR_FLE) {
        decided |= a.high <= b.low || a.low > b.high;
    } else {
        decided |= a.high < b.low || b.high < a.low || (a.low == a.high && b.low == b.high);
    }
    return decided ? TWIN_EXACT : TWIN_UNBOUNDED;
}

static twin_bound to_integer(const step *s)
{
    twin_interval x = s->x[0];
    if (twin_compute_saturates(s->inst, x.low) || twin_compute_saturates(s->inst, x.high)) {
        return TWIN_UNBOUNDED;
    }
    uint64_t low = twin_compute(s->inst, (uint64_t[3]){twin_bits_of_float(s->type, x.low)});
    uint64_t high = twin_compute(s->inst, (uint64_t[3]){twin_bits_of_float(s->type, x.high)});
    return twin_integer_bound(s->inst->type, low, (high - low) & twin_ir_type_mask(s->inst->type));
}

static twin_bound from_integer(const twin_ir_inst *inst, const twin_bounded_value *value,
                               uint64_t result)
{
    uint64_t ends[2];
    twin_integer_ends(inst->args[0]->type, value, inst->op == TWIN_IR_STOF, ends);
    if (ends[0] == ends[1]) {
        return TWIN_EXACT;
    }
    twin_interval x = {twin_float_of(inst->type, twin_compute(inst, (uint64_t[3]){ends[0]})),
                       twin_float_of(inst->type, twin_compute(inst, (uint64_t[3]){ends[1]}))};
    return twin_float_bound(inst->type, x, result);
}

static bool rounds(twin_ir_op op)
{
    return op == TWIN_IR_FADD || op == TWIN_IR_FSUB || op == TWIN_IR_FMUL || op == TWIN_IR_FDIV ||
           op == TWIN_IR_FMULADD;
}

static bool may_truncate(const step *s)
{
    return s->inst->type == TWIN_IR_F16
               ? s->inst->op == TWIN_IR_FCONV && s->freedom->truncates_halves
               : s->users && rounds(s->inst->op) && s->freedom->truncates;
}

/* Whether a device may give something else even for exact operands. */
static bool has_freedom(const step *s)
{
    twin_ir_op op = s->inst->op;
    const twin_freedom *f = s->freedom;
    return op == TWIN_IR_FMULADD || op == TWIN_IR_MATH || twin_ir_op_is(op, TWIN_OP_ANNOTATION) ||
           op == TWIN_IR_FDIV || op == TWIN_IR_COPYSIGN || (s->inst->flags & TWIN_IR_EXCESS) ||
           may_truncate(s) || twin_freedom_flushes(f, s->inst->type) ||
           (s->users && rounds(op) && ((op == TWIN_IR_FMUL && !is_unfused(s)) || f->reorders));
}

bool twin_bound_stays_exact(const twin_ir_inst *inst, const twin_freedom *freedom)
{
    step s = {.inst = inst, .freedom = freedom, .users = !(inst->flags & TWIN_IR_BUILTIN)};
    if (inst->op == TWIN_IR_STOF || inst->op == TWIN_IR_UTOF) {
        return true;
    }
    return inst->op != TWIN_IR_BITCAST && inst->arg_count && !freedom->finite_only &&
           !twin_freedom_flushes(freedom, inst->args[0]->type) && !has_freedom(&s);
}

/* Reads the operands, and says whether an exact NaN among them settles the result. */
static bool gather(step *s)
{
    bool settled = false;
    uint32_t count = s->inst->op == TWIN_IR_INEXACT ? 1 : s->inst->arg_count;
    for (uint32_t i = 0; i < count; i++) {
        bool exact = twin_bound_is_exact(&s->args[i].bound);
        settled |= !twin_float_interval(s->type, &s->args[i], &s->x[i]) && exact;
        if (twin_freedom_flushes(s->freedom, s->type)) {
            s->x[i] = flushed(s->type, s->x[i]);
        }
        s->exact &= exact && (s->x[i].low == s->x[i].high || isnan(s->x[i].low));
    }
    twin_ir_op op = s->inst->op;
    bool passes_over = op == TWIN_IR_FMIN || op == TWIN_IR_FMAX || op == TWIN_IR_COPYSIGN ||
                       op == TWIN_IR_MATH || (op == TWIN_IR_ABS_ERROR && !isnan(s->x[0].low));
    return settled && !passes_over;
}

/* Whether what comes next may see the value before it is rounded: a sum that is fused with it, more
 * arithmetic on a half that is kept in float, or a limit in ULPs, which counts from the true value
 * even where that overflows or underflows. */
static bool may_stay_unrounded(const step *s, twin_interval value)
{
    twin_ir_type type = s->inst->type;
    twin_ir_op op = s->inst->op;
    double size = size_of(value);
    if (op == TWIN_IR_FMUL && s->users) {
        bool overflows = isinf(size) && isfinite(size_of(s->x[0])) && isfinite(size_of(s->x[1]));
        double low = rounded(type, absolute(value).low);
        return !is_unfused(s) &&
               (overflows ? low > twin_float_largest(type) / 2
                          : value.low != value.high && isfinite(rounded(type, size)));
    }
    if (op == TWIN_IR_FNEG) {
        return s->args[0].bound.kind == TWIN_BOUND_UNROUNDED;
    }
    if (type == TWIN_IR_F16 && s->users &&
        (op == TWIN_IR_INEXACT || (s->inst->flags & TWIN_IR_EXCESS))) {
        bool is_split = isinf(rounded(type, size)) && absolute(value).low < 0x1p15;
        return isfinite(size) && !is_split &&
               (value.low != value.high || rounded(type, size) != size);
    }
    bool has_limit = op == TWIN_IR_FDIV || op == TWIN_IR_MATH || (op == TWIN_IR_FCONV && !s->users);
    return has_limit &&
           ((isinf(rounded(type, absolute(value).low)) && size < 2 * twin_float_largest(type)) ||
            (op == TWIN_IR_FDIV && size != 0 && rounded(type, size) == 0));
}

/* Whether exact operands leave only the twin's result. Unfused, a product may overflow. */
static bool is_settled(const step *s, twin_interval value, double own)
{
    if (isnan(value.low)) {
        twin_ir_op op = s->inst->op;
        bool is_either = s->freedom->unsigned_zeros && (has_unsigned_zero(s, op == TWIN_IR_FDIV) &&
                                                        (op == TWIN_IR_FDIV || op == TWIN_IR_MATH));
        return isnan(own) ||
               (isinf(own) && !is_either && op != TWIN_IR_FMULADD && op != TWIN_IR_ABS_ERROR);
    }
    return isnan(own) || (value.low == value.high && rounded(s->inst->type, value.low) == own);
}

static twin_bound finish(const step *s, twin_interval value, uint64_t result)
{
    twin_ir_type type = s->inst->type;
    const twin_freedom *f = s->freedom;
    if (s->users && rounds(s->inst->op) && f->reorders) {
        value = by_ulps(precision(s), value, 2);
    } else if (may_truncate(s)) {
        /* Towards zero, what is finite does not overflow. */
        double largest = isfinite(size_of(s->x[0])) && isfinite(size_of(s->x[1]))
                             ? twin_float_largest(type)
                             : INFINITY;
        value = by_ulps(type, value, 1);
        value = (twin_interval){least(value.low, largest), most(value.high, -largest)};
    }
    value = twin_freedom_flushes(f, type) ? flushed(type, value) : value;
    if (may_stay_unrounded(s, value)) {
        return (twin_bound){.kind = TWIN_BOUND_UNROUNDED, .low = value.low, .high = value.high};
    }
    if (s->exact && is_settled(s, value, twin_float_of(type, result))) {
        return TWIN_EXACT;
    }
    twin_bound bound = twin_float_bound(type, round_ends(type, value), result);
    bound.is_stated = is_stated(s);
    return bound;
}

/* A short way through a chaotic loop, once its bounds have blown up. */
static bool spreads_wild(const twin_ir_inst *inst, const twin_bounded_value args[3],
                         uint64_t result)
{
    bool has_unbounded = args[0].bound.kind == TWIN_BOUND_ANY ||
                         args[1].bound.kind == TWIN_BOUND_ANY ||
                         (inst->arg_count > 2 && args[2].bound.kind == TWIN_BOUND_ANY);
    return has_unbounded && rounds(inst->op) && !isnan(twin_float_of(inst->type, result));
}

twin_bound twin_bound_floats(const twin_ir_inst *inst, const twin_bounded_value args[3],
                             uint64_t result, const twin_freedom *freedom)
{
    if (inst->op == TWIN_IR_STOF || inst->op == TWIN_IR_UTOF) {
        return from_integer(inst, &args[0], result);
    }
    if (inst->op == TWIN_IR_INEXACT && inst->text) {
        return args[0].bound;
    }
    if (spreads_wild(inst, args, result)) {
        return TWIN_UNBOUNDED;
    }
    step s = {.inst = inst,
              .args = args,
              .freedom = freedom,
              .type = inst->args[0]->type,
              .exact = true,
              .users = !(inst->flags & TWIN_IR_BUILTIN)};
    bool is_nan = gather(&s);
    if (freedom->finite_only &&
        (!isfinite(s.x[0].low) || !isfinite(s.x[1].low) || !isfinite(s.x[2].low)) && s.users) {
        return TWIN_UNBOUNDED;
    }
    if (inst->op == TWIN_IR_FTOS || inst->op == TWIN_IR_FTOU) {
        return to_integer(&s);
    }
    if (inst->type == TWIN_IR_BOOL) {
        return is_nan || s.exact ? TWIN_EXACT : comparison(&s);
    }
    if (is_stated(&s) && s.x[1].low == INFINITY) {
        return (twin_bound){.kind = TWIN_BOUND_ANY, .is_stated = true};
    }
    if (is_nan || (s.exact && !has_freedom(&s))) {
        return TWIN_EXACT;
    }
    return finish(&s, interval_of(&s, result), result);
}
