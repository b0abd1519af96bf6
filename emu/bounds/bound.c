/* Bounds of the operations that take any type, and the way to the others. */
#include "emu/bounds/bound.h"

#include <math.h>

static twin_ir_type float_like(twin_ir_type integer)
{
    return integer == TWIN_IR_I16   ? TWIN_IR_F16
           : integer == TWIN_IR_I32 ? TWIN_IR_F32
                                    : TWIN_IR_F64;
}

static twin_bound either_integer(twin_ir_type type, const twin_bounded_value *a,
                                 const twin_bounded_value *b)
{
    uint64_t mask = twin_ir_type_mask(type);
    twin_bound x = twin_integer_range(type, a);
    twin_bound y = twin_integer_range(type, b);
    /* Round the circle of values from either one's start, whichever way is shorter. */
    unsigned __int128 from_x = (unsigned __int128)((y.first - x.first) & mask) + y.span;
    unsigned __int128 from_y = (unsigned __int128)((x.first - y.first) & mask) + x.span;
    from_x = from_x > x.span ? from_x : x.span;
    from_y = from_y > y.span ? from_y : y.span;
    unsigned __int128 span = from_x <= from_y ? from_x : from_y;
    return span > mask
               ? TWIN_UNBOUNDED
               : twin_integer_bound(type, from_x <= from_y ? x.first : y.first, (uint64_t)span);
}

twin_bound twin_bound_either(twin_ir_type type, const twin_bounded_value *a,
                             const twin_bounded_value *b)
{
    if (a->bits == b->bits && twin_bound_is_exact(&a->bound) && twin_bound_is_exact(&b->bound)) {
        return TWIN_EXACT;
    }
    twin_bound both;
    twin_interval x;
    twin_interval y;
    if (!twin_ir_type_is_float(type)) {
        both = either_integer(type, a, b);
    } else if (twin_float_interval(type, a, &x) && twin_float_interval(type, b, &y)) {
        both = twin_float_bound(type, (twin_interval){fmin(x.low, y.low), fmax(x.high, y.high)},
                                a->bits);
    } else {
        both = TWIN_UNBOUNDED;
    }
    both.is_ticket = a->bound.is_ticket || b->bound.is_ticket;
    return both;
}

static twin_bound bits_to_float(twin_ir_type from, twin_ir_type to, const twin_bounded_value *value)
{
    if (value->bound.kind == TWIN_BOUND_FLOAT_BITS) {
        twin_bound bound = value->bound;
        bound.kind = (uint8_t)(isnan(bound.low) ? TWIN_BOUND_EXACT : TWIN_BOUND_RANGE);
        return bound;
    }
    uint64_t ends[2];
    twin_integer_ends(from, value, false, ends);
    double x = twin_float_of(to, ends[0]);
    double y = twin_float_of(to, ends[1]);
    if (!isfinite(x) || !isfinite(y) || !signbit(x) != !signbit(y)) {
        return TWIN_UNBOUNDED;
    }
    return twin_float_bound(to, (twin_interval){fmin(x, y), fmax(x, y)}, value->bits);
}

twin_bound twin_bound_cast(twin_ir_type from, twin_ir_type to, const twin_bounded_value *value)
{
    twin_bound bound = value->bound;
    bool from_float = twin_ir_type_is_float(from);
    if (from_float == twin_ir_type_is_float(to) || bound.kind == TWIN_BOUND_ANY) {
        return bound;
    }
    twin_interval interval = {NAN, NAN};
    if (!from_float && bound.kind != TWIN_BOUND_EXACT) {
        bound = bits_to_float(from, to, value);
    } else if (from_float && (!twin_float_interval(float_like(to), value, &interval) ||
                              bound.kind != TWIN_BOUND_EXACT)) {
        /* An exact NaN comes here too: which NaN it is, is the device's choice. */
        bound =
            (twin_bound){.kind = TWIN_BOUND_FLOAT_BITS, .low = interval.low, .high = interval.high};
        if (interval.low == interval.high && interval.low != 0) {
            bound = TWIN_EXACT;
        }
    }
    bound.is_ticket = value->bound.is_ticket;
    return bound;
}

static twin_bound selection(twin_ir_type type, const twin_bounded_value args[3])
{
    const twin_bounded_value *chosen = &args[args[0].bits ? 1 : 2];
    if (twin_bound_is_exact(&args[0].bound)) {
        return chosen->bound;
    }
    twin_bound both = twin_bound_either(type, chosen, &args[args[0].bits ? 2 : 1]);
    both.is_ticket |= args[0].bound.is_ticket && both.kind != TWIN_BOUND_EXACT;
    return both;
}

/* Whether it takes from remquo's quotient only the bits that every device agrees on. */
static bool keeps_low_bits(const twin_ir_inst *inst, const twin_bounded_value args[3])
{
    bool swaps = inst->op == TWIN_IR_AND && args[1].bound.is_stated;
    uint64_t other = args[!swaps].bits;
    if (!args[swaps].bound.is_stated || args[swaps].bound.kind != TWIN_BOUND_RANGE ||
        !twin_bound_is_exact(&args[!swaps].bound)) {
        return false;
    }
    return inst->op == TWIN_IR_AND
               ? other < TWIN_QUOTIENT_STEP
               : inst->op == TWIN_IR_SREM && other && TWIN_QUOTIENT_STEP % other == 0;
}

twin_bound twin_bound_operation(const twin_ir_inst *inst, const twin_bounded_value args[3],
                                uint64_t result, const twin_freedom *freedom)
{
    twin_ir_type type = inst->args[0]->type;
    twin_bound bound;
    switch (inst->op) {
    case TWIN_IR_SELECT:
        return selection(inst->type, args);
    case TWIN_IR_BITCAST: {
        twin_bounded_value value = twin_float_open_zero(type, args[0], freedom);
        return twin_bound_cast(type, inst->type, &value);
    }
    case TWIN_IR_EITHER:
        bound = twin_bound_either(type, &args[0], &args[1]);
        bound.is_stated =
            inst->text && bound.kind == TWIN_BOUND_RANGE && twin_bound_is_exact(&args[0].bound);
        return bound;
    case TWIN_IR_UNDEFINED_IF:
    case TWIN_IR_OUT_OF_BOUNDS_IF:
    case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        return twin_bound_is_exact(&args[1].bound) && !args[1].bits ? args[0].bound
                                                                    : TWIN_UNBOUNDED;
    default:
        if (twin_ir_type_is_float(type) || twin_ir_type_is_float(inst->type)) {
            bound = twin_bound_floats(inst, args, result, freedom);
        } else {
            bound =
                keeps_low_bits(inst, args) ? TWIN_EXACT : twin_bound_integers(inst, args, result);
            bound.is_stated = bound.is_fragment = false;
        }
    }
    bound.is_ticket =
        bound.kind != TWIN_BOUND_EXACT &&
        (args[0].bound.is_ticket || args[1].bound.is_ticket || args[2].bound.is_ticket);
    return bound;
}
