/* The maths built-ins against MPFR, special values included, on plain and lanes. */
#include "tests/tools/accuracy/measure.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    RANDOM_INPUTS = 1000,
    SEED = 20
};

static void expect_promised_accuracy(twin_precision precision)
{
    twin_math_worst *worst = calloc(twin_math_function_count, sizeof *worst);
    cr_assert_not_null(worst);
    TWIN_ASSERT_OK(twin_math_measure(worst, precision, RANDOM_INPUTS, SEED));
    for (size_t f = 0; f < twin_math_function_count; f++) {
        const twin_math_function *function = &twin_math_functions[f];
        const twin_math_input *in = &worst[f].input;
        if (twin_math_offered(function, precision)) {
            cr_expect_leq(worst[f].ulps, twin_math_bound(function, precision),
                          "%s of %a, %a, %a, %d gives %a, off by %g ULPs", function->name, in->x,
                          in->y, in->z, (int)in->n, worst[f].result, worst[f].ulps);
        }
    }
    free(worst);
}

Test(math, float_functions_keep_their_accuracy)
{
    expect_promised_accuracy(TWIN_PRECISION_FLOAT);
}

Test(math, double_functions_keep_their_accuracy)
{
    expect_promised_accuracy(TWIN_PRECISION_DOUBLE);
}

Test(math, half_functions_keep_their_accuracy)
{
    expect_promised_accuracy(TWIN_PRECISION_HALF);
}

Test(math, the_measure_counts_ulps_and_refuses_a_wrong_zero)
{
    const twin_format *single = &twin_formats[TWIN_PRECISION_FLOAT];
    MPFR_DECL_INIT(exact, 64);
    mpfr_set_d(exact, 1 + 0x1p-25, MPFR_RNDN);
    cr_expect_eq(twin_format_error(single, 1, exact), 0.25);
    cr_expect_eq(twin_format_error(single, 1 + 0x1p-22, exact), 1.75);
    mpfr_set_d(exact, 0x1p-149, MPFR_RNDN);
    cr_expect_eq(twin_format_error(single, 0x3p-149, exact), 2);
    mpfr_set_zero(exact, -1);
    cr_expect_eq(twin_format_error(single, -0.0, exact), 0);
    cr_expect_gt(twin_format_error(single, 0.0, exact), 1e300);
}
