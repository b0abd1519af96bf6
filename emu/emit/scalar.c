/* The C for each operation on one work-item. */
#include "emu/emit/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* C promotes narrow integers: twin_scalar_code() casts those results back. */
static const char *const patterns[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_UNSET] = "($t)0",
    [TWIN_IR_ADD] = "($a + $b)",
    [TWIN_IR_SUB] = "($a - $b)",
    [TWIN_IR_MUL] = "($a * $b)",
    [TWIN_IR_NEG] = "(-$a)",
    [TWIN_IR_SDIV] = "tw_sdiv_$t($a, $b)",
    [TWIN_IR_UDIV] = "tw_udiv_$t($a, $b)",
    [TWIN_IR_SREM] = "tw_srem_$t($a, $b)",
    [TWIN_IR_UREM] = "tw_urem_$t($a, $b)",
    [TWIN_IR_AND] = "($a & $b)",
    [TWIN_IR_OR] = "($a | $b)",
    [TWIN_IR_XOR] = "($a ^ $b)",
    [TWIN_IR_NOT] = "(~$a)",
    [TWIN_IR_SHL] = "($a << ($b & $m))",
    [TWIN_IR_LSHR] = "($a >> ($b & $m))",
    [TWIN_IR_ASHR] = "($t)(($s)$a >> ($b & $m))",
    [TWIN_IR_ROTL] = "tw_rotl_$t($a, $b)",
    [TWIN_IR_SMIN] = "($t)tw_pick($s, ($s)$a, ($s)$b, a < b)",
    [TWIN_IR_UMIN] = "tw_pick($t, $a, $b, a < b)",
    [TWIN_IR_SMAX] = "($t)tw_pick($s, ($s)$a, ($s)$b, a > b)",
    [TWIN_IR_UMAX] = "tw_pick($t, $a, $b, a > b)",
    [TWIN_IR_SMULHI] = "tw_smulhi_$t($a, $b)",
    [TWIN_IR_UMULHI] = "tw_umulhi_$t($a, $b)",
    [TWIN_IR_CLZ] = "tw_clz_$t($a)",
    [TWIN_IR_CTZ] = "tw_ctz_$t($a)",
    [TWIN_IR_POPCOUNT] = "($t)__builtin_popcountll($a)",
    [TWIN_IR_EQ] = "($a == $b)",
    [TWIN_IR_NE] = "($a != $b)",
    [TWIN_IR_SLT] = "(($S)$a < ($S)$b)",
    [TWIN_IR_SLE] = "(($S)$a <= ($S)$b)",
    [TWIN_IR_ULT] = "($a < $b)",
    [TWIN_IR_ULE] = "($a <= $b)",
    [TWIN_IR_FEQ] = "($a == $b)",
    [TWIN_IR_FNE] = "($a != $b)",
    [TWIN_IR_FLT] = "($a < $b)",
    [TWIN_IR_FLE] = "($a <= $b)",
    [TWIN_IR_SELECT] = "($a ? $b : $c)",
    [TWIN_IR_FADD] = "($a + $b)",
    [TWIN_IR_FSUB] = "($a - $b)",
    [TWIN_IR_FMUL] = "($a * $b)",
    [TWIN_IR_FDIV] = "($a / $b)",
    [TWIN_IR_FNEG] = "(-$a)",
    [TWIN_IR_FMA] = "__builtin_fma$f($a, $b, $c)",
    [TWIN_IR_FMULADD] = "tw_fmuladd_$t($a, $b, $c)",
    [TWIN_IR_SQRT] = "__builtin_sqrt$f($a)",
    [TWIN_IR_FABS] = "__builtin_fabs$f($a)",
    [TWIN_IR_COPYSIGN] = "__builtin_copysign$f($a, $b)",
    [TWIN_IR_FMIN] = "tw_pick($t, $a, $b, !(b < a) & (a == a))",
    [TWIN_IR_FMAX] = "tw_pick($t, $a, $b, !(a < b) & (a == a))",
    [TWIN_IR_FLOOR] = "__builtin_floor$f($a)",
    [TWIN_IR_CEIL] = "__builtin_ceil$f($a)",
    [TWIN_IR_FTRUNC] = "__builtin_trunc$f($a)",
    [TWIN_IR_RINT] = "__builtin_rint$f($a)",
    [TWIN_IR_TRUNC] = "($t)$a",
    [TWIN_IR_ZEXT] = "($t)$a",
    [TWIN_IR_SEXT] = "($t)($S)$a",
    [TWIN_IR_FCONV] = "($t)$a",
    [TWIN_IR_STOF] = "($t)($S)$a",
    [TWIN_IR_UTOF] = "($t)$a",
    [TWIN_IR_FTOS] = "($t)tw_saturate($s, $T, $a, ($s)(1ull << $m), 0x1p$m)",
    [TWIN_IR_FTOU] = "tw_saturate($t, $T, $a, 0, 2 * 0x1p$m)",
    [TWIN_IR_BITCAST] = "tw_bits_as($t, $T, $a)",
    [TWIN_IR_PTRTOINT] = "(u64)$a",
    [TWIN_IR_INTTOPTR] = "(ptr)$a",
    [TWIN_IR_PTRADD] = "($a + (i64)$b)",
    [TWIN_IR_PTRDIFF] = "((u64)$a - (u64)$b)",
    [TWIN_IR_SPACE_OF] = "tw_space_of(item->group, $a)",
    [TWIN_IR_LOAD] = "tw_at($t, $a)",
    [TWIN_IR_ATOMIC_LOAD] = "tw_atomic_load($t, $a)",
    [TWIN_IR_ATOMIC_CMPXCHG] = "tw_atomic_cmpxchg($t, $a, $b, $c)",
    [TWIN_IR_ATOMIC_ADD] = "__atomic_fetch_add(($t *)$a, $b, __ATOMIC_SEQ_CST)",
    [TWIN_IR_ATOMIC_AND] = "__atomic_fetch_and(($t *)$a, $b, __ATOMIC_SEQ_CST)",
    [TWIN_IR_ATOMIC_OR] = "__atomic_fetch_or(($t *)$a, $b, __ATOMIC_SEQ_CST)",
    [TWIN_IR_ATOMIC_XOR] = "__atomic_fetch_xor(($t *)$a, $b, __ATOMIC_SEQ_CST)",
    [TWIN_IR_FENCE] = "tw_fence($a)",
    [TWIN_IR_SCRATCH] = "item->group->scratch",
    [TWIN_IR_GLOBAL_ID] = "($t)tw_global_id(item, $a)",
    [TWIN_IR_GLOBAL_SIZE] = "tw_query($t, $a, item->group->launch->global, 1)",
    [TWIN_IR_GLOBAL_OFFSET] = "tw_query($t, $a, item->group->launch->offset, 0)",
    [TWIN_IR_LOCAL_ID] = "tw_query($t, $a, item->id, 0)",
    [TWIN_IR_LOCAL_SIZE] = "tw_query($t, $a, item->group->size, 1)",
    [TWIN_IR_ENQUEUED_LOCAL_SIZE] = "tw_query($t, $a, item->group->launch->local, 1)",
    [TWIN_IR_GROUP_ID] = "tw_query($t, $a, item->group->id, 0)",
    [TWIN_IR_NUM_GROUPS] = "tw_query($t, $a, item->group->launch->groups, 1)",
    [TWIN_IR_WORK_DIM] = "item->group->launch->dims",
    [TWIN_IR_LOCAL_LINEAR_ID] = "tw_linear_id(item)",
    [TWIN_IR_MAX_SUB_GROUP_SIZE] = "item->group->launch->sub_group_size",
    [TWIN_IR_LANE] = "0u",
    [TWIN_IR_IMAGE_DATA] = "((const tw_image *)$a)->data",
    [TWIN_IR_PRINTF] = "tw_print(item->group->launch, $a, $b, $c)",
    [TWIN_IR_ASSERT] = "tw_abandon_if(item, !$a)",
    [TWIN_IR_TALLY] = "tw_tally(item, $a)",
};

