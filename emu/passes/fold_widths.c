/* Computes in 32 bits what needs no more, since a vector holds half as many of 64. Also takes
 * conditions back out of the integers that C makes of them. */
#include "emu/passes/fold.h"

enum {
    DEEPEST_PROOF = 4
};

static twin_ir_inst *convert(twin_folder *f, twin_ir_op op, twin_ir_type type, twin_ir_inst *value)
{
    return value->type == type ? value : twin_fold_make(f, op, type, value, NULL, NULL);
}

static bool extends(const twin_ir_inst *value)
{
    return value->op == TWIN_IR_ZEXT || value->op == TWIN_IR_SEXT;
}

/* Whether an I32 is known to be below 2^31. */
static bool is_small(const twin_ir_inst *value, int depth)
{
    if (value->type != TWIN_IR_I32 || depth == DEEPEST_PROOF) {
        return false;
    }
    switch (value->op) {
    case TWIN_IR_CONST:
        return value->bits <= INT32_MAX;
    case TWIN_IR_ZEXT:
    case TWIN_IR_GLOBAL_ID:
    case TWIN_IR_GLOBAL_SIZE:
    case TWIN_IR_GLOBAL_OFFSET:
        return true;
    case TWIN_IR_AND:
    case TWIN_IR_UMIN:
    case TWIN_IR_SMAX:
        return is_small(value->args[0], depth + 1) || is_small(value->args[1], depth + 1);
    case TWIN_IR_UDIV:
    case TWIN_IR_UREM:
    case TWIN_IR_LSHR:
        return is_small(value->args[0], depth + 1);
    default:
        return twin_ir_op_is(value->op, TWIN_OP_GROUPING);
    }
}

/* Whether an I64 has been shifted or masked to below 2^31. */
static bool has_few_bits(const twin_ir_inst *value)
{
    if ((value->op != TWIN_IR_LSHR && value->op != TWIN_IR_AND) ||
        value->args[1]->op != TWIN_IR_CONST) {
        return false;
    }
    uint64_t bits = value->args[1]->bits;
    return value->op == TWIN_IR_AND ? bits <= INT32_MAX : bits % 64 > 32;
}

/* The I32 of which an I64 is the ZEXT or the SEXT, whichever `op` is; or NULL. */
static twin_ir_inst *unextended(twin_folder *f, twin_ir_inst *value, twin_ir_op op)
{
    if (value->op == TWIN_IR_CONST) {
        bool fits = value->bits + (op == TWIN_IR_SEXT ? UINT64_C(1) << 31 : 0) <= UINT32_MAX;
        return fits ? twin_fold_const(f, TWIN_IR_I32, value->bits) : NULL;
    }
    if (!extends(value)) {
        return has_few_bits(value) ? convert(f, TWIN_IR_TRUNC, TWIN_IR_I32, value) : NULL;
    }
    twin_ir_inst *narrow = convert(f, value->op, TWIN_IR_I32, value->args[0]);
    return value->op == op || is_small(narrow, 0) ? narrow : NULL;
}

/* The upper half of the product of two I32, if that is what an I64 shift gives. */
static twin_ir_inst *upper_product(twin_folder *f, const twin_ir_inst *shifted)
{
    const twin_ir_inst *product = shifted->args[0];
    if (product->op != TWIN_IR_MUL || shifted->args[1]->op != TWIN_IR_CONST ||
        shifted->args[1]->bits != 32) {
        return NULL;
    }
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        twin_ir_op op = is_signed ? TWIN_IR_SEXT : TWIN_IR_ZEXT;
        twin_ir_inst *x = unextended(f, product->args[0], op);
        twin_ir_inst *y = x ? unextended(f, product->args[1], op) : NULL;
        if (y) {
            return twin_fold_make(f, is_signed ? TWIN_IR_SMULHI : TWIN_IR_UMULHI, TWIN_IR_I32, x, y,
                                  NULL);
        }
    }
    return NULL;
}

static twin_ir_inst *truncation(twin_folder *f, twin_ir_type type, twin_ir_inst *value)
{
    if (extends(value) || value->op == TWIN_IR_TRUNC) {
        twin_ir_inst *inner = value->args[0];
        bool wider = twin_ir_type_size(inner->type) > twin_ir_type_size(type);
        return convert(f, wider ? TWIN_IR_TRUNC : value->op, type, inner);
    }
    if (type != TWIN_IR_I32) {
        return NULL;
    }
    if (value->op == TWIN_IR_SHL &&
        (value->args[1]->op != TWIN_IR_CONST || value->args[1]->bits > 31)) {
        return NULL;
    }
    twin_ir_inst *args[3] = {0};
    switch (value->op) {
    case TWIN_IR_LSHR:
    case TWIN_IR_ASHR:
        return upper_product(f, value);
    case TWIN_IR_ADD:
    case TWIN_IR_SUB:
    case TWIN_IR_MUL:
    case TWIN_IR_NEG:
    case TWIN_IR_AND:
    case TWIN_IR_OR:
    case TWIN_IR_SHL:
    case TWIN_IR_SELECT:
        for (uint32_t i = 0; i < value->arg_count; i++) {
            twin_ir_inst *arg = value->args[i];
            args[i] = arg->type == TWIN_IR_BOOL ? arg : convert(f, TWIN_IR_TRUNC, type, arg);
        }
        return twin_fold_make(f, value->op, type, args[0], args[1], args[2]);
    default:
        return NULL;
    }
}

