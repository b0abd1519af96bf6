/* The twin's own elementary functions against the C library's in double, all over the floats. The
 * checks' bounds are only sound if each stays within the error that is stated for it. */
#include "emu/vm/compute.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum {
    STRIDE = 30011 /* among the bit patterns; CLTWIN_MATHS_STRIDE=1 takes them all */
};

/* Both for an angle in [-1, 1]. The subtractions are exact, or else come where the curve is flat.
 */
static double sine_of_half_iterations(double x)
{
    return sin(M_PI * (fabs(x) > 0.5 ? copysign(1, x) - x : x));
}

static double cosine_of_half_iterations(double x)
{
    return sin(M_PI * (0.5 - fabs(x)));
}

static const struct {
    const char *name;
    double (*truth)(double);
    float most; /* the largest size that it takes */
} functions[] = {{"own acos_u10", acos, INFINITY},
                 {"own asin_u10", asin, INFINITY},
                 {"own atan_u10", atan, INFINITY},
                 {"own cbrt_u10", cbrt, INFINITY},
                 {"own cos_u10", cos, INFINITY},
                 {"own cosh_u10", cosh, 88},
                 {"own cospi_u05", cosine_of_half_iterations, 1},
                 {"own erf_u10", erf, INFINITY},
                 {"own erfc_u15", erfc, INFINITY},
                 {"own exp_u10", exp, INFINITY},
                 {"own exp2_u10", exp2, INFINITY},
                 {"own log_u10", log, INFINITY},
                 {"own log2_u10", log2, INFINITY},
                 {"own sin_u10", sin, INFINITY},
                 {"own sinh_u10", sinh, 88},
                 {"own sinpi_u05", sine_of_half_iterations, 1},
                 {"own tan_u10", tan, INFINITY},
                 {"own tanh_u10", tanh, INFINITY}};

static double ulps_off(float value, double truth)
{
    if (value == (float)truth || (isnan(value) && isnan(truth))) {
        return 0;
    }
    return fabs(value - truth) / ldexp(1, ilogb(fmax(fabs(truth), 0x1p-126)) - 23);
}

Test(own_maths, stay_within_the_errors_that_the_checks_assume)
{
    const char *given = getenv("CLTWIN_MATHS_STRIDE");
    uint64_t stride = given ? strtoull(given, NULL, 10) : STRIDE;
    cr_assert_gt(stride, 0);
    for (size_t i = 0; i < TWIN_COUNT(functions); i++) {
        const twin_maths_function *f = twin_maths_find(functions[i].name);
        cr_assert_not_null(f, "%s", functions[i].name);
        for (uint64_t bits = 0; bits <= UINT32_MAX; bits += stride) {
            float x = twin_f32_of(bits);
            bool is_beyond = fabsf(x) > functions[i].most;
            double off = is_beyond ? 0 : ulps_off(f->unary32(x), functions[i].truth(x));
            if (!(off <= f->ulps)) {
                cr_assert_fail("%s of %a is off by %g ULPs", functions[i].name, x, off);
            }
        }
    }
}

static long double wide_ulps_off(double value, long double truth)
{
    return fabsl(value - truth) / ldexpl(1, ilogbl(truth) - 52);
}

Test(own_maths, in_double_too)
{
    static const struct {
        const char *name;
        long double (*truth)(long double);
        double most;
    } wide[] = {{"own exp_u10", expl, 700},
                {"own log_u10", logl, 1e300},
                {"own atan_u10", atanl, 1e300},
                {"own sin_u10", sinl, 1e9},
                {"own cos_u10", cosl, 1e9}};
    for (size_t i = 0; i < TWIN_COUNT(wide); i++) {
        const twin_maths_function *f = twin_maths_find(wide[i].name);
        double x = 1e-3;
        while (x < wide[i].most) {
            long double off = wide_ulps_off(f->unary64(x), wide[i].truth(x));
            if (!(off <= f->ulps)) {
                cr_assert_fail("%s of %a is off by %Lg ULPs", wide[i].name, x, off);
            }
            x *= x < 100 ? 1.0001 : 1.01;
        }
    }
}

Test(own_maths, and_of_two_doubles)
{
    const twin_maths_function *power = twin_maths_find("own pow_u10");
    const twin_maths_function *angle = twin_maths_find("own atan2_u10");
    unsigned short seed[3] = {1};
    for (int i = 0; i < 200000; i++) {
        double x = exp2((i % 2 ? 4 : 100) * (erand48(seed) - 0.5)), y = 36 * (erand48(seed) - 0.5);
        double across = i % 3 ? x : -x;
        if (!(wide_ulps_off(power->binary64(x, y), powl(x, y)) <= power->ulps &&
              wide_ulps_off(angle->binary64(y, across), atan2l(y, across)) <= angle->ulps)) {
            cr_assert_fail("pow or atan2 is off for %a and %a", across, y);
        }
    }
}

Test(own_maths, a_whole_power_that_a_double_can_hold_is_exact)
{
    const twin_maths_function *power = twin_maths_find("own pow_u10");
    for (int base = -20000; base <= 20000; base++) {
        double expected = 1;
        for (int n = 0; n < 60 && fabs(expected) < 0x1p53; n++) {
            if (power->binary64(base, n) != expected ||
                power->binary64((double)base * base, 0.5) != abs(base)) {
                cr_assert_fail("%d^%d", base, n);
            }
            expected *= base;
        }
    }
}

Test(own_maths, give_exact_results_where_people_expect_them)
{
    const twin_maths_function *power = twin_maths_find("own pow_u10");
    for (int base = -40; base <= 40; base++) {
        double expected = 1;
        for (int n = 0; n < 30 && fabs(expected) < 0x1p24; n++) {
            cr_assert_eq(power->binary32((float)base, (float)n), expected, "%d^%d", base, n);
            expected *= base;
        }
        cr_assert_eq(twin_maths_find("own cbrt_u10")->unary32((float)(base * base * base)),
                     (float)base);
        cr_assert_eq(twin_maths_find("own exp2_u10")->unary32((float)base), ldexp(1, base));
        cr_assert_eq(twin_maths_find("own log2_u10")->unary32(ldexpf(1, base)), (float)base);
    }
    cr_assert_eq(twin_maths_find("own hypot_u05")->binary32(-3, 4), 5);
    cr_assert_eq(twin_maths_find("own cos_u10")->unary32(1e-4F), 1);
}
