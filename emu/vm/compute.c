/* Computes pure operations with the support code of the emitters. */
#include "emu/vm/compute.h"

#include "emu/emit/support/half.h"
#include "emu/ir/evaluate.h"

#include <math.h>

double twin_float_of(twin_ir_type type, uint64_t bits)
{
    if (type == TWIN_IR_F64) {
        return tw_bits_as(f64, u64, bits);
    }
    return type == TWIN_IR_F32 ? twin_f32_of(bits) : tw_half_widen((f16)bits);
}

uint64_t twin_bits_of_float(twin_ir_type type, double value)
{
    if (type == TWIN_IR_F64) {
        return tw_bits_as(u64, f64, value);
    }
    return type == TWIN_IR_F32 ? twin_bits_of_f32((float)value) : tw_half_narrow(value);
}

static unsigned width_of(twin_ir_type type)
{
    return 8 * twin_ir_type_size(type);
}

bool twin_compute_saturates(const twin_ir_inst *inst, double value)
{
    bool is_signed = inst->op == TWIN_IR_FTOS;
    double beyond = ldexp(1, (int)width_of(inst->type) - is_signed);
    return !(value < beyond && trunc(value) >= (is_signed ? -beyond : 0));
}

static uint64_t to_integer(const twin_ir_inst *inst, double value)
{
    uint64_t mask = twin_ir_type_mask(inst->type);
    bool is_signed = inst->op == TWIN_IR_FTOS;
    if (!twin_compute_saturates(inst, value)) {
        return (is_signed ? (uint64_t)(int64_t)value : (uint64_t)value) & mask;
    }
    if (isnan(value)) {
        return 0;
    }
    uint64_t most = is_signed ? mask >> 1 : mask;
    return value > 0 ? most : ~most & mask;
}

/* Straight to the result's type, since going through double could round twice. */
static uint64_t to_float(const twin_ir_inst *inst, uint64_t bits)
{
    int64_t whole = twin_signed_of(bits, 64 - width_of(inst->args[0]->type));
    if (inst->type == TWIN_IR_F32) {
        return twin_bits_of_f32(inst->op == TWIN_IR_STOF ? (float)whole : (float)bits);
    }
    return twin_bits_of_float(inst->type, inst->op == TWIN_IR_STOF ? (double)whole : (double)bits);
}

/* A double has digits enough that rounding it again gives a float's correctly rounded result. */
static double arithmetic(const twin_ir_inst *inst, double a, double b, double c)
{
    switch (inst->op) {
    case TWIN_IR_FADD:
        return a + b;
    case TWIN_IR_FSUB:
        return a - b;
    case TWIN_IR_FMUL:
        return a * b;
    case TWIN_IR_FDIV:
        return a / b;
    case TWIN_IR_FMA:
    case TWIN_IR_FMULADD:
        return inst->type == TWIN_IR_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case TWIN_IR_SQRT:
        return sqrt(a);
    case TWIN_IR_FMIN:
        return b < a || isnan(a) ? b : a;
    case TWIN_IR_FMAX:
        return a < b || isnan(a) ? b : a;
    case TWIN_IR_FLOOR:
        return floor(a);
    case TWIN_IR_CEIL:
        return ceil(a);
    case TWIN_IR_FTRUNC:
        return trunc(a);
    case TWIN_IR_RINT:
        return rint(a);
    case TWIN_IR_MATH:
        return twin_maths_call(twin_maths_find(inst->text), inst->type, a, b);
    default:
        return a;
    }
}

static uint64_t on_floats(const twin_ir_inst *inst, const uint64_t args[3])
{
    twin_ir_type type = inst->args[0]->type;
    uint64_t sign = UINT64_C(1) << (width_of(type) - 1);
    double a = twin_float_of(type, args[0]);
    double b = twin_float_of(type, args[1]);
    switch (inst->op) {
    case TWIN_IR_FEQ:
        return a == b;
    case TWIN_IR_FNE:
        return a != b;
    case TWIN_IR_FLT:
        return a < b;
    case TWIN_IR_FLE:
        return a <= b;
    case TWIN_IR_FNEG:
        return args[0] ^ sign;
    case TWIN_IR_FABS:
        return args[0] & ~sign;
    case TWIN_IR_COPYSIGN:
        return (args[0] & ~sign) | (args[1] & sign);
    case TWIN_IR_FTOS:
    case TWIN_IR_FTOU:
        return to_integer(inst, a);
    default:
        return twin_bits_of_float(inst->type, arithmetic(inst, a, b, twin_float_of(type, args[2])));
    }
}

