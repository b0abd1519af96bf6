/* The integer built-ins against their definitions, in arithmetic too wide to overflow. */
#include "tests/tools/support/harness.h"
#include "tests/unit/emu/builtins/wide.h"

#include <criterion/criterion.h>

enum {
    ITEMS = 2048
};

typedef enum function {
    ABS,
    ABS_DIFF,
    ADD_SAT,
    SUB_SAT,
    HADD,
    RHADD,
    CLAMP,
    MIN,
    MAX,
    CLZ,
    CTZ,
    POPCOUNT,
    MUL_HI,
    MAD_HI,
    MAD_SAT,
    ROTATE,
    BITSELECT,
    SELECT,
    BIT_REVERSE,
    EXTRACT_SIGNED,
    EXTRACT_UNSIGNED,
    INSERT,
    FUNCTION_COUNT
} function;

static const char *const calls[FUNCTION_COUNT] = {
    [ABS] = "abs(a)",
    [ABS_DIFF] = "abs_diff(a, b)",
    [ADD_SAT] = "add_sat(a, b)",
    [SUB_SAT] = "sub_sat(a, b)",
    [HADD] = "hadd(a, b)",
    [RHADD] = "rhadd(a, b)",
    [CLAMP] = "clamp(a, min(b, c), max(b, c))",
    [MIN] = "min(a, b)",
    [MAX] = "max(a, b)",
    [CLZ] = "clz(a)",
    [CTZ] = "ctz(a)",
    [POPCOUNT] = "popcount(a)",
    [MUL_HI] = "mul_hi(a, b)",
    [MAD_HI] = "mad_hi(a, b, c)",
    [MAD_SAT] = "mad_sat(a, b, c)",
    [ROTATE] = "rotate(a, b)",
    [BITSELECT] = "bitselect(a, b, c)",
    [SELECT] = "select(a, b, c)",
    [BIT_REVERSE] = "bit_reverse(a)",
    [EXTRACT_SIGNED] = "bitfield_extract_signed(a, b & 3, c & 5)",
    [EXTRACT_UNSIGNED] = "bitfield_extract_unsigned(a, b & 3, c & 5)",
    [INSERT] = "bitfield_insert(a, b, b & 3, c & 5)",
};

static twin_wide smaller(twin_wide a, twin_wide b)
{
    return a < b ? a : b;
}

static twin_wide larger(twin_wide a, twin_wide b)
{
    return a < b ? b : a;
}

static int bit(twin_wide x, int index)
{
    return (int)(x >> index & 1);
}

/* The functions that count or move bits, one bit at a time. */
static twin_wide by_bits(function f, int bits, twin_wide a, twin_wide b, twin_wide c)
{
    int offset = (int)(b & 3);
    int count = (int)(c & 5);
    twin_wide result = 0;
    for (int i = 0; i < bits; i++) {
        twin_wide place = (twin_wide)1 << i;
        switch (f) {
        case CLZ:
            result = bit(a, i) ? 0 : result + 1;
            break;
        case CTZ:
            result = bit(a, bits - 1 - i) ? 0 : result + 1;
            break;
        case POPCOUNT:
            result += bit(a, i);
            break;
        case ROTATE:
            result += place * bit(a, (int)((i - b) & (bits - 1)));
            break;
        case BITSELECT:
            result += place * bit(bit(c, i) ? b : a, i);
            break;
        case BIT_REVERSE:
            result += place * bit(a, bits - 1 - i);
            break;
        case EXTRACT_SIGNED:
            result += count ? place * bit(a, offset + (i < count ? i : count - 1)) : 0;
            break;
        case EXTRACT_UNSIGNED:
            result += i < count ? place * bit(a, offset + i) : 0;
            break;
        default:
            result += place * (i >= offset && i < offset + count ? bit(b, i - offset) : bit(a, i));
        }
    }
    return result;
}

/* Only the product of two ulongs is too large for the wide type. */
static twin_wide upper_product(const twin_integer_type *type, twin_wide a, twin_wide b)
{
    if (type->is_signed) {
        return a * b >> type->bits;
    }
    return (twin_wide)((twin_unsigned_wide)a * (twin_unsigned_wide)b >> type->bits);
}

