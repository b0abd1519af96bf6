/* Identities of integers, booleans and pointers. A constant term moves to the outside of a sum,
 * where neighbouring accesses can share the rest. Floating point is never touched. */
#include "emu/passes/fold.h"

static bool is_const(const twin_ir_inst *value)
{
    return value->op == TWIN_IR_CONST;
}

static bool equals(const twin_ir_inst *value, uint64_t bits)
{
    return is_const(value) && value->bits == (bits & twin_ir_type_mask(value->type));
}

static bool has_const(const twin_ir_inst *value, twin_ir_op op)
{
    return value->op == op && is_const(value->args[1]);
}

static twin_ir_inst *make(twin_folder *f, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    return twin_fold_make(f, op, a->type, a, b, NULL);
}

static twin_ir_inst *sum(twin_folder *f, twin_ir_inst *a, twin_ir_inst *b)
{
    if (equals(b, 0)) {
        return a;
    }
    if (has_const(a, TWIN_IR_ADD) && is_const(b)) {
        return make(f, TWIN_IR_ADD, a->args[0], make(f, TWIN_IR_ADD, a->args[1], b));
    }
    if (has_const(a, TWIN_IR_ADD)) {
        return make(f, TWIN_IR_ADD, make(f, TWIN_IR_ADD, a->args[0], b), a->args[1]);
    }
    if (has_const(b, TWIN_IR_ADD)) {
        return make(f, TWIN_IR_ADD, make(f, TWIN_IR_ADD, a, b->args[0]), b->args[1]);
    }
    return NULL;
}

static twin_ir_inst *difference(twin_folder *f, twin_ir_inst *a, twin_ir_inst *b)
{
    if (is_const(b)) {
        return make(f, TWIN_IR_ADD, a, make(f, TWIN_IR_NEG, b, NULL));
    }
    if (has_const(a, TWIN_IR_ADD)) {
        return make(f, TWIN_IR_ADD, make(f, TWIN_IR_SUB, a->args[0], b), a->args[1]);
    }
    if (has_const(b, TWIN_IR_ADD)) {
        return make(f, TWIN_IR_SUB, make(f, TWIN_IR_SUB, a, b->args[0]), b->args[1]);
    }
    return NULL;
}

static twin_ir_inst *product(twin_folder *f, twin_ir_inst *a, twin_ir_inst *b)
{
    if (equals(b, 0) || equals(b, 1)) {
        return b->bits ? a : b;
    }
    if (is_const(b) && has_const(a, TWIN_IR_MUL)) {
        return make(f, TWIN_IR_MUL, a->args[0], make(f, TWIN_IR_MUL, a->args[1], b));
    }
    if (is_const(b) && has_const(a, TWIN_IR_SHL)) {
        return make(f, TWIN_IR_MUL, a->args[0], make(f, TWIN_IR_SHL, b, a->args[1]));
    }
    if (is_const(b) && has_const(a, TWIN_IR_ADD)) {
        twin_ir_inst *term = make(f, TWIN_IR_MUL, a->args[1], b);
        return make(f, TWIN_IR_ADD, make(f, TWIN_IR_MUL, a->args[0], b), term);
    }
    return NULL;
}

static twin_ir_inst *quotient(twin_folder *f, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    if (!is_const(b) || b->bits == 0 || (b->bits & (b->bits - 1)) != 0) {
        return NULL;
    }
    if ((op == TWIN_IR_SDIV || op == TWIN_IR_SREM) && b->bits != 1) {
        return NULL;
    }
    if (op == TWIN_IR_UREM || op == TWIN_IR_SREM) {
        return make(f, TWIN_IR_AND, a, twin_fold_const(f, a->type, b->bits - 1));
    }
    return make(f, TWIN_IR_LSHR, a,
                twin_fold_const(f, a->type, (uint64_t)__builtin_ctzll(b->bits)));
}

static twin_ir_inst *bitwise(twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    uint64_t neutral = op == TWIN_IR_AND ? UINT64_MAX : 0;
    if (equals(b, neutral) || (a == b && op != TWIN_IR_XOR)) {
        return a;
    }
    return op != TWIN_IR_XOR && equals(b, ~neutral) ? b : NULL;
}

static twin_ir_inst *extremum(twin_folder *f, twin_ir_inst *test, twin_ir_inst *a, twin_ir_inst *b)
{
    bool is_signed = test->op == TWIN_IR_SLT || test->op == TWIN_IR_SLE;
    if (a->type == TWIN_IR_PTR ||
        !(is_signed || test->op == TWIN_IR_ULT || test->op == TWIN_IR_ULE)) {
        return NULL;
    }
    if (test->args[0] == a && test->args[1] == b) {
        return make(f, is_signed ? TWIN_IR_SMIN : TWIN_IR_UMIN, a, b);
    }
    if (test->args[0] == b && test->args[1] == a) {
        return make(f, is_signed ? TWIN_IR_SMAX : TWIN_IR_UMAX, a, b);
    }
    return NULL;
}

static twin_ir_inst *root_of(twin_ir_inst *pointer)
{
    return pointer->op == TWIN_IR_PTRADD ? pointer->args[0] : pointer;
}

static twin_ir_inst *offset_of(twin_folder *f, twin_ir_inst *pointer)
{
    return pointer->op == TWIN_IR_PTRADD ? pointer->args[1] : twin_fold_const(f, TWIN_IR_I32, 0);
}

/* Whether both are I32 offsets, perhaps of 0, from one pointer. */
static bool share_root(twin_folder *f, twin_ir_inst *a, twin_ir_inst *b)
{
    return a->type == TWIN_IR_PTR && root_of(a) == root_of(b) &&
           offset_of(f, a)->type == TWIN_IR_I32 && offset_of(f, b)->type == TWIN_IR_I32;
}

