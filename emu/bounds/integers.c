/* Bounds of operations on integers, booleans and pointers. */
#include "emu/bounds/bound.h"

#include <math.h>

typedef unsigned __int128 wide;

enum {
    FEW_COMBINATIONS = 16
};

static uint64_t sign_of(twin_ir_type type)
{
    return (twin_ir_type_mask(type) >> 1) + 1;
}

twin_bound twin_integer_bound(twin_ir_type type, uint64_t first, uint64_t span)
{
    uint64_t mask = twin_ir_type_mask(type);
    if (span == 0 || span >= mask) {
        return span ? TWIN_UNBOUNDED : TWIN_EXACT;
    }
    return (twin_bound){.kind = TWIN_BOUND_RANGE, .first = first & mask, .span = span};
}

/* The bits that a device may change in a float's zero or NaN, and 0 for any other value. Arithmetic
 * gives a NaN no payload; one that has a payload is taken for an integer that is kept as a float.
 */
static uint64_t open_float_bits(twin_ir_type type, const twin_bounded_value *value)
{
    const twin_bound *bound = &value->bound;
    if (bound->kind != TWIN_BOUND_FLOAT_BITS) {
        return 0;
    }
    uint64_t payload = sign_of(type) - 1;
    payload >>= type == TWIN_IR_I16 ? 6 : type == TWIN_IR_I32 ? 9 : 12;
    if (isnan(bound->low)) {
        return value->bits & payload ? 0 : sign_of(type) | payload;
    }
    return bound->low == 0 && bound->high == 0 ? sign_of(type) : 0;
}

twin_bound twin_integer_range(twin_ir_type type, const twin_bounded_value *value)
{
    const twin_bound *bound = &value->bound;
    twin_bound range = {.kind = TWIN_BOUND_RANGE, .span = twin_ir_type_mask(type)};
    if (bound->kind == TWIN_BOUND_ANY || open_float_bits(type, value)) {
        return range;
    }
    if (bound->kind == TWIN_BOUND_RANGE) {
        return *bound;
    }
    if (bound->kind == TWIN_BOUND_EXACT || isnan(bound->low)) {
        range.first = value->bits;
        range.span = 0;
    } else if (bound->low > 0 || bound->high < 0) {
        /* Floats of one sign are in the order of their bits. */
        twin_ir_type format = type == TWIN_IR_I16   ? TWIN_IR_F16
                              : type == TWIN_IR_I32 ? TWIN_IR_F32
                                                    : TWIN_IR_F64;
        uint64_t low = twin_bits_of_float(format, bound->low);
        uint64_t high = twin_bits_of_float(format, bound->high);
        range.first = low < high ? low : high;
        range.span = low < high ? high - low : low - high;
    }
    return range;
}

void twin_integer_ends(twin_ir_type type, const twin_bounded_value *value, bool is_signed,
                       uint64_t ends[2])
{
    uint64_t mask = twin_ir_type_mask(type);
    uint64_t least = is_signed ? sign_of(type) : 0;
    twin_bound range = twin_integer_range(type, value);
    bool wraps = range.span > mask - (range.first ^ least);
    ends[0] = wraps ? least : range.first;
    ends[1] = (wraps ? least + mask : range.first + range.span) & mask;
}

static twin_bound from_wide(twin_ir_type type, uint64_t first, wide span)
{
    return span > UINT64_MAX ? TWIN_UNBOUNDED : twin_integer_bound(type, first, (uint64_t)span);
}

static uint64_t compute(const twin_ir_inst *inst, uint64_t a, uint64_t b)
{
    return twin_compute(inst, (uint64_t[3]){a, b, 0});
}

static twin_bound by_trying_all(const twin_ir_inst *inst, twin_bound x, twin_bound y,
                                uint64_t result)
{
    uint64_t x_mask = twin_ir_type_mask(inst->args[0]->type);
    uint64_t y_mask = twin_ir_type_mask(inst->args[inst->arg_count - 1]->type);
    twin_bounded_value all = {result, TWIN_EXACT};
    for (uint64_t i = 0; i <= x.span; i++) {
        for (uint64_t k = 0; k <= y.span; k++) {
            twin_bounded_value one = {compute(inst, (x.first + i) & x_mask, (y.first + k) & y_mask),
                                      TWIN_EXACT};
            all.bound = twin_bound_either(inst->type, &all, &one);
        }
    }
    return all.bound;
}

/* For an operation that is monotone in each operand. */
static twin_bound by_corners(const twin_ir_inst *inst, const twin_bounded_value args[3],
                             bool is_signed)
{
    uint64_t x[2];
    uint64_t y[2] = {0, 0};
    uint64_t flip = is_signed && inst->type != TWIN_IR_BOOL ? sign_of(inst->type) : 0;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    twin_integer_ends(inst->args[0]->type, &args[0], is_signed, x);
    if (inst->arg_count > 1) {
        twin_integer_ends(inst->args[1]->type, &args[1], is_signed, y);
    }
    for (int corner = 0; corner < 4; corner++) {
        uint64_t key = compute(inst, x[corner & 1], y[corner >> 1]) ^ flip;
        least = key < least ? key : least;
        most = key > most ? key : most;
    }
    return twin_integer_bound(inst->type, least ^ flip, most - least);
}

