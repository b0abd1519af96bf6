/* OpenCL C's operators and conversions, as operations of the IR. */
#include "emu/lower/state.h"

#include <string.h>

twin_ir_type twin_lower_type(const twin_type *type)
{
    static const twin_ir_type scalars[TWIN_SCALAR_COUNT] = {
        [TWIN_SCALAR_BOOL] = TWIN_IR_BOOL,  [TWIN_SCALAR_CHAR] = TWIN_IR_I8,
        [TWIN_SCALAR_UCHAR] = TWIN_IR_I8,   [TWIN_SCALAR_SHORT] = TWIN_IR_I16,
        [TWIN_SCALAR_USHORT] = TWIN_IR_I16, [TWIN_SCALAR_INT] = TWIN_IR_I32,
        [TWIN_SCALAR_UINT] = TWIN_IR_I32,   [TWIN_SCALAR_LONG] = TWIN_IR_I64,
        [TWIN_SCALAR_ULONG] = TWIN_IR_I64,  [TWIN_SCALAR_HALF] = TWIN_IR_F16,
        [TWIN_SCALAR_FLOAT] = TWIN_IR_F32,  [TWIN_SCALAR_DOUBLE] = TWIN_IR_F64,
    };
    if (type->kind == TWIN_TYPE_POINTER || type->kind == TWIN_TYPE_IMAGE) {
        return TWIN_IR_PTR;
    }
    return twin_lower_width(type) ? scalars[type->scalar] : TWIN_IR_VOID;
}

unsigned twin_lower_width(const twin_type *type)
{
    if (type->kind == TWIN_TYPE_VOID || twin_type_is_aggregate(type)) {
        return 0;
    }
    return type->kind == TWIN_TYPE_VECTOR ? (unsigned)type->count : 1;
}

twin_value twin_value_new(twin_lowering *f, unsigned count)
{
    return (twin_value){TWIN_NEW_ARRAY(f->b.arena, twin_ir_inst *, count), count};
}

twin_value twin_value_of(twin_lowering *f, twin_ir_inst *part)
{
    twin_value value = twin_value_new(f, 1);
    value.parts[0] = part;
    return value;
}

twin_ir_inst *twin_lower_resize(twin_lowering *f, twin_ir_inst *x, twin_ir_type to, bool is_signed)
{
    if (x->type == to) {
        return x;
    }
    if (x->op == TWIN_IR_CONST) {
        return twin_ir_const(&f->b, to, is_signed ? (uint64_t)twin_ir_const_signed(x) : x->bits);
    }
    twin_ir_op extend = is_signed ? TWIN_IR_SEXT : TWIN_IR_ZEXT;
    return twin_ir_build1(&f->b, to < x->type ? TWIN_IR_TRUNC : extend, to, x);
}

/* The IR has no arithmetic on half. float has more than twice its digits, so rounding a sum,
 * product or quotient to float and then to half gives the correctly rounded result. */
static twin_ir_type computed_as(twin_ir_type type)
{
    return type == TWIN_IR_F16 ? TWIN_IR_F32 : type;
}

static twin_ir_inst *widened(twin_lowering *f, twin_ir_inst *x)
{
    return twin_ir_convert(&f->b, TWIN_IR_FCONV, computed_as(x->type), x);
}

/* The result of an operation, in its operands' type. */
static twin_ir_inst *narrowed(twin_lowering *f, twin_ir_inst *x, twin_ir_type to)
{
    twin_ir_inst *result = twin_ir_convert(&f->b, TWIN_IR_FCONV, to, x);
    if (result != x && !f->builtin) {
        x->flags |= TWIN_IR_EXCESS;
        result->flags |= TWIN_IR_EXCESS;
    }
    return result;
}

