/* Evaluates integer operations, as ops.def defines them. */
#include "emu/ir/evaluate.h"

static int64_t signed_value(twin_ir_type type, uint64_t bits)
{
    return twin_ir_const_signed(&(twin_ir_inst){.type = type, .bits = bits});
}

static uint64_t divide(twin_ir_op op, twin_ir_type type, uint64_t a, uint64_t b)
{
    int64_t x = signed_value(type, a);
    int64_t y = signed_value(type, b);
    if (op == TWIN_IR_UDIV || op == TWIN_IR_UREM) {
        b = b ? b : 1;
        return op == TWIN_IR_UDIV ? a / b : a % b;
    }
    if (y == 0 || (y == -1 && x == INT64_MIN)) {
        y = 1;
    }
    return (uint64_t)(op == TWIN_IR_SDIV ? x / y : x % y);
}

static bool compare(twin_ir_op op, twin_ir_type type, uint64_t a, uint64_t b, uint64_t *out)
{
    bool below = a < b;
    bool less = signed_value(type, a) < signed_value(type, b);
    switch (op) {
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
        *out = (a == b) == (op == TWIN_IR_EQ);
        return true;
    case TWIN_IR_SLT:
    case TWIN_IR_SLE:
        *out = less || (op == TWIN_IR_SLE && a == b);
        return true;
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
        *out = below || (op == TWIN_IR_ULE && a == b);
        return true;
    case TWIN_IR_SMIN:
    case TWIN_IR_SMAX:
        *out = less == (op == TWIN_IR_SMIN) ? a : b;
        return true;
    case TWIN_IR_UMIN:
    case TWIN_IR_UMAX:
        *out = below == (op == TWIN_IR_UMIN) ? a : b;
        return true;
    default:
        return false;
    }
}

static bool compute(twin_ir_op op, twin_ir_type type, uint64_t a, uint64_t b, uint64_t *out)
{
    uint64_t last_bit = 8 * twin_ir_type_size(type) - 1;
    switch (op) {
    case TWIN_IR_ADD:
        *out = a + b;
        return true;
    case TWIN_IR_SUB:
        *out = a - b;
        return true;
    case TWIN_IR_MUL:
        *out = a * b;
        return true;
    case TWIN_IR_NEG:
        *out = -a;
        return true;
    case TWIN_IR_SDIV:
    case TWIN_IR_UDIV:
    case TWIN_IR_SREM:
    case TWIN_IR_UREM:
        *out = divide(op, type, a, b);
        return true;
    case TWIN_IR_AND:
        *out = a & b;
        return true;
    case TWIN_IR_OR:
        *out = a | b;
        return true;
    case TWIN_IR_XOR:
        *out = a ^ b;
        return true;
    case TWIN_IR_NOT:
        *out = ~a;
        return true;
    case TWIN_IR_SHL:
        *out = a << (b & last_bit);
        return true;
    case TWIN_IR_LSHR:
        *out = a >> (b & last_bit);
        return true;
    case TWIN_IR_ASHR:
        *out = (uint64_t)(signed_value(type, a) >> (b & last_bit));
        return true;
    case TWIN_IR_ROTL:
        *out = a << (b & last_bit) | a >> (-b & last_bit);
        return true;
    case TWIN_IR_TRUNC:
    case TWIN_IR_ZEXT:
    case TWIN_IR_BITCAST:
        *out = a;
        return true;
    case TWIN_IR_SEXT:
        *out = (uint64_t)signed_value(type, a);
        return true;
    default:
        return compare(op, type, a, b, out);
    }
}

bool twin_ir_evaluate(const twin_ir_inst *inst, const uint64_t args[3], uint64_t *out)
{
    if (inst->op == TWIN_IR_SELECT) {
        *out = args[0] ? args[1] : args[2];
        return true;
    }
    if (inst->arg_count == 0 || !compute(inst->op, inst->args[0]->type, args[0], args[1], out)) {
        return false;
    }
    *out &= twin_ir_type_mask(inst->type);
    return true;
}
