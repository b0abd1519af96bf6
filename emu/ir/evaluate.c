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

/* Clears `*known` for an operation that is left to the C compiler. */
static uint64_t compute(twin_ir_op op, twin_ir_type type, uint64_t a, uint64_t b, bool *known)
{
    const uint64_t last_bit = 8 * twin_ir_type_size(type) - 1;
    switch (op) {
    case TWIN_IR_ADD:
        return a + b;
    case TWIN_IR_SUB:
        return a - b;
    case TWIN_IR_MUL:
        return a * b;
    case TWIN_IR_NEG:
        return -a;
    case TWIN_IR_SDIV:
    case TWIN_IR_UDIV:
    case TWIN_IR_SREM:
    case TWIN_IR_UREM:
        return divide(op, type, a, b);
    case TWIN_IR_AND:
        return a & b;
    case TWIN_IR_OR:
        return a | b;
    case TWIN_IR_XOR:
        return a ^ b;
    case TWIN_IR_NOT:
        return ~a;
    case TWIN_IR_SHL:
        return a << (b & last_bit);
    case TWIN_IR_LSHR:
        return a >> (b & last_bit);
    case TWIN_IR_ASHR:
        return (uint64_t)(signed_value(type, a) >> (b & last_bit));
    case TWIN_IR_ROTL:
        return a << (b & last_bit) | a >> (-b & last_bit);
    case TWIN_IR_TRUNC:
    case TWIN_IR_ZEXT:
    case TWIN_IR_BITCAST:
        return a;
    case TWIN_IR_SEXT:
        return (uint64_t)signed_value(type, a);
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
        return (a == b) == (op == TWIN_IR_EQ);
    case TWIN_IR_SLT:
    case TWIN_IR_SLE:
        return signed_value(type, a) < signed_value(type, b) || (op == TWIN_IR_SLE && a == b);
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
        return a < b || (op == TWIN_IR_ULE && a == b);
    case TWIN_IR_SMIN:
    case TWIN_IR_SMAX:
        return (signed_value(type, a) < signed_value(type, b)) == (op == TWIN_IR_SMIN) ? a : b;
    case TWIN_IR_UMIN:
    case TWIN_IR_UMAX:
        return (a < b) == (op == TWIN_IR_UMIN) ? a : b;
    default:
        *known = false;
        return 0;
    }
}

bool twin_ir_evaluate(const twin_ir_inst *inst, const uint64_t args[3], uint64_t *out)
{
    bool known = inst->arg_count > 0;
    if (inst->op == TWIN_IR_SELECT) {
        *out = args[0] ? args[1] : args[2];
    } else if (known) {
        *out = compute(inst->op, inst->args[0]->type, args[0], args[1], &known) &
               twin_ir_type_mask(inst->type);
    }
    return known;
}