static twin_wide expected(function f, const twin_integer_type *type, twin_wide a, twin_wide b,
                          twin_wide c)
{
    switch (f) {
    case ABS:
        return larger(a, -a);
    case ABS_DIFF:
        return larger(a - b, b - a);
    case ADD_SAT:
        return twin_wide_saturate(type, a + b);
    case SUB_SAT:
        return twin_wide_saturate(type, a - b);
    case HADD:
        return (a + b) >> 1;
    case RHADD:
        return (a + b + 1) >> 1;
    case CLAMP:
        return a + b + c - smaller(a, smaller(b, c)) - larger(a, larger(b, c));
    case MIN:
        return smaller(a, b);
    case MAX:
        return larger(a, b);
    case MUL_HI:
        return upper_product(type, a, b);
    case MAD_HI:
        return upper_product(type, a, b) + c;
    case MAD_SAT:
        return !type->is_signed && upper_product(type, a, b) ? -1
                                                             : twin_wide_saturate(type, a * b + c);
    case SELECT:
        return c ? b : a;
    default:
        return by_bits(f, type->bits, a, b, c);
    }
}

/* Every triple of edge values, then random ones of every size. */
static void fill(uint64_t operands[3][ITEMS], const twin_integer_type *type, uint64_t *state)
{
    uint64_t top = UINT64_C(1) << (type->bits - 1);
    const uint64_t edges[8] = {0, 1, 2, UINT64_MAX, UINT64_MAX - 1, top - 1, top, top + 1};
    for (int k = 0; k < 3; k++) {
        for (size_t i = 0; i < ITEMS; i++) {
            operands[k][i] = i < 512 ? edges[i >> 3 * k & 7] : twin_wide_random(type, state);
        }
    }
}

static uint64_t operands[TWIN_INTEGER_TYPE_COUNT][3][ITEMS];
static uint64_t results[TWIN_INTEGER_TYPE_COUNT][FUNCTION_COUNT][ITEMS];

static void write_kernel(twin_text *source)
{
    twin_text_add(source, "kernel void run(global const ulong *in, global ulong *out) {\n"
                          "in += get_global_id(0);\n"
                          "out += get_global_id(0);\n");
    for (int t = 0; t < TWIN_INTEGER_TYPE_COUNT; t++) {
        twin_text_format(source, "{ %s a = in[%d], b = in[%d], c = in[%d];\n",
                         twin_integer_types[t].name, 3 * t * ITEMS, (3 * t + 1) * ITEMS,
                         (3 * t + 2) * ITEMS);
        for (int f = 0; f < FUNCTION_COUNT; f++) {
            twin_text_format(source, "out[%d] = %s;\n", (t * FUNCTION_COUNT + f) * ITEMS, calls[f]);
        }
        twin_text_add(source, "}\n");
    }
    twin_text_add(source, "}\n");
}

static void expect_function(const char *target, int t, function f)
{
    const twin_integer_type *type = &twin_integer_types[t];
    for (size_t i = 0; i < ITEMS; i++) {
        twin_wide a = twin_wide_wrap(type, operands[t][0][i]);
        twin_wide b = twin_wide_wrap(type, operands[t][1][i]);
        twin_wide c = twin_wide_wrap(type, operands[t][2][i]);
        twin_wide wanted = twin_wide_wrap(type, expected(f, type, a, b, c));
        if (twin_wide_wrap(type, results[t][f][i]) != wanted) {
            cr_expect_fail("%s: %s %s of %ld, %ld, %ld gives %ld, not %ld", target, type->name,
                           calls[f], (long)a, (long)b, (long)c, (long)results[t][f][i],
                           (long)wanted);
            return;
        }
    }
}

Test(integers, every_function_follows_its_definition)
{
    uint64_t state = 3;
    for (int t = 0; t < TWIN_INTEGER_TYPE_COUNT; t++) {
        fill(operands[t], &twin_integer_types[t], &state);
    }
    twin_text source = {0};
    write_kernel(&source);
    for (int e = 0; e < 2; e++) {
        twin_test_program *program;
        TWIN_ASSERT_OK(
            twin_test_build(&program, twin_test_targets[e], twin_text_string(&source), ""));
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "run", twin_test_range(ITEMS, 64),
                                     TWIN_TEST_INPUT(operands), TWIN_TEST_ARRAY(results)));
        twin_test_destroy(program);
        for (int t = 0; t < TWIN_INTEGER_TYPE_COUNT; t++) {
            for (function f = 0; f < FUNCTION_COUNT; f++) {
                expect_function(twin_test_targets[e].name, t, f);
            }
        }
    }
    twin_text_release(&source);
}