twin_ir_inst *twin_lower_finite(twin_lowering *f, twin_ir_inst *x)
{
    const twin_build_options *options = &f->unit->parsed->options;
    if (f->builtin || !options->finite_math_only || !twin_ir_type_is_float(x->type)) {
        return x;
    }
    twin_ir_builder *b = &f->b;
    twin_ir_type type = computed_as(x->type);
    uint64_t largest = type == TWIN_IR_F32 ? UINT64_C(0x7f7fffff) : UINT64_C(0x7fefffffffffffff);
    if (x->op == TWIN_IR_CONST && x->type == type &&
        (x->bits & twin_ir_type_mask(type) >> 1) <= largest) {
        return x;
    }
    twin_ir_inst *size = twin_ir_build1(b, TWIN_IR_FABS, type, widened(f, x));
    twin_ir_inst *is_finite =
        twin_ir_build2(b, TWIN_IR_FLE, TWIN_IR_BOOL, size, twin_ir_const(b, type, largest));
    twin_ir_inst *marked = twin_ir_build2(b, TWIN_IR_IMPLEMENTATION_DEFINED_IF, x->type, x,
                                          twin_lower_not(f, is_finite));
    marked->text = options->fast_relaxed_math
                       ? "an infinity or a NaN occurs, though -cl-fast-relaxed-math promises none"
                       : "an infinity or a NaN occurs, though -cl-finite-math-only promises none";
    return marked;
}

twin_ir_inst *twin_lower_not(twin_lowering *f, twin_ir_inst *x)
{
    if (x->op == TWIN_IR_CONST) {
        return twin_ir_const(&f->b, x->type, ~x->bits);
    }
    return x->op == TWIN_IR_NOT ? x->args[0] : twin_ir_build1(&f->b, TWIN_IR_NOT, x->type, x);
}

/* Folds `x op 0` to the BOOL from which x was extended, or to its negation. Otherwise NULL. */
static twin_ir_inst *recover_truth(twin_lowering *f, twin_operator op, bool is_signed,
                                   twin_ir_inst *x)
{
    if ((x->op != TWIN_IR_ZEXT && x->op != TWIN_IR_SEXT) || x->args[0]->type != TWIN_IR_BOOL) {
        return NULL;
    }
    if (op == TWIN_NE || (op == TWIN_LT && is_signed && x->op == TWIN_IR_SEXT)) {
        return x->args[0];
    }
    return op == TWIN_EQ ? twin_lower_not(f, x->args[0]) : NULL;
}

twin_ir_inst *twin_lower_compare(twin_lowering *f, twin_operator op, const twin_type *type,
                                 twin_ir_inst *x, twin_ir_inst *y)
{
    /* For unsigned, signed and floating operands. */
    static const twin_ir_op ops[][3] = {
        [TWIN_EQ] = {TWIN_IR_EQ, TWIN_IR_EQ, TWIN_IR_FEQ},
        [TWIN_NE] = {TWIN_IR_NE, TWIN_IR_NE, TWIN_IR_FNE},
        [TWIN_LT] = {TWIN_IR_ULT, TWIN_IR_SLT, TWIN_IR_FLT},
        [TWIN_LE] = {TWIN_IR_ULE, TWIN_IR_SLE, TWIN_IR_FLE},
    };
    if (op == TWIN_GT || op == TWIN_GE) {
        return twin_lower_compare(f, op == TWIN_GT ? TWIN_LT : TWIN_LE, type, y, x);
    }
    if (twin_ir_type_is_float(x->type)) {
        x = twin_lower_finite(f, widened(f, x));
        y = twin_lower_finite(f, widened(f, y));
        return twin_ir_build2(&f->b, ops[op][2], TWIN_IR_BOOL, x, y);
    }
    bool is_signed = twin_type_is_signed(type);
    bool with_zero = y->op == TWIN_IR_CONST && y->bits == 0;
    twin_ir_inst *truth = with_zero ? recover_truth(f, op, is_signed, x) : NULL;
    return truth ? truth : twin_ir_build2(&f->b, ops[op][is_signed], TWIN_IR_BOOL, x, y);
}

static twin_ir_inst *integer_to(twin_lowering *f, twin_ir_inst *x, bool is_signed, twin_ir_type to)
{
    twin_ir_builder *b = &f->b;
    if (to == TWIN_IR_PTR) {
        return x->op == TWIN_IR_CONST && x->bits == 0
                   ? twin_ir_const(b, to, 0)
                   : twin_ir_build1(b, TWIN_IR_INTTOPTR, to,
                                    twin_lower_resize(f, x, f->address_type, is_signed));
    }
    if (!twin_ir_type_is_float(to)) {
        return twin_lower_resize(f, x, to, is_signed);
    }
    /* An integer that float cannot hold is past the range of half, so nothing is rounded twice. */
    x = x->type == TWIN_IR_BOOL ? twin_lower_resize(f, x, TWIN_IR_I32, false) : x;
    x = twin_ir_build1(b, is_signed ? TWIN_IR_STOF : TWIN_IR_UTOF, computed_as(to), x);
    return twin_ir_convert(&f->b, TWIN_IR_FCONV, to, x);
}

