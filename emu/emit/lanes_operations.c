/* The C for each pure operation on one part of a warp. An operand may be evaluated twice. */
#include "emu/emit/lanes.h"

#include <inttypes.h>

enum {
    SIGNED = 1,      /* narrow operands are extended by their sign */
    ONLY_32 = 2,     /* the pattern is for no other width */
    UP_TO_32 = 4,    /* the pattern is not for 64 bits */
    STAYS_NARROW = 8 /* the result has no bits that its operands lack */
};

/* $d is the processor's vector type for the operands, and $e the signed integer one like it. */
static const struct {
    const char *pattern;
    unsigned rules;
} operations[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_ADD] = {"$a + $b", 0},
    [TWIN_IR_SUB] = {"$a - $b", 0},
    [TWIN_IR_MUL] = {"$a * $b", 0},
    [TWIN_IR_NEG] = {"-$a", 0},
    [TWIN_IR_SDIV] = {"tw_sdiv_$d($a, $b)", SIGNED},
    [TWIN_IR_UDIV] = {"tw_udiv_$d($a, $b)", STAYS_NARROW},
    [TWIN_IR_SREM] = {"tw_srem_$d($a, $b)", SIGNED},
    [TWIN_IR_UREM] = {"tw_urem_$d($a, $b)", STAYS_NARROW},
    [TWIN_IR_AND] = {"$a & $b", STAYS_NARROW},
    [TWIN_IR_OR] = {"$a | $b", STAYS_NARROW},
    [TWIN_IR_XOR] = {"$a ^ $b", STAYS_NARROW},
    [TWIN_IR_NOT] = {"~$a", 0},
    [TWIN_IR_SHL] = {"$a << ($b & $m)", 0},
    [TWIN_IR_LSHR] = {"$a >> ($b & $m)", STAYS_NARROW},
    [TWIN_IR_ASHR] = {"($d)(($e)$a >> ($e)($b & $m))", SIGNED},
    [TWIN_IR_ROTL] = {"$a << ($b & $m) | $a >> (-$b & $m)", 0},
    [TWIN_IR_SMIN] = {"tw_smin_$d($a, $b)", SIGNED},
    [TWIN_IR_UMIN] = {"tw_umin_$d($a, $b)", STAYS_NARROW},
    [TWIN_IR_SMAX] = {"tw_smax_$d($a, $b)", SIGNED},
    [TWIN_IR_UMAX] = {"tw_umax_$d($a, $b)", STAYS_NARROW},
    [TWIN_IR_SMULHI] = {"tw_smulhi_$d($a, $b)", ONLY_32},
    [TWIN_IR_UMULHI] = {"tw_umulhi_$d($a, $b)", ONLY_32},
    [TWIN_IR_CLZ] = {"tw_clz_$d($a) - (31 - $m)", UP_TO_32 | STAYS_NARROW},
    [TWIN_IR_CTZ] = {"tw_popcount_$d(~$a & ($a - 1))", ONLY_32},
    [TWIN_IR_POPCOUNT] = {"tw_popcount_$d($a)", UP_TO_32 | STAYS_NARROW},
    [TWIN_IR_FADD] = {"$a + $b", 0},
    [TWIN_IR_FSUB] = {"$a - $b", 0},
    [TWIN_IR_FMUL] = {"$a * $b", 0},
    [TWIN_IR_FDIV] = {"$a / $b", 0},
    [TWIN_IR_FNEG] = {"-$a", 0},
    [TWIN_IR_FMA] = {"tw_fma_$d($a, $b, $c)", 0},
    [TWIN_IR_FMULADD] = {"tw_fmuladd_$d($a, $b, $c)", 0},
    [TWIN_IR_SQRT] = {"tw_sqrt_$d($a)", 0},
    [TWIN_IR_FABS] = {"($d)(($e)$a & ~($e)TW_SIGN_$d)", 0},
    [TWIN_IR_COPYSIGN] = {"tw_blend($d, $e, TW_SIGN_$d, $b, $a)", 0},
    [TWIN_IR_FMIN] = {"tw_blend($d, $e, $a != $a, $b, tw_lesser_$d($b, $a))", 0},
    [TWIN_IR_FMAX] = {"tw_blend($d, $e, $a != $a, $b, tw_greater_$d($b, $a))", 0},
    [TWIN_IR_FLOOR] = {"tw_round_$d($a, TW_DOWN)", 0},
    [TWIN_IR_CEIL] = {"tw_round_$d($a, TW_UP)", 0},
    [TWIN_IR_FTRUNC] = {"tw_round_$d($a, TW_TOWARDS_ZERO)", 0},
    [TWIN_IR_RINT] = {"tw_round_$d($a, TW_NEAREST)", 0},
    [TWIN_IR_PTRDIFF] = {"$a - $b", 0},
};