static twin_bound product(twin_ir_type type, const twin_bounded_value *a,
                          const twin_bounded_value *b)
{
    unsigned shift = 64 - 8 * twin_ir_type_size(type);
    uint64_t x[2];
    uint64_t y[2];
    twin_integer_ends(type, a, true, x);
    twin_integer_ends(type, b, true, y);
    __int128 least = 0;
    __int128 most = 0;
    for (int corner = 0; corner < 4; corner++) {
        __int128 value =
            (__int128)twin_signed_of(x[corner & 1], shift) * twin_signed_of(y[corner >> 1], shift);
        least = !corner || value < least ? value : least;
        most = !corner || value > most ? value : most;
    }
    return from_wide(type, (uint64_t)least, (wide)most - (wide)least);
}

/* The bits that are not the same in all of its values. */
static uint64_t open_bits(twin_ir_type type, const twin_bounded_value *value)
{
    if (open_float_bits(type, value)) {
        return open_float_bits(type, value);
    }
    uint64_t ends[2];
    twin_integer_ends(type, value, false, ends);
    return ends[0] == ends[1] ? 0 : UINT64_MAX >> __builtin_clzll(ends[0] ^ ends[1]);
}

static twin_bound bitwise(const twin_ir_inst *inst, const twin_bounded_value args[3],
                          uint64_t result)
{
    uint64_t x = open_bits(inst->type, &args[0]);
    uint64_t y = open_bits(inst->type, &args[1]);
    uint64_t open = x | y;
    if (inst->op == TWIN_IR_AND) {
        open &= (args[0].bits | x) & (args[1].bits | y);
    } else if (inst->op == TWIN_IR_OR) {
        open &= (~args[0].bits | x) & (~args[1].bits | y);
    }
    return twin_integer_bound(inst->type, result & ~open, open);
}

static twin_bound division(const twin_ir_inst *inst, const twin_bounded_value args[3])
{
    twin_ir_type type = inst->type;
    bool is_signed = inst->op == TWIN_IR_SDIV || inst->op == TWIN_IR_SREM;
    uint64_t negative = is_signed ? sign_of(type) : 0;
    uint64_t x[2];
    uint64_t y[2];
    twin_integer_ends(type, &args[0], is_signed, x);
    twin_integer_ends(type, &args[1], is_signed, y);
    if (y[0] == 0 || (y[0] & negative)) {
        return TWIN_UNBOUNDED;
    }
    if (inst->op == TWIN_IR_SDIV || inst->op == TWIN_IR_UDIV) {
        return by_corners(inst, args, is_signed);
    }
    if (x[0] & negative) {
        return from_wide(type, 1 - y[1], 2 * (wide)(y[1] - 1));
    }
    return y[0] == y[1] && x[0] / y[0] == x[1] / y[0] ? by_corners(inst, args, is_signed)
                                                      : twin_integer_bound(type, 0, y[1] - 1);
}

static twin_bound equality(twin_ir_type type, twin_bound x, twin_bound y)
{
    uint64_t mask = twin_ir_type_mask(type);
    bool apart = ((y.first - x.first) & mask) > x.span && ((x.first - y.first) & mask) > y.span;
    return apart ? TWIN_EXACT : TWIN_UNBOUNDED;
}

twin_bound twin_bound_integers(const twin_ir_inst *inst, const twin_bounded_value args[3],
                               uint64_t result)
{
    twin_ir_type type = inst->args[0]->type;
    twin_bound x = twin_integer_range(type, &args[0]);
    twin_bound y = {.kind = TWIN_BOUND_RANGE};
    if (inst->arg_count > 1) {
        y = twin_integer_range(inst->args[1]->type, &args[1]);
    }
    switch (inst->op) {
    case TWIN_IR_ADD:
    case TWIN_IR_PTRADD:
        return from_wide(inst->type, x.first + y.first, (wide)x.span + y.span);
    case TWIN_IR_SUB:
    case TWIN_IR_PTRDIFF:
        return from_wide(inst->type, x.first - y.first - y.span, (wide)x.span + y.span);
    case TWIN_IR_NEG:
    case TWIN_IR_NOT:
        return twin_integer_bound(type, -x.first - x.span - (inst->op == TWIN_IR_NOT), x.span);
    case TWIN_IR_TRUNC:
        return twin_integer_bound(inst->type, x.first, x.span);
    case TWIN_IR_MUL:
        return product(type, &args[0], &args[1]);
    default:
        break;
    }
    if (x.span < FEW_COMBINATIONS && y.span < FEW_COMBINATIONS &&
        (x.span + 1) * (y.span + 1) <= FEW_COMBINATIONS) {
        return by_trying_all(inst, x, y, result);
    }
    switch (inst->op) {
    case TWIN_IR_SHL:
        return y.span ? TWIN_UNBOUNDED
                      : product(type, &args[0],
                                &(twin_bounded_value){compute(inst, 1, y.first), TWIN_EXACT});
    case TWIN_IR_LSHR:
    case TWIN_IR_ASHR:
        return y.span ? TWIN_UNBOUNDED : by_corners(inst, args, inst->op == TWIN_IR_ASHR);
    case TWIN_IR_AND:
    case TWIN_IR_OR:
    case TWIN_IR_XOR:
        return bitwise(inst, args, result);
    case TWIN_IR_SDIV:
    case TWIN_IR_UDIV:
    case TWIN_IR_SREM:
    case TWIN_IR_UREM:
        return division(inst, args);
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
        return equality(type, x, y);
    case TWIN_IR_SEXT:
    case TWIN_IR_SMIN:
    case TWIN_IR_SMAX:
    case TWIN_IR_SLT:
    case TWIN_IR_SLE:
        return by_corners(inst, args, true);
    case TWIN_IR_ZEXT:
    case TWIN_IR_UMIN:
    case TWIN_IR_UMAX:
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
        return by_corners(inst, args, false);
    default:
        return TWIN_UNBOUNDED;
    }
}