twin_ir_inst *twin_lower_convert(twin_lowering *f, twin_ir_inst *x, const twin_type *from,
                                 const twin_type *to)
{
    twin_ir_builder *b = &f->b;
    twin_ir_type type = twin_lower_type(to);
    if (x->type == type) {
        return x;
    }
    if (type == TWIN_IR_BOOL) {
        return twin_lower_compare(f, TWIN_NE, from, x, twin_ir_const(b, x->type, 0));
    }
    if (x->type == TWIN_IR_PTR) {
        twin_ir_inst *address = twin_ir_build1(b, TWIN_IR_PTRTOINT, f->address_type, x);
        address->space = from->kind == TWIN_TYPE_POINTER ? from->base->space : TWIN_SPACE_GLOBAL;
        return integer_to(f, address, false, type);
    }
    if (!twin_ir_type_is_float(x->type)) {
        return integer_to(f, x, twin_type_is_signed(from), type);
    }
    if (twin_ir_type_is_float(type)) {
        return twin_ir_convert(&f->b, TWIN_IR_FCONV, type, x);
    }
    return twin_ir_build1(b, twin_type_is_signed(to) ? TWIN_IR_FTOS : TWIN_IR_FTOU, type,
                          widened(f, x));
}

/* Narrower components wrap on every device, since Clang's scalars get there by way of int. */
static twin_ir_inst *mark_signed(const twin_lowering *f, twin_ir_inst *inst, const twin_type *type)
{
    if (!f->builtin && twin_type_is_signed(type) && inst->type >= TWIN_IR_I32) {
        inst->flags |= TWIN_IR_SIGNED;
    }
    return inst;
}

twin_ir_inst *twin_lower_unary(twin_lowering *f, twin_operator op, const twin_type *type,
                               twin_ir_inst *x)
{
    if (op == TWIN_COMPLEMENT) {
        return twin_lower_not(f, x);
    }
    if (!twin_ir_type_is_float(x->type)) {
        return mark_signed(f, twin_ir_build1(&f->b, TWIN_IR_NEG, x->type, x), type);
    }
    twin_ir_inst *negated =
        twin_ir_build1(&f->b, TWIN_IR_FNEG, computed_as(x->type), widened(f, x));
    return narrowed(f, negated, x->type);
}

/* The specification's tables of ULP limits, for the full and the embedded profile. */
static twin_ir_inst *allow_division_error(twin_lowering *f, twin_ir_inst *quotient)
{
    twin_ir_type type = quotient->type;
    bool embedded = f->program->target->embedded;
    if (f->builtin || (type == TWIN_IR_F64 && !embedded) ||
        (type == TWIN_IR_F32 && f->unit->parsed->options.fp32_correctly_rounded_divide_sqrt)) {
        return quotient;
    }
    float ulps = type == TWIN_IR_F16 ? 1.0F : embedded ? 3.0F : 2.5F;
    uint32_t bits;
    memcpy(&bits, &ulps, sizeof bits);
    return twin_ir_build2(&f->b, TWIN_IR_INEXACT, type, quotient,
                          twin_ir_const(&f->b, TWIN_IR_F32, bits));
}