/* What an atomic leaves in memory, in the terms of tw_update_local(). */
static const char *const updates[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_ATOMIC_STORE] = "value",
    [TWIN_IR_ATOMIC_XCHG] = "value",
    [TWIN_IR_ATOMIC_CMPXCHG] = "old == value ? $c : old",
    [TWIN_IR_ATOMIC_ADD] = "old + value",
    [TWIN_IR_ATOMIC_AND] = "old & value",
    [TWIN_IR_ATOMIC_OR] = "old | value",
    [TWIN_IR_ATOMIC_XOR] = "old ^ value",
    [TWIN_IR_ATOMIC_SMIN] = "($s)value < ($s)old ? value : old",
    [TWIN_IR_ATOMIC_UMIN] = "value < old ? value : old",
    [TWIN_IR_ATOMIC_SMAX] = "($s)value > ($s)old ? value : old",
    [TWIN_IR_ATOMIC_UMAX] = "value > old ? value : old",
    [TWIN_IR_ATOMIC_FADD] = "old + value",
    [TWIN_IR_ATOMIC_FMIN] = "value < old || old != old ? value : old",
    [TWIN_IR_ATOMIC_FMAX] = "value > old || old != old ? value : old",
};

static const char *signed_name(twin_ir_type type)
{
    static const char *const names[] = {[1] = "i8", [2] = "i16", [4] = "i32", [8] = "i64"};
    return names[twin_ir_type_size(type)];
}

