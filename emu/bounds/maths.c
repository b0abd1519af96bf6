/* Intervals of the elementary functions, from the shapes of their graphs. Each holds the true
 * values: the twin's own error is added. */
#include "emu/bounds/bound.h"

#include <float.h>
#include <math.h>

static twin_interval sizes(twin_interval x)
{
    double most = fmax(fabs(x.low), fabs(x.high));
    return (twin_interval){x.low <= 0 && x.high >= 0 ? 0 : fmin(fabs(x.low), fabs(x.high)), most};
}

/* False where the graph may turn, or jump, within the operands' intervals. */
static bool is_monotone(const twin_maths_function *f, twin_ir_type type, twin_interval x,
                        twin_interval y)
{
    switch (f->curve) {
    case TWIN_CURVE_MONOTONE:
    case TWIN_CURVE_EVEN:
        return true;
    case TWIN_CURVE_TANGENT:
        return x.high - x.low < 1 &&
               twin_maths_call(f, type, x.low, 0) <= twin_maths_call(f, type, x.high, 0);
    case TWIN_CURVE_POWER:
        return x.low > 0 || (x.low == 0 && y.low > 0) || (x.high < 0 && y.low == y.high);
    case TWIN_CURVE_ANGLE:
        return y.low > 0 || x.low > 0 || x.high < 0;
    case TWIN_CURVE_GAMMA:
        return x.low > 1.5 || (x.low > 0 && x.high < 1.4);
    default:
        return false;
    }
}

static bool from_corners(const twin_maths_function *f, twin_ir_type type, twin_interval x,
                         twin_interval y, twin_interval *out)
{
    for (int corner = 0; corner < (y.low == y.high ? 2 : 4); corner++) {
        double value =
            twin_maths_call(f, type, corner & 1 ? x.high : x.low, corner & 2 ? y.high : y.low);
        if (isnan(value)) {
            return false;
        }
        *out = (twin_interval){fmin(out->low, value), fmax(out->high, value)};
    }
    return true;
}

/* For a result that overflows: the true value if that is near the largest, else the infinity. Of a
 * double, all that can be told is that a neighbouring operand does not overflow. */
static twin_interval overflowed(const twin_ir_inst *inst, double x, double y, double result)
{
    const char *stand_in = twin_ir_own_math(inst->text);
    const twin_maths_function *f = twin_maths_find(stand_in ? stand_in : inst->text);
    if (inst->type == TWIN_IR_F32) {
        double wide = twin_maths_call(f, TWIN_IR_F64, x, y);
        result = fabs(wide) > FLT_MAX ? wide : result;
    } else if (fabs(x) > 1 && isfinite(twin_maths_call(f, inst->type, nextafter(x, 0), y))) {
        return result > 0 ? (twin_interval){DBL_MAX, result} : (twin_interval){result, -DBL_MAX};
    }
    return (twin_interval){result, result};
}

bool twin_maths_interval(const twin_ir_inst *inst, twin_interval x, twin_interval y, double result,
                         twin_interval *out)
{
    const twin_maths_function *f = twin_maths_find(inst->text);
    bool is_point = x.low == x.high && y.low == y.high;
    *out = (twin_interval){result, result};
    if (isnan(result) || isnan(x.low) || isnan(y.low) ||
        (x.low != x.high && isinf(sizes(x).high)) || (y.low != y.high && isinf(sizes(y).high))) {
        return false;
    }
    if (is_point && isinf(result) && isfinite(x.low) && isfinite(y.low)) {
        *out = overflowed(inst, x.low, y.low, result);
        return true;
    }
    /* An even power of what may be a zero of either sign is a function of its size too. */
    bool even = f->curve == TWIN_CURVE_POWER && y.low == y.high && y.low > 0 && fmod(y.low, 2) == 0;
    if (f->curve == TWIN_CURVE_EVEN || even) {
        x = sizes(x);
        y = sizes(y);
    }
    if (!is_point && f->curve == TWIN_CURVE_WAVE) {
        double reach = f->slope * (x.high - x.low);
        *out = (twin_interval){fmax(result - reach, -1), fmin(result + reach, 1)};
    } else if (!is_point &&
               !(is_monotone(f, inst->type, x, y) && from_corners(f, inst->type, x, y, out))) {
        return false;
    }
    if (isfinite(out->low) && isfinite(out->high)) {
        /* No function here changes its sign by rounding. */
        double low = out->low - ceil(f->ulps) * twin_float_ulp(inst->type, out->low);
        double high = out->high + ceil(f->ulps) * twin_float_ulp(inst->type, out->high);
        *out = (twin_interval){out->low >= 0 && !signbit(result) ? fmax(low, 0) : low, high};
    }
    return true;
}