static const struct {
    const char *name, *symbol;
    bool is_signed;
} comparisons[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_EQ] = {"eq", "==", false},  [TWIN_IR_NE] = {"ne", "!=", false},
    [TWIN_IR_SLT] = {"lt", "<", true},   [TWIN_IR_SLE] = {"le", "<=", true},
    [TWIN_IR_ULT] = {"lt", "<", false},  [TWIN_IR_ULE] = {"le", "<=", false},
    [TWIN_IR_FEQ] = {"eq", "==", false}, [TWIN_IR_FNE] = {"ne", "!=", false},
    [TWIN_IR_FLT] = {"lt", "<", false},  [TWIN_IR_FLE] = {"le", "<=", false},
};

static bool is_wide(twin_ir_type type)
{
    return twin_ir_type_size(type) == 8;
}

static bool is_narrow(twin_ir_type type)
{
    return type == TWIN_IR_I8 || type == TWIN_IR_I16;
}

static const char *native_type(twin_ir_type type)
{
    if (is_wide(type)) {
        return type == TWIN_IR_F64 ? "hf64" : "hu64";
    }
    return twin_vector_type(type);
}

static const char *narrowed(twin_lanes_emitter *l, twin_ir_type type, const char *code)
{
    return is_narrow(type) ? twin_string(l->w, "(%s) & %#" PRIx64, code, twin_ir_type_mask(type))
                           : code;
}

/* An operand of up to 32 bits, in all 32 of its lanes. */
static const char *operand(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t part,
                           bool is_signed)
{
    const char *code = twin_lanes_vector(l, value, part);
    if (value->type == TWIN_IR_BOOL) {
        return twin_string(l->w, is_signed ? "tw_mask_ints(%s)" : "(tw_mask_ints(%s) & 1)", code);
    }
    if (is_signed && is_narrow(value->type)) {
        return twin_string(l->w, "tw_extend(%s, %u)", code, 8 * twin_ir_type_size(value->type));
    }
    return code;
}

/* The pattern on one of the processor's vectors: the whole part, or its `half`. */
static const char *apply(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part,
                         const char *pattern, const char *half)
{
    twin_ir_type type = inst->args[0]->type;
    bool is_signed = (operations[inst->op].rules & SIGNED) || comparisons[inst->op].is_signed;
    const char *args[5] = {[3] = native_type(type), [4] = half ? "hi64" : "vi32"};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const twin_ir_inst *arg = inst->args[i];
        if (half && twin_lane_shape_is_flat(twin_lanes_shape(l, arg))) {
            args[i] = twin_string(l->w, "tw_splat_%s(%s)", args[3],
                                  twin_lanes_name(l, arg, part / l->warp.columns));
        } else {
            args[i] = half ? twin_string(l->w, "%s.%s", twin_lanes_vector(l, arg, part), half)
                           : operand(l, arg, part, is_signed);
        }
    }
    return twin_expand(l->w, pattern, inst, args);
}

static const char *elementwise(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part,
                               const char *pattern)
{
    if (is_wide(inst->type)) {
        return twin_string(l->w, "(%s){%s, %s}", twin_vector_type(inst->type),
                           apply(l, inst, part, pattern, "lo"),
                           apply(l, inst, part, pattern, "hi"));
    }
    const char *code = apply(l, inst, part, pattern, NULL);
    return operations[inst->op].rules & STAYS_NARROW ? code : narrowed(l, inst->type, code);
}

