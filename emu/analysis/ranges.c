/* Finds upper bounds from constants and from the size of the group, a few operations deep. */
#include "emu/analysis/ranges.h"

enum {
    DEEPEST_PROOF = 5
};

#define NO_LIMIT UINT64_C(0xffffffff)

static uint64_t maximum(const twin_ir_inst *value, int depth)
{
    if (value->op == TWIN_IR_CONST) {
        return value->bits;
    }
    if (value->op == TWIN_IR_LOCAL_ID || value->op == TWIN_IR_LOCAL_LINEAR_ID) {
        return value->bits ? value->bits - 1 : NO_LIMIT;
    }
    bool by_constant = value->arg_count == 2 && value->args[1]->op == TWIN_IR_CONST;
    uint64_t constant = by_constant ? value->args[1]->bits : 0;
    if (depth++ == DEEPEST_PROOF) {
        return NO_LIMIT;
    }
    switch (value->op) {
    case TWIN_IR_ADD:
        return twin_min(maximum(value->args[0], depth) + maximum(value->args[1], depth), NO_LIMIT);
    case TWIN_IR_MUL:
        return by_constant ? twin_min(maximum(value->args[0], depth) * constant, NO_LIMIT)
                           : NO_LIMIT;
    case TWIN_IR_AND:
        return by_constant ? constant : NO_LIMIT;
    case TWIN_IR_UREM:
        return constant ? constant - 1 : NO_LIMIT;
    case TWIN_IR_UDIV:
        return constant ? maximum(value->args[0], depth) / constant : NO_LIMIT;
    case TWIN_IR_LSHR:
        return by_constant ? maximum(value->args[0], depth) >> (constant & 31) : NO_LIMIT;
    default:
        return NO_LIMIT;
    }
}

uint64_t twin_value_maximum(const twin_ir_inst *value)
{
    return maximum(value, 0);
}