static twin_ir_inst *equality(twin_folder *f, const twin_ir_inst *test)
{
    return twin_fold_make(f, TWIN_IR_EQ, TWIN_IR_BOOL, test->args[0], test->args[1], NULL);
}

static twin_ir_inst *selection(twin_folder *f, twin_ir_inst *test, twin_ir_inst *a, twin_ir_inst *b)
{
    if (is_const(test) || a == b) {
        return equals(test, 0) ? b : a;
    }
    if (test->op == TWIN_IR_NOT) {
        return twin_fold_make(f, TWIN_IR_SELECT, a->type, test->args[0], b, a);
    }
    /* Vectors have a test for equality, and need a second instruction to invert it. */
    if (test->op == TWIN_IR_NE && a->type != TWIN_IR_BOOL) {
        return twin_fold_make(f, TWIN_IR_SELECT, a->type, equality(f, test), b, a);
    }
    if (a == test || b == test) {
        return make(f, a == test ? TWIN_IR_OR : TWIN_IR_AND, a, b);
    }
    if (a->type == TWIN_IR_BOOL && (is_const(a) || is_const(b))) {
        const twin_ir_inst *fixed = is_const(b) ? b : a;
        bool inverts = (fixed == b) == (fixed->bits != 0);
        return make(f, fixed->bits ? TWIN_IR_OR : TWIN_IR_AND,
                    inverts ? make(f, TWIN_IR_NOT, test, NULL) : test, fixed == b ? a : b);
    }
    if (share_root(f, a, b)) {
        return make(
            f, TWIN_IR_PTRADD, root_of(a),
            twin_fold_make(f, TWIN_IR_SELECT, TWIN_IR_I32, test, offset_of(f, a), offset_of(f, b)));
    }
    return extremum(f, test, a, b);
}

/* An object is smaller than 2^31 bytes, so an offset within it fits an I32. */
static twin_ir_inst *displacement(twin_folder *f, twin_ir_inst *pointer, twin_ir_inst *offset)
{
    if (offset->type == TWIN_IR_I64) {
        return make(f, TWIN_IR_PTRADD, pointer,
                    twin_fold_make(f, TWIN_IR_TRUNC, TWIN_IR_I32, offset, NULL, NULL));
    }
    if (pointer->op == TWIN_IR_PTRADD && pointer->args[1]->type == TWIN_IR_I32) {
        return make(f, TWIN_IR_PTRADD, pointer->args[0],
                    make(f, TWIN_IR_ADD, pointer->args[1], offset));
    }
    return equals(offset, 0) ? pointer : NULL;
}

static twin_ir_inst *between_pointers(twin_folder *f, twin_ir_op op, twin_ir_inst *a,
                                      twin_ir_inst *b)
{
    if (!share_root(f, a, b)) {
        return NULL;
    }
    if (op == TWIN_IR_PTRDIFF) {
        twin_ir_inst *bytes = make(f, TWIN_IR_SUB, offset_of(f, a), offset_of(f, b));
        return twin_fold_make(f, TWIN_IR_SEXT, TWIN_IR_I64, bytes, NULL, NULL);
    }
    op = op == TWIN_IR_ULT ? TWIN_IR_SLT : op == TWIN_IR_ULE ? TWIN_IR_SLE : op;
    return twin_fold_make(f, op, TWIN_IR_BOOL, offset_of(f, a), offset_of(f, b), NULL);
}

static twin_ir_inst *undone(const twin_ir_inst *inst, twin_ir_op inverse)
{
    const twin_ir_inst *a = inst->args[0];
    return a->op == inverse && a->args[0]->type == inst->type ? a->args[0] : NULL;
}

twin_ir_inst *twin_fold_algebra(twin_folder *f, const twin_ir_inst *inst)
{
    twin_ir_inst *a = inst->args[0];
    twin_ir_inst *b = inst->args[1];
    switch (inst->op) {
    case TWIN_IR_ADD:
        return sum(f, a, b);
    case TWIN_IR_SUB:
        return difference(f, a, b);
    case TWIN_IR_MUL:
        return product(f, a, b);
    case TWIN_IR_SDIV:
    case TWIN_IR_SREM:
    case TWIN_IR_UDIV:
    case TWIN_IR_UREM:
        return quotient(f, inst->op, a, b);
    case TWIN_IR_AND:
    case TWIN_IR_OR:
    case TWIN_IR_XOR:
        return bitwise(inst->op, a, b);
    case TWIN_IR_SHL:
    case TWIN_IR_LSHR:
    case TWIN_IR_ASHR:
    case TWIN_IR_ROTL:
        return equals(b, 0) ? a : NULL;
    case TWIN_IR_NOT:
        return a->op == TWIN_IR_NE ? equality(f, a) : undone(inst, inst->op);
    case TWIN_IR_BITCAST:
        return undone(inst, inst->op);
    case TWIN_IR_INTTOPTR:
        return undone(inst, TWIN_IR_PTRTOINT);
    case TWIN_IR_SELECT:
        return selection(f, a, b, inst->args[2]);
    case TWIN_IR_PTRADD:
        return displacement(f, a, b);
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
        return a == b ? twin_fold_const(f, TWIN_IR_BOOL, inst->op == TWIN_IR_EQ)
                      : between_pointers(f, inst->op, a, b);
    case TWIN_IR_PTRDIFF:
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
        return between_pointers(f, inst->op, a, b);
    default:
        return NULL;
    }
}