uint64_t twin_compute(const twin_ir_inst *inst, const uint64_t args[3])
{
    twin_ir_type type = inst->args[0]->type;
    unsigned width = width_of(type);
    uint64_t result;
    if (twin_ir_op_is(inst->op, TWIN_OP_ANNOTATION) || inst->op == TWIN_IR_BITCAST) {
        return args[0];
    }
    if (twin_ir_type_is_float(type)) {
        return on_floats(inst, args);
    }
    switch (inst->op) {
    case TWIN_IR_SMULHI:
        result = (uint64_t)((__int128)twin_signed_of(args[0], 64 - width) *
                                twin_signed_of(args[1], 64 - width) >>
                            width);
        return result & twin_ir_type_mask(type);
    case TWIN_IR_UMULHI:
        return (uint64_t)((unsigned __int128)args[0] * args[1] >> width);
    case TWIN_IR_CLZ:
        return args[0] ? (unsigned)__builtin_clzll(args[0]) - (64 - width) : width;
    case TWIN_IR_CTZ:
        return args[0] ? (unsigned)__builtin_ctzll(args[0]) : width;
    case TWIN_IR_POPCOUNT:
        return (uint64_t)__builtin_popcountll(args[0]);
    case TWIN_IR_STOF:
    case TWIN_IR_UTOF:
        return to_float(inst, args[0]);
    case TWIN_IR_PTRADD:
        return args[0] + (uint64_t)twin_signed_of(args[1], 64 - width_of(inst->args[1]->type));
    case TWIN_IR_PTRDIFF:
        return args[0] - args[1];
    default:
        return twin_ir_evaluate(inst, args, &result) ? result : args[0];
    }
}

twin_ir_inst twin_atomic_operation(const twin_ir_inst *inst, twin_ir_inst *args[2])
{
    static const twin_ir_op pure[TWIN_IR_OP_COUNT] = {
        [TWIN_IR_ATOMIC_ADD] = TWIN_IR_ADD,   [TWIN_IR_ATOMIC_AND] = TWIN_IR_AND,
        [TWIN_IR_ATOMIC_OR] = TWIN_IR_OR,     [TWIN_IR_ATOMIC_XOR] = TWIN_IR_XOR,
        [TWIN_IR_ATOMIC_SMIN] = TWIN_IR_SMIN, [TWIN_IR_ATOMIC_UMIN] = TWIN_IR_UMIN,
        [TWIN_IR_ATOMIC_SMAX] = TWIN_IR_SMAX, [TWIN_IR_ATOMIC_UMAX] = TWIN_IR_UMAX,
        [TWIN_IR_ATOMIC_FADD] = TWIN_IR_FADD, [TWIN_IR_ATOMIC_FMIN] = TWIN_IR_FMIN,
        [TWIN_IR_ATOMIC_FMAX] = TWIN_IR_FMAX,
    };
    args[0] = (twin_ir_inst *)inst;
    args[1] = inst->args[1];
    return (twin_ir_inst){.op = pure[inst->op],
                          .type = inst->type,
                          .flags = TWIN_IR_BUILTIN,
                          .args = args,
                          .arg_count = 2};
}

uint64_t twin_atomic_result(const twin_ir_inst *inst, uint64_t old, uint64_t b, uint64_t c)
{
    twin_ir_inst *args[2];
    switch (inst->op) {
    case TWIN_IR_ATOMIC_LOAD:
        return old;
    case TWIN_IR_ATOMIC_CMPXCHG:
        return old == b ? c : old;
    case TWIN_IR_ATOMIC_ADD:
        return (old + b) & twin_ir_type_mask(inst->type);
    case TWIN_IR_ATOMIC_STORE:
    case TWIN_IR_ATOMIC_XCHG:
    case TWIN_IR_STORE:
        return b;
    default: {
        twin_ir_inst pure = twin_atomic_operation(inst, args);
        return twin_compute(&pure, (uint64_t[3]){old, b, 0});
    }
    }
}
