/* convert_ between every pair of types, in each mode, against MPFR. */
#include "tests/tools/accuracy/format.h"
#include "tests/tools/support/harness.h"
#include "tests/unit/emu/builtins/wide.h"

#include <criterion/criterion.h>
#include <math.h>

/* The integer types are numbered first, then the floating ones. */
enum {
    TYPE_COUNT = TWIN_INTEGER_TYPE_COUNT + TWIN_PRECISION_COUNT,
    MAX_CONVERSIONS = 512,
    ITEMS = 1024
};

typedef union number {
    uint64_t integer;
    double floating;
} number;

typedef struct conversion {
    int from, to;
    bool saturates;
    const char *suffix;
    mpfr_rnd_t mode;
} conversion;

static number inputs[TYPE_COUNT][ITEMS];
static number results[MAX_CONVERSIONS][ITEMS];

static const twin_format *format_of(int type)
{
    return type < TWIN_INTEGER_TYPE_COUNT ? NULL : &twin_formats[type - TWIN_INTEGER_TYPE_COUNT];
}

static const char *name_of(int type)
{
    return format_of(type) ? format_of(type)->name : twin_integer_types[type].name;
}

/* Rounding means nothing between integers, and all modes share the cast to one, so those get fewer.
 */
static size_t add_conversions(conversion *out, int from, int to)
{
    size_t count = 0;
    out[count++] = (conversion){from, to, false, "", format_of(to) ? MPFR_RNDN : MPFR_RNDZ};
    bool saturates = !format_of(to);
    if (saturates) {
        out[count++] = (conversion){from, to, true, "", MPFR_RNDZ};
    }
    if (format_of(from) || format_of(to)) {
        out[count++] = (conversion){from, to, saturates, "_rtp", MPFR_RNDU};
        out[count++] = (conversion){from, to, saturates, "_rtn", MPFR_RNDD};
        out[count++] = saturates ? (conversion){from, to, true, "_rte", MPFR_RNDN}
                                 : (conversion){from, to, false, "_rtz", MPFR_RNDZ};
    }
    return count;
}

/* First the neighbours of each power of two, where types end and roundings carry. */
static number make_input(int type, size_t index, uint64_t *state)
{
    bool edge = index < (size_t)65 * 8;
    int power = (int)(index / 8);
    int offset = (int)(index % 4) - 2;
    bool negative = index % 8 >= 4;
    const twin_format *format = format_of(type);
    if (!format) {
        uint64_t size = (uint64_t)(((twin_wide)1 << power % 65) + offset);
        uint64_t random = twin_wide_random(&twin_integer_types[type], state);
        return (number){.integer = !edge ? random : negative ? -size : size};
    }
    if (edge) {
        double size = ldexp(1, power) + offset * fmax(0.5, ldexp(1, power - format->digits));
        return (number){.floating = twin_format_nearest(format, negative ? -size : size)};
    }
    size_t special = ITEMS - 1 - index;
    return (number){.floating = special < twin_format_special_count()
                                    ? twin_format_special(format, special)
                                    : twin_format_random(format, state)};
}

static void write_kernel(twin_text *source, const conversion *list, size_t count)
{
    twin_text_add(source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                          "kernel void run(global const ulong *in, global ulong *out) {\n"
                          "in += get_global_id(0);\n"
                          "out += get_global_id(0);\n");
    for (int t = 0; t < TYPE_COUNT; t++) {
        twin_text_format(source, "%s x%d = %s(in[%d]);\n", name_of(t), t,
                         format_of(t) ? "as_double" : "", t * ITEMS);
    }
    for (size_t i = 0; i < count; i++) {
        const conversion *c = &list[i];
        twin_text_format(source, "out[%zu] = %sconvert_%s%s%s(x%d));\n", i * ITEMS,
                         format_of(c->to) ? "as_ulong((double)" : "(", name_of(c->to),
                         c->saturates ? "_sat" : "", c->suffix, c->from);
    }
    twin_text_add(source, "}\n");
}

static bool is_right_integer(const conversion *c, number input, number result)
{
    const twin_integer_type *to = &twin_integer_types[c->to];
    twin_wide whole = 0;
    if (!format_of(c->from)) {
        whole = twin_wide_wrap(&twin_integer_types[c->from], input.integer);
    } else if (!isnan(input.floating)) {
        MPFR_DECL_INIT(exact, 64);
        mpfr_set_d(exact, fmin(fmax(input.floating, -0x1p100), 0x1p100), MPFR_RNDN);
        mpfr_rint(exact, exact, c->mode);
        whole = (twin_wide)mpfr_get_d(exact, MPFR_RNDN);
    }
    twin_wide saturated = twin_wide_saturate(to, whole);
    if (format_of(c->from) && !c->saturates && (isnan(input.floating) || saturated != whole)) {
        return true; /* the device's choice */
    }
    return result.integer == (uint64_t)(c->saturates ? saturated : twin_wide_wrap(to, whole));
}

static bool is_right_floating(const conversion *c, number input, number result)
{
    MPFR_DECL_INIT(exact, 64);
    if (format_of(c->from)) {
        mpfr_set_d(exact, input.floating, MPFR_RNDN);
    } else {
        twin_wide whole = twin_wide_wrap(&twin_integer_types[c->from], input.integer);
        mpfr_set_ld(exact, (long double)whole, MPFR_RNDN);
    }
    return twin_format_same(result.floating, twin_format_round(format_of(c->to), exact, c->mode));
}

static void expect_conversion(const char *target, const conversion *c, const number *row)
{
    for (size_t i = 0; i < ITEMS; i++) {
        number input = inputs[c->from][i];
        if (!(format_of(c->to) ? is_right_floating : is_right_integer)(c, input, row[i])) {
            cr_expect_fail("%s: convert_%s%s%s of the %s with bits %#lx gives bits %#lx", target,
                           name_of(c->to), c->saturates ? "_sat" : "", c->suffix, name_of(c->from),
                           input.integer, row[i].integer);
            return;
        }
    }
}

Test(conversions, every_pair_of_types_rounds_and_saturates_rightly)
{
    static conversion list[MAX_CONVERSIONS];
    size_t count = 0;
    uint64_t state = 5;
    for (int from = 0; from < TYPE_COUNT; from++) {
        for (size_t i = 0; i < ITEMS; i++) {
            inputs[from][i] = make_input(from, i, &state);
        }
        for (int to = 0; to < TYPE_COUNT; to++) {
            count += add_conversions(&list[count], from, to);
        }
    }
    twin_text source = {0};
    write_kernel(&source, list, count);
    for (int e = 0; e < 2; e++) {
        twin_test_program *program;
        TWIN_ASSERT_OK(
            twin_test_build(&program, twin_test_targets[e], twin_text_string(&source), ""));
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "run", twin_test_range(ITEMS, 64),
                                     TWIN_TEST_INPUT(inputs), TWIN_TEST_ARRAY(results)));
        twin_test_destroy(program);
        for (size_t i = 0; i < count; i++) {
            expect_conversion(twin_test_targets[e].name, &list[i], results[i]);
        }
    }
    twin_text_release(&source);
    mpfr_free_cache();
}