twin_ir_inst *twin_lower_binary(twin_lowering *f, twin_operator op, const twin_type *type,
                                twin_ir_inst *x, twin_ir_inst *y)
{
    /* For unsigned, signed and floating operands. */
    static const twin_ir_op ops[][3] = {
        [TWIN_ADD] = {TWIN_IR_ADD, TWIN_IR_ADD, TWIN_IR_FADD},
        [TWIN_SUB] = {TWIN_IR_SUB, TWIN_IR_SUB, TWIN_IR_FSUB},
        [TWIN_MUL] = {TWIN_IR_MUL, TWIN_IR_MUL, TWIN_IR_FMUL},
        [TWIN_DIV] = {TWIN_IR_UDIV, TWIN_IR_SDIV, TWIN_IR_FDIV},
        [TWIN_REM] = {TWIN_IR_UREM, TWIN_IR_SREM},
        [TWIN_AND] = {TWIN_IR_AND, TWIN_IR_AND},
        [TWIN_OR] = {TWIN_IR_OR, TWIN_IR_OR},
        [TWIN_XOR] = {TWIN_IR_XOR, TWIN_IR_XOR},
        [TWIN_SHL] = {TWIN_IR_SHL, TWIN_IR_SHL},
        [TWIN_SHR] = {TWIN_IR_LSHR, TWIN_IR_ASHR},
    };
    twin_ir_type result = x->type;
    if (!twin_ir_type_is_float(result)) {
        twin_ir_inst *inst =
            twin_ir_build2(&f->b, ops[op][twin_type_is_signed(type)], result, x, y);
        return op <= TWIN_MUL ? mark_signed(f, inst, type) : inst;
    }
    x = widened(f, x);
    /* Any other operand that is not finite shows in the result. */
    y = widened(f, op == TWIN_DIV ? twin_lower_finite(f, y) : y);
    twin_ir_inst *inst = narrowed(f, twin_ir_build2(&f->b, ops[op][2], x->type, x, y), result);
    return twin_lower_finite(f, op == TWIN_DIV ? allow_division_error(f, inst) : inst);
}

static twin_ir_type integer_like(twin_ir_type type)
{
    return twin_ir_type_is_float(type) ? (twin_ir_type)(type - TWIN_IR_F16 + TWIN_IR_I16) : type;
}

/* The integer of `type` that starts `offset` bytes into the value; devices are little-endian. */
static twin_ir_inst *bytes_at(twin_lowering *f, twin_value value, unsigned offset,
                              twin_ir_type type)
{
    twin_ir_type from = integer_like(value.parts[0]->type);
    unsigned size = twin_ir_type_size(from);
    unsigned end = offset + twin_ir_type_size(type);
    twin_ir_inst *result = NULL;
    for (unsigned i = offset / size; i < value.count && i * size < end; i++) {
        twin_ir_inst *piece = twin_ir_convert(&f->b, TWIN_IR_BITCAST, from, value.parts[i]);
        piece = twin_lower_resize(f, twin_ir_shift_bytes(&f->b, TWIN_IR_LSHR, piece, offset % size),
                                  type, false);
        result =
            result
                ? twin_ir_build2(&f->b, TWIN_IR_OR, type, result,
                                 twin_ir_shift_bytes(&f->b, TWIN_IR_SHL, piece, i * size - offset))
                : piece;
    }
    /* Only the padding of a 3-vector is left. */
    return result ? result : twin_ir_build0(&f->b, TWIN_IR_UNSET, type);
}

twin_value twin_lower_bitcast(twin_lowering *f, twin_value value, const twin_type *to)
{
    twin_ir_type type = twin_lower_type(to);
    twin_value out = twin_value_new(f, twin_lower_width(to));
    for (unsigned i = 0; i < out.count; i++) {
        bool is_same = value.parts[0]->type == type && i < value.count;
        twin_ir_inst *bits =
            is_same ? value.parts[i]
                    : bytes_at(f, value, i * twin_ir_type_size(type), integer_like(type));
        out.parts[i] = twin_ir_convert(&f->b, TWIN_IR_BITCAST, type, bits);
    }
    return out;
}

twin_ir_inst *twin_lower_pick(twin_lowering *f, twin_value value, twin_ir_inst *index)
{
    twin_ir_builder *b = &f->b;
    twin_ir_inst *result = value.parts[0];
    for (unsigned i = 1; i < value.count; i++) {
        twin_ir_inst *is_picked =
            twin_ir_build2(b, TWIN_IR_EQ, TWIN_IR_BOOL, index, twin_ir_const(b, index->type, i));
        result = twin_ir_build3(b, TWIN_IR_SELECT, result->type, is_picked, value.parts[i], result);
    }
    return result;
}
