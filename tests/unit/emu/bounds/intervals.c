/* Each operation's bound holds whatever a device may get from any operands within their bounds. The
 * tests are seeded, and the C library's long double functions stand for the true values. */
#include "emu/bounds/bound.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

enum {
    ROUNDS = 4000
};

/* Each test is a process of its own, so each sees the same series. */
static uint64_t next(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

/* An instruction, its operands as the twin has them, and as some device does. */
typedef struct sample {
    twin_ir_inst inst, sources[3], *args[3];
    twin_bounded_value own[3];
    uint64_t other[3];
} sample;

static float any_float(void)
{
    static const float special[] = {0, 1, -1, 0.5f, 2, 0x1p-126f, 0x1p-140f, 3e38f};
    if (next() % 8 == 0) {
        return special[next() % TWIN_COUNT(special)];
    }
    return ldexpf((float)(int32_t)next(), (int)(next() % 12) - 38);
}

static void draw_float(twin_bounded_value *own, uint64_t *other)
{
    float middle = any_float();
    float reach = next() % 3 ? ldexpf(fabsf(any_float()), -(int)(next() % 24)) : 0;
    float ends[] = {middle - reach, middle + reach, middle, middle + reach / 3};
    own->bits = twin_bits_of_f32(ends[next() % 4]);
    own->bound = reach != 0
                     ? twin_float_bound(TWIN_IR_F32, (twin_interval){ends[0], ends[1]}, own->bits)
                     : TWIN_EXACT;
    *other = reach != 0 ? twin_bits_of_f32(ends[next() % 4]) : own->bits;
}

static void draw_integer(twin_bounded_value *own, uint64_t *other)
{
    static const uint32_t edges[] = {0, 0, 0x80000000, 31, 1000};
    uint64_t span = next() % 3 ? next() >> (2 + next() % 30) : 0;
    uint32_t first = (uint32_t)(next() % 4 ? edges[next() % 5] + next() % 9 - 4 : next());
    own->bits = (uint32_t)(first + next() % (span + 1));
    own->bound = twin_integer_bound(TWIN_IR_I32, first, span);
    *other = (uint32_t)(first + (next() % 2 ? next() % (span + 1) : next() % 2 * span));
}

static void draw(sample *s, twin_ir_op op, twin_ir_type from, twin_ir_type to, uint32_t count)
{
    *s = (sample){.inst = {.op = op, .type = to, .args = s->args, .arg_count = count}};
    for (uint32_t i = 0; i < count; i++) {
        s->sources[i].type = from;
        s->args[i] = &s->sources[i];
        (from == TWIN_IR_F32 ? draw_float : draw_integer)(&s->own[i], &s->other[i]);
    }
}

static twin_bounded_value result_of(const sample *s)
{
    const twin_bounded_value own[3] = {s->own[0], s->own[1], s->own[2]};
    uint64_t bits = twin_compute(&s->inst, (uint64_t[3]){own[0].bits, own[1].bits, own[2].bits});
    return (twin_bounded_value){bits,
                                twin_bound_operation(&s->inst, own, bits, &(twin_freedom){0})};
}

static bool holds(twin_ir_type type, const twin_bounded_value *result, uint64_t bits)
{
    twin_interval x;
    if (!twin_ir_type_is_float(type)) {
        twin_bound range = twin_integer_range(type, result);
        return ((bits - range.first) & twin_ir_type_mask(type)) <= range.span;
    }
    double value = twin_float_of(type, bits);
    if (!twin_float_interval(type, result, &x)) {
        return result->bound.kind == TWIN_BOUND_ANY || isnan(value);
    }
    return x.low <= value && value <= x.high;
}

/* Whether the bound says anything. */
static bool assert_holds(const sample *s, uint64_t bits)
{
    twin_bounded_value result = result_of(s);
    if (!holds(s->inst.type, &result, bits)) {
        cr_assert_fail("operation %d %s: %" PRIx64 " from %" PRIx64 " and %" PRIx64
                       " is outside the bound of %" PRIx64 " from %" PRIx64 " and %" PRIx64,
                       s->inst.op, s->inst.text ? s->inst.text : "", bits, s->other[0], s->other[1],
                       result.bits, s->own[0].bits, s->own[1].bits);
    }
    return result.bound.kind != TWIN_BOUND_ANY;
}

static void try_all(const twin_ir_op *ops, size_t count, twin_ir_type from, twin_ir_type to,
                    uint32_t operands)
{
    for (size_t i = 0; i < count; i++) {
        int bounded = 0;
        for (int round = 0; round < ROUNDS; round++) {
            sample s;
            draw(&s, ops[i], from, to, operands);
            bounded += assert_holds(&s, twin_compute(&s.inst, s.other));
        }
        cr_expect_gt(bounded, ROUNDS / 5, "operation %d is seldom bounded", ops[i]);
    }
}

#define TRY(from, to, operands, ...)                                                               \
    try_all((twin_ir_op[]){__VA_ARGS__}, TWIN_COUNT(((twin_ir_op[]){__VA_ARGS__})), from, to,      \
            operands)

Test(intervals, float_operations_hold_every_result)
{
    TRY(TWIN_IR_F32, TWIN_IR_F32, 1, TWIN_IR_FNEG, TWIN_IR_FABS, TWIN_IR_SQRT, TWIN_IR_FLOOR,
        TWIN_IR_CEIL, TWIN_IR_FTRUNC, TWIN_IR_RINT);
    TRY(TWIN_IR_F32, TWIN_IR_F32, 2, TWIN_IR_FADD, TWIN_IR_FSUB, TWIN_IR_FMUL, TWIN_IR_FDIV,
        TWIN_IR_FMIN, TWIN_IR_FMAX, TWIN_IR_COPYSIGN);
    TRY(TWIN_IR_F32, TWIN_IR_F32, 3, TWIN_IR_FMA, TWIN_IR_FMULADD);
    TRY(TWIN_IR_F32, TWIN_IR_BOOL, 2, TWIN_IR_FLT, TWIN_IR_FLE, TWIN_IR_FEQ, TWIN_IR_FNE);
}

Test(intervals, conversions_hold_every_result)
{
    TRY(TWIN_IR_F32, TWIN_IR_I32, 1, TWIN_IR_FTOS, TWIN_IR_FTOU, TWIN_IR_BITCAST);
    TRY(TWIN_IR_I32, TWIN_IR_F32, 1, TWIN_IR_STOF, TWIN_IR_UTOF, TWIN_IR_BITCAST);
    TRY(TWIN_IR_F32, TWIN_IR_F16, 1, TWIN_IR_FCONV);
    TRY(TWIN_IR_F32, TWIN_IR_F64, 1, TWIN_IR_FCONV);
    TRY(TWIN_IR_I32, TWIN_IR_I64, 1, TWIN_IR_SEXT, TWIN_IR_ZEXT);
    TRY(TWIN_IR_I32, TWIN_IR_I8, 1, TWIN_IR_TRUNC);
}

Test(intervals, integer_operations_hold_every_result)
{
    TRY(TWIN_IR_I32, TWIN_IR_I32, 1, TWIN_IR_NEG, TWIN_IR_NOT, TWIN_IR_CLZ, TWIN_IR_POPCOUNT);
    TRY(TWIN_IR_I32, TWIN_IR_I32, 2, TWIN_IR_ADD, TWIN_IR_SUB, TWIN_IR_MUL, TWIN_IR_SDIV,
        TWIN_IR_UDIV, TWIN_IR_SREM, TWIN_IR_UREM, TWIN_IR_AND, TWIN_IR_OR, TWIN_IR_XOR, TWIN_IR_SHL,
        TWIN_IR_LSHR, TWIN_IR_ASHR, TWIN_IR_SMIN, TWIN_IR_SMAX, TWIN_IR_UMIN, TWIN_IR_UMAX);
    TRY(TWIN_IR_I32, TWIN_IR_BOOL, 2, TWIN_IR_EQ, TWIN_IR_NE, TWIN_IR_SLT, TWIN_IR_SLE, TWIN_IR_ULT,
        TWIN_IR_ULE);
}

Test(intervals, a_multiply_add_may_round_its_product)
{
    for (int round = 0; round < ROUNDS; round++) {
        sample s;
        draw(&s, TWIN_IR_FMULADD, TWIN_IR_F32, TWIN_IR_F32, 3);
        volatile float product = twin_f32_of(s.other[0]) * twin_f32_of(s.other[1]);
        assert_holds(&s, twin_bits_of_f32(product + twin_f32_of(s.other[2])));
    }
}

Test(intervals, elementary_functions_hold_their_true_values)
{
    static const struct {
        const char *name;
        long double (*one)(long double), (*two)(long double, long double);
    } functions[] = {{"sin_u10", sinl, NULL},         {"cos_u10", cosl, NULL},
                     {"tan_u10", tanl, NULL},         {"exp_u10", expl, NULL},
                     {"log_u10", logl, NULL},         {"acos_u10", acosl, NULL},
                     {"cosh_u10", coshl, NULL},       {"tgamma_u10", tgammal, NULL},
                     {"pow_u10", NULL, powl},         {"atan2_u10", NULL, atan2l},
                     {"erfc_u15", erfcl, NULL},       {"hypot_u05", NULL, hypotl},
                     {"own sin_u10", sinl, NULL},     {"own cos_u10", cosl, NULL},
                     {"own tan_u10", tanl, NULL},     {"own exp_u10", expl, NULL},
                     {"own log2_u10", log2l, NULL},   {"own erfc_u15", erfcl, NULL},
                     {"own tanh_u10", tanhl, NULL},   {"own pow_u10", NULL, powl},
                     {"own atan2_u10", NULL, atan2l}, {"own hypot_u05", NULL, hypotl}};
    for (size_t i = 0; i < TWIN_COUNT(functions); i++) {
        cr_assert_not_null(twin_maths_find(functions[i].name), "%s", functions[i].name);
        for (int round = 0; round < ROUNDS; round++) {
            sample s;
            draw(&s, TWIN_IR_MATH, TWIN_IR_F32, TWIN_IR_F32, functions[i].one ? 1 : 2);
            s.inst.text = functions[i].name;
            long double x = twin_f32_of(s.other[0]);
            long double y = twin_f32_of(s.other[1]);
            /* The built-ins keep SLEEF from the extremes, where it is not accurate. */
            if (fabsl(x) < 80 && fabsl(y) < 80 && fabsl(x) > 1e-30L &&
                (y == 0 || fabsl(y) > 1e-30L)) {
                long double value = functions[i].one ? functions[i].one(x) : functions[i].two(x, y);
                assert_holds(&s, twin_bits_of_f32((float)value));
            }
        }
    }
}

Test(intervals, a_limit_that_is_open_counts_at_its_widest)
{
    sample s;
    twin_interval x;
    draw(&s, TWIN_IR_INEXACT, TWIN_IR_F32, TWIN_IR_F32, 2);
    s.own[0] = (twin_bounded_value){twin_bits_of_f32(1.5f), TWIN_EXACT};
    s.own[1] = (twin_bounded_value){0, {.kind = TWIN_BOUND_RANGE, .low = 0, .high = 3.5}};
    twin_bounded_value result = result_of(&s);
    cr_assert(twin_float_interval(TWIN_IR_F32, &result, &x));
    cr_assert(x.low == 1.5 - 4 * 0x1p-23 && x.high == 1.5 + 4 * 0x1p-23);

    s.own[1] = (twin_bounded_value){twin_bits_of_f32(INFINITY), TWIN_EXACT};
    cr_assert_eq(result_of(&s).bound.kind, TWIN_BOUND_ANY);
    s.inst.op = TWIN_IR_ABS_ERROR;
    cr_assert_eq(result_of(&s).bound.kind, TWIN_BOUND_ANY);
}