/* Whether it divides by a constant, which the C compiler turns into a multiplication. */
static const char *by_constant(const twin_ir_inst *inst)
{
    static const char *const patterns[TWIN_IR_OP_COUNT] = {
        [TWIN_IR_SDIV] = "($d)(($e)$a / ($e)$b)",
        [TWIN_IR_UDIV] = "$a / $b",
        [TWIN_IR_SREM] = "($d)(($e)$a % ($e)$b)",
        [TWIN_IR_UREM] = "$a % $b",
    };
    if (!patterns[inst->op] || inst->args[1]->op != TWIN_IR_CONST) {
        return NULL;
    }
    int64_t divisor = twin_ir_const_signed(inst->args[1]);
    return divisor == 0 || divisor == -1 ? NULL : patterns[inst->op];
}

/* Whether an I64 has no bits in its upper word. */
static bool is_low(const twin_ir_inst *value)
{
    bool constant = value->arg_count == 2 && value->args[1]->op == TWIN_IR_CONST;
    return value->op == TWIN_IR_ZEXT || (value->op == TWIN_IR_CONST && value->bits <= UINT32_MAX) ||
           (value->op == TWIN_IR_AND && constant && is_low(value->args[1])) ||
           (value->op == TWIN_IR_LSHR && constant && (value->args[1]->bits & 32));
}

/* A pattern that is cheaper than the usual one for these operands, or NULL. */
static const char *shortcut(const twin_ir_inst *inst)
{
    const twin_ir_inst *b = inst->args[inst->arg_count - 1];
    if (inst->op == TWIN_IR_MUL && inst->type == TWIN_IR_I64) {
        return is_low(inst->args[0]) && is_low(b) ? "tw_multiply_low($a, $b)" : NULL;
    }
    if (inst->op != TWIN_IR_FMIN && inst->op != TWIN_IR_FMAX) {
        return by_constant(inst);
    }
    uint64_t size = b->bits & twin_ir_type_mask(b->type) >> 1;
    uint64_t infinity = is_wide(b->type) ? UINT64_C(0x7ff) << 52 : 0x7f800000;
    if (b->op != TWIN_IR_CONST || size == 0 || size > infinity) {
        return NULL;
    }
    return inst->op == TWIN_IR_FMIN ? "tw_lesser_$d($a, $b)" : "tw_greater_$d($a, $b)";
}

static const char *by_uniform(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    bool divides = inst->op == TWIN_IR_SDIV || inst->op == TWIN_IR_UDIV ||
                   inst->op == TWIN_IR_SREM || inst->op == TWIN_IR_UREM;
    if (!divides || inst->type != TWIN_IR_I32 ||
        !twin_lane_shape_is_flat(twin_lanes_shape(l, inst->args[1]))) {
        return NULL;
    }
    return twin_string(l->w, "tw_%s_by(%s, %s)", twin_ir_op_name(inst->op),
                       twin_lanes_vector(l, inst->args[0], part),
                       twin_lanes_name(l, inst->args[1], part / l->warp.columns));
}

static const char *arithmetic(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    unsigned rules = operations[inst->op].rules;
    const char *pattern = shortcut(inst);
    const char *quotient = pattern ? NULL : by_uniform(l, inst, part);
    if (quotient) {
        return quotient;
    }
    if (!pattern && !((rules & ONLY_32) && inst->type != TWIN_IR_I32) &&
        !((rules & UP_TO_32) && is_wide(inst->type))) {
        pattern = operations[inst->op].pattern;
    }
    return pattern ? elementwise(l, inst, part, pattern) : NULL;
}

static const char *comparison(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    const char *type = comparisons[inst->op].is_signed ? "$e" : "$d";
    const char *symbol = comparisons[inst->op].symbol;
    if (is_wide(inst->args[0]->type)) {
        const char *pattern = twin_string(l->w, "($e)((%s)$a %s (%s)$b)", type, symbol, type);
        return twin_string(l->w, "tw_mask_pair(%s, %s)", apply(l, inst, part, pattern, "lo"),
                           apply(l, inst, part, pattern, "hi"));
    }
    return apply(
        l, inst, part,
        twin_string(l->w, "tw_test(%s, %s, $a, %s, $b)", type, comparisons[inst->op].name, symbol),
        NULL);
}