/* `extended(test) != 0`, and the like. */
static twin_ir_inst *condition(twin_folder *f, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    if (!extends(a) || a->args[0]->type != TWIN_IR_BOOL || b->op != TWIN_IR_CONST || b->bits) {
        return NULL;
    }
    if (op == TWIN_IR_NE || (op == TWIN_IR_SLT && a->op == TWIN_IR_SEXT)) {
        return a->args[0];
    }
    return op == TWIN_IR_EQ ? twin_fold_make(f, TWIN_IR_NOT, TWIN_IR_BOOL, a->args[0], NULL, NULL)
                            : NULL;
}

static twin_ir_inst *comparison(twin_folder *f, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    twin_ir_inst *test = condition(f, op, a, b);
    if (test || a->type != TWIN_IR_I64) {
        return test;
    }
    /* SEXT preserves signed and unsigned order. After ZEXT, both are the operands' unsigned order.
     */
    twin_ir_inst *x = unextended(f, a, TWIN_IR_SEXT);
    twin_ir_inst *y = unextended(f, b, TWIN_IR_SEXT);
    if (x && y) {
        return twin_fold_make(f, op, TWIN_IR_BOOL, x, y, NULL);
    }
    x = unextended(f, a, TWIN_IR_ZEXT);
    y = unextended(f, b, TWIN_IR_ZEXT);
    if (op == TWIN_IR_ULT || op == TWIN_IR_ULE) {
        /* To compare an id with a 64-bit argument, the argument is clamped to 32 bits once for all
         * lanes. */
        twin_ir_inst *cap = twin_fold_const(f, TWIN_IR_I64, UINT32_MAX);
        if (x && is_small(x, 0) && b->op == TWIN_IR_PARAM) {
            y = convert(f, TWIN_IR_TRUNC, TWIN_IR_I32,
                        twin_fold_make(f, TWIN_IR_UMIN, TWIN_IR_I64, b, cap, NULL));
        } else if (y && is_small(y, 0) && a->op == TWIN_IR_PARAM) {
            x = convert(f, TWIN_IR_TRUNC, TWIN_IR_I32,
                        twin_fold_make(f, TWIN_IR_UMIN, TWIN_IR_I64, a, cap, NULL));
        }
    }
    op = op == TWIN_IR_SLT ? TWIN_IR_ULT : op == TWIN_IR_SLE ? TWIN_IR_ULE : op;
    return x && y ? twin_fold_make(f, op, TWIN_IR_BOOL, x, y, NULL) : NULL;
}

/* Operations whose result is no larger than their first operand. */
static twin_ir_inst *shrinking(twin_folder *f, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    if (a->type != TWIN_IR_I64 ||
        (op == TWIN_IR_LSHR && (b->op != TWIN_IR_CONST || b->bits > 31))) {
        return NULL;
    }
    twin_ir_inst *x = unextended(f, a, TWIN_IR_ZEXT);
    twin_ir_inst *y = x ? unextended(f, b, TWIN_IR_ZEXT) : NULL;
    if (x && !y && is_small(x, 0)) {
        /* A negative int is greater than x at either width. */
        y = unextended(f, b, TWIN_IR_SEXT);
    }
    return y ? convert(f, TWIN_IR_ZEXT, TWIN_IR_I64, twin_fold_make(f, op, TWIN_IR_I32, x, y, NULL))
             : NULL;
}

static twin_ir_inst *logic(twin_folder *f, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    if (extends(a) && a->op == b->op && a->args[0]->type == b->args[0]->type) {
        return convert(f, a->op, a->type,
                       twin_fold_make(f, op, a->args[0]->type, a->args[0], b->args[0], NULL));
    }
    return op == TWIN_IR_AND ? shrinking(f, op, a, b) : NULL;
}

static twin_ir_inst *to_float(twin_folder *f, const twin_ir_inst *inst, twin_ir_inst *a)
{
    if (a->type == TWIN_IR_I64) {
        twin_ir_inst *x = unextended(f, a, TWIN_IR_ZEXT);
        twin_ir_inst *y =
            inst->op == TWIN_IR_STOF || has_few_bits(a) ? unextended(f, a, TWIN_IR_SEXT) : NULL;
        return x || y ? convert(f, y ? TWIN_IR_STOF : TWIN_IR_UTOF, inst->type, y ? y : x) : NULL;
    }
    return inst->op == TWIN_IR_UTOF && is_small(a, 0) ? convert(f, TWIN_IR_STOF, inst->type, a)
                                                      : NULL;
}

twin_ir_inst *twin_fold_widths(twin_folder *f, const twin_ir_inst *inst)
{
    twin_ir_inst *a = inst->args[0];
    twin_ir_inst *b = inst->args[1];
    switch (inst->op) {
    case TWIN_IR_TRUNC:
        return truncation(f, inst->type, a);
    case TWIN_IR_ZEXT:
    case TWIN_IR_SEXT:
        return a->op == inst->op || a->op == TWIN_IR_ZEXT
                   ? convert(f, a->op, inst->type, a->args[0])
                   : NULL;
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
    case TWIN_IR_SLT:
    case TWIN_IR_SLE:
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
        return comparison(f, inst->op, a, b);
    case TWIN_IR_UDIV:
    case TWIN_IR_UREM:
    case TWIN_IR_UMIN:
    case TWIN_IR_LSHR:
        return shrinking(f, inst->op, a, b);
    case TWIN_IR_AND:
    case TWIN_IR_OR:
    case TWIN_IR_XOR:
        return logic(f, inst->op, a, b);
    case TWIN_IR_STOF:
    case TWIN_IR_UTOF:
        return to_float(f, inst, a);
    default:
        return NULL;
    }
}