static const char *placeholder(char letter, const twin_ir_inst *inst, const char *const *args)
{
    static const char *const widths[] = {[1] = "7", [2] = "15", [4] = "31", [8] = "63"};
    switch (letter) {
    case 't':
        return twin_ir_type_name(inst->type);
    case 's':
        return signed_name(inst->type);
    case 'T':
        return twin_ir_type_name(inst->args[0]->type);
    case 'S':
        return signed_name(inst->args[0]->type);
    case 'm':
        return widths[twin_ir_type_size(inst->type)];
    case 'f':
        return inst->type == TWIN_IR_F32 ? "f" : "";
    default:
        return args[letter - 'a'];
    }
}

const char *twin_expand(twin_c_writer *w, const char *pattern, const twin_ir_inst *inst,
                        const char *const *args)
{
    twin_text text = {0};
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        twin_text_append(&text, pattern, (size_t)(mark - pattern));
        twin_text_add(&text, placeholder(mark[1], inst, args));
    }
    twin_text_add(&text, pattern);
    return twin_text_keep(&text, w->arena);
}

/* Without printf's %a and %g, whose decimal point follows the application's locale. */
static const char *float_literal(twin_c_writer *w, const twin_ir_inst *constant)
{
    const char *suffix = constant->type == TWIN_IR_F32 ? "f" : "";
    double value;
    if (constant->type == TWIN_IR_F32) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)constant->bits}, sizeof narrow);
        value = narrow;
    } else {
        memcpy(&value, &constant->bits, sizeof value);
    }
    if (!isnormal(value) && (constant->bits << (*suffix ? 33 : 1)) != 0) {
        return twin_string(w, "tw_bits_as(%s, 0x%" PRIx64 "u)", *suffix ? "f32, u32" : "f64, u64",
                           constant->bits);
    }
    const char *size;
    if (fabs(value) < 1e9 && value == floor(value)) {
        size = twin_string(w, "%ld.0%s", (long)fabs(value), suffix);
    } else {
        int exponent;
        uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
        int zeros = __builtin_ctzll(digits);
        size = twin_string(w, "0x%" PRIx64 "p%d%s", digits >> zeros, exponent - 53 + zeros, suffix);
    }
    return signbit(value) ? twin_string(w, "(-%s)", size) : size;
}

static const char *literal(twin_c_writer *w, const twin_ir_inst *constant)
{
    uint64_t bits = constant->bits;
    switch (constant->type) {
    case TWIN_IR_F32:
    case TWIN_IR_F64:
        return float_literal(w, constant);
    case TWIN_IR_PTR:
        return twin_string(w, "(ptr)%" PRIu64 "ul", bits);
    case TWIN_IR_I32:
    case TWIN_IR_I64:
        return twin_string(w, bits < 100000 ? "%" PRIu64 "%s" : "0x%" PRIx64 "%s", bits,
                           constant->type == TWIN_IR_I32 ? "u" : "ul");
    default:
        return twin_string(w, "%" PRIu64, bits);
    }
}

const char *twin_fixed_value(twin_c_writer *w, const twin_ir_func *func, const twin_ir_inst *value)
{
    switch (value->op) {
    case TWIN_IR_CONST:
        return literal(w, value);
    case TWIN_IR_PARAM:
        return twin_name(w, func->param_names[value->bits], "p", (uint32_t)value->bits);
    case TWIN_IR_ADDR:
        return twin_name(w, value->object->name,
                         value->object->space == TWIN_SPACE_PRIVATE ? "o" : "g", value->object->id);
    default:
        return NULL;
    }
}