static const char *logic(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    static const char *const patterns[TWIN_IR_OP_COUNT] = {
        [TWIN_IR_AND] = "$a & $b",    [TWIN_IR_OR] = "$a | $b", [TWIN_IR_XOR] = "$a ^ $b",
        [TWIN_IR_NOT] = "(vmask)~$a", [TWIN_IR_NE] = "$a ^ $b", [TWIN_IR_EQ] = "(vmask)~($a ^ $b)",
    };
    const char *args[] = {twin_lanes_vector(l, inst->args[0], part),
                          twin_lanes_vector(l, inst->args[inst->arg_count - 1], part)};
    return patterns[inst->op] ? twin_expand(l->w, patterns[inst->op], inst, args) : NULL;
}

/* `x < y ? x : y` and `x < y ? y : x` are one instruction. */
static const char *extreme(twin_lanes_emitter *l, const twin_ir_inst *select, uint32_t part)
{
    const twin_ir_inst *test = select->args[0];
    if (test->op != TWIN_IR_FLT) {
        return NULL;
    }
    twin_ir_inst arms = {
        .op = TWIN_IR_FMIN, .type = select->type, .args = select->args + 1, .arg_count = 2};
    if (test->args[0] == arms.args[0] && test->args[1] == arms.args[1]) {
        return elementwise(l, &arms, part, "tw_lesser_$d($a, $b)");
    }
    bool greater = test->args[1] == arms.args[0] && test->args[0] == arms.args[1];
    return greater ? elementwise(l, &arms, part, "tw_greater_$d($a, $b)") : NULL;
}

static const char *selection(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    const char *single = extreme(l, inst, part);
    if (single) {
        return single;
    }
    const char *a = twin_lanes_vector(l, inst->args[1], part);
    const char *b = twin_lanes_vector(l, inst->args[2], part);
    if (twin_lane_shape_is_flat(twin_lanes_shape(l, inst->args[0]))) {
        return twin_string(l->w, "%s ? %s : %s",
                           twin_lanes_name(l, inst->args[0], part / l->warp.columns), a, b);
    }
    return twin_string(l->w, "tw_select_%s(%s, %s, %s)", twin_vector_type(inst->type),
                       twin_lanes_vector(l, inst->args[0], part), a, b);
}

static const char *from_float(twin_lanes_emitter *l, const twin_ir_inst *inst, const char *a)
{
    uint64_t most = twin_ir_type_mask(inst->type);
    const char *from = twin_vector_type(inst->args[0]->type);
    if (is_wide(inst->type)) {
        return NULL;
    }
    if (is_narrow(inst->type) && !is_wide(inst->args[0]->type)) {
        return inst->op == TWIN_IR_FTOU
                   ? twin_string(l->w, "tw_fto_small(%s, 0, %" PRIu64 ")", a, most)
                   : narrowed(l, inst->type,
                              twin_string(l->w, "tw_fto_small(%s, -%" PRIu64 ", %" PRIu64 ")", a,
                                          most / 2 + 1, most / 2));
    }
    const char *whole =
        twin_string(l->w, "tw_fto%c_%s(%s)", inst->op == TWIN_IR_FTOS ? 's' : 'u', from, a);
    if (inst->type == TWIN_IR_I32) {
        return whole;
    }
    if (inst->op == TWIN_IR_FTOU) {
        return twin_string(l->w, "tw_umin_vu32(%s, tw_splat_vu32(%" PRIu64 "))", whole, most);
    }
    return narrowed(l, inst->type,
                    twin_string(l->w,
                                "tw_smax_vu32(tw_smin_vu32(%s, tw_splat_vu32(%" PRIu64
                                ")), tw_splat_vu32(~%" PRIu64 "u))",
                                whole, most / 2, most / 2));
}

static const char *between_floats(twin_ir_type from, twin_ir_type to)
{
    if (from == TWIN_IR_F16) {
        return to == TWIN_IR_F32 ? "tw_half_widen_lanes($a)"
                                 : "tw_widen(vf64, wf64, tw_half_widen_lanes($a))";
    }
    if (to == TWIN_IR_F16) {
        return from == TWIN_IR_F32 ? "tw_half_narrow_lanes($a)" : NULL;
    }
    return to == TWIN_IR_F64 ? "tw_widen(vf64, wf64, $a)" : "tw_narrow(vf32, vf64, wf64, $a)";
}

static const char *to_float(const twin_ir_inst *inst)
{
    bool is_signed = inst->op == TWIN_IR_STOF || is_narrow(inst->args[0]->type);
    if (is_wide(inst->args[0]->type)) {
        return is_signed ? "tw_long_to_v$t($a, 1ul << 63)" : "tw_long_to_v$t($a, 0)";
    }
    if (inst->type == TWIN_IR_F32) {
        return is_signed ? "tw_convert((vi32)$a, vf32)" : "tw_convert($a, vf32)";
    }
    return is_signed ? "tw_widen(vf64, wf64, (vi32)$a)" : "tw_widen(vf64, wf64, $a)";
}

static const char *conversion_pattern(const twin_ir_inst *inst)
{
    twin_ir_type from = inst->args[0]->type;
    switch (inst->op) {
    case TWIN_IR_TRUNC:
        return is_wide(from) ? "tw_trunc($a)" : "$a";
    case TWIN_IR_ZEXT:
        return is_wide(inst->type) ? "tw_zext($a)" : "$a";
    case TWIN_IR_SEXT:
        return is_wide(inst->type) ? "tw_sext($a)" : "$a";
    case TWIN_IR_FCONV:
        return between_floats(from, inst->type);
    case TWIN_IR_STOF:
    case TWIN_IR_UTOF:
        return to_float(inst);
    case TWIN_IR_BITCAST:
        if (is_wide(from)) {
            return from == TWIN_IR_F64 ? "tw_bits_of_vf64($a)" : "tw_vf64_of_bits($a)";
        }
        return inst->type == TWIN_IR_F32 ? "(vf32)$a" : "(vu32)$a";
    case TWIN_IR_PTRTOINT:
    case TWIN_IR_INTTOPTR:
        return is_wide(from) && is_wide(inst->type) ? "$a" : NULL;
    default:
        return NULL;
    }
}

static const char *conversion(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    const char *a =
        operand(l, inst->args[0], part, inst->op == TWIN_IR_SEXT || inst->op == TWIN_IR_STOF);
    if (inst->op == TWIN_IR_FTOS || inst->op == TWIN_IR_FTOU) {
        return from_float(l, inst, a);
    }
    const char *pattern = conversion_pattern(inst);
    return pattern ? narrowed(l, inst->type, twin_expand(l->w, pattern, inst, &a)) : NULL;
}

static const char *displacement(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    const char *offset = twin_lanes_vector(l, inst->args[1], part);
    return twin_string(
        l->w, is_wide(inst->args[1]->type) ? "tw_add_vu64(%s, %s)" : "tw_add_vu64(%s, tw_sext(%s))",
        twin_lanes_vector(l, inst->args[0], part), offset);
}

const char *twin_lanes_operation(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part)
{
    if (inst->op == TWIN_IR_SELECT) {
        return selection(l, inst, part);
    }
    if (inst->type == TWIN_IR_BOOL && inst->args[0]->type == TWIN_IR_BOOL) {
        return logic(l, inst, part);
    }
    if (comparisons[inst->op].name) {
        return comparison(l, inst, part);
    }
    if (inst->op == TWIN_IR_PTRADD) {
        return displacement(l, inst, part);
    }
    if (inst->op == TWIN_IR_MATH) {
        return elementwise(l, inst, part, twin_math_pattern(l->w, inst, "$d"));
    }
    return operations[inst->op].pattern ? arithmetic(l, inst, part) : conversion(l, inst, part);
}