const char *twin_math_pattern(twin_c_writer *w, const twin_ir_inst *inst, const char *type)
{
    const char *own = twin_ir_own_math(inst->text), *name = own ? own : inst->text;
    size_t length = strcspn(name, "_");
    w->uses_maths = true;
    w->uses_own_floats |= own && inst->type == TWIN_IR_F32;
    w->uses_own_doubles |= own && inst->type == TWIN_IR_F64;
    return twin_string(w, "tw_%s%u(%s, %.*s, %s, %s)", own ? "own" : "math", inst->arg_count, type,
                       (int)length, name, name + length + (name[length] != '\0'),
                       inst->arg_count == 1 ? "$a" : "$a, $b");
}

static const char *atomic_code(twin_c_writer *w, const twin_ir_inst *inst, const char *const *args)
{
    bool owned = inst->space == TWIN_SPACE_LOCAL || inst->space == TWIN_SPACE_PRIVATE;
    if (!updates[inst->op] || (patterns[inst->op] && !owned)) {
        return twin_expand(w, patterns[inst->op], inst, args);
    }
    return twin_string(w, "tw_update_%s(%s, %s, %s, %s)", owned ? "local" : "shared",
                       twin_ir_type_name(inst->args[1]->type), args[0], args[1],
                       twin_expand(w, updates[inst->op], inst, args));
}

/* The patterns that depend on more than the operation. */
static const char *pattern_of(twin_c_writer *w, const twin_ir_inst *inst)
{
    twin_ir_type from = inst->arg_count ? inst->args[0]->type : TWIN_IR_VOID;
    bool is_volatile = (inst->flags & TWIN_IR_VOLATILE) != 0;
    const char *usual = patterns[inst->op];
    switch (inst->op) {
    case TWIN_IR_NOT:
        return from == TWIN_IR_BOOL ? "(!$a)" : usual;
    case TWIN_IR_MUL:
        return from == TWIN_IR_I16 ? "(1u * $a * $b)" : usual;
    case TWIN_IR_SEXT:
        return from == TWIN_IR_BOOL ? "($t)-($t)$a" : usual;
    case TWIN_IR_FCONV:
        if (inst->type == TWIN_IR_F16) {
            return "tw_half_narrow($a)";
        }
        return from == TWIN_IR_F16 ? "($t)tw_half_widen($a)" : usual;
    case TWIN_IR_PTRTOINT:
        return inst->type == TWIN_IR_I32 ? "tw_pointer_narrow(item->group, $a)" : usual;
    case TWIN_IR_INTTOPTR:
        return from == TWIN_IR_I32 ? "tw_pointer_widen(item->group, $a)" : usual;
    case TWIN_IR_PTRADD:
        return inst->args[1]->type == TWIN_IR_I32 ? "($a + (i32)$b)" : usual;
    case TWIN_IR_LOAD:
        return is_volatile ? "tw_volatile_at($t, $a)" : usual;
    case TWIN_IR_STORE:
        return twin_string(w, "tw_%sat(%s, $a) = $b", is_volatile ? "volatile_" : "",
                           twin_ir_type_name(inst->args[1]->type));
    case TWIN_IR_MATH:
        return twin_math_pattern(w, inst, "$t");
    case TWIN_IR_IMAGE_INFO:
        return twin_string(w, "($t)((const tw_image *)$a)->%s", inst->text);
    default:
        return usual;
    }
}

const char *twin_scalar_code(twin_c_writer *w, const twin_ir_inst *inst, const char *const *args)
{
    if (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        return atomic_code(w, inst, args);
    }
    const char *pattern = pattern_of(w, inst);
    if (!pattern) {
        twin_arena_escape(w->arena, twin_fail(TWIN_ERR_INTERNAL, "no C for the operation `%s`",
                                              twin_ir_op_name(inst->op)));
    }
    const char *code = twin_expand(w, pattern, inst, args);
    bool promoted = (inst->type == TWIN_IR_I8 || inst->type == TWIN_IR_I16) && pattern[0] == '(' &&
                    strncmp(pattern, "($t)", 4) != 0;
    return promoted ? twin_string(w, "(%s)%s", twin_ir_type_name(inst->type), code) : code;
}
