/* The maths built-ins, each with its true value and its limits. */
#include "tests/tools/accuracy/functions.h"

#include <math.h>

enum {
    WORKING_BITS = 128
};

/* Where MPFR has no such function, or other edge cases than OpenCL C. */

static int true_rsqrt(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_sqrt(out, x, mode);
    return mpfr_ui_div(out, 1, out, mode);
}

static int true_recip(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_ui_div(out, 1, x, mode);
}

static int true_lgamma(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    int sign;
    return mpfr_lgamma(out, &sign, x, mode);
}

static int true_lgamma_sign(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    int sign;
    mpfr_lgamma(out, &sign, x, mode);
    return mpfr_set_si(out, mpfr_integer_p(x) && mpfr_sgn(x) <= 0 ? 0 : sign, mode);
}

static int true_degrees(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_const_pi(out, mode);
    mpfr_div(out, x, out, mode);
    return mpfr_mul_ui(out, out, 180, mode);
}

static int true_radians(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_const_pi(out, mode);
    mpfr_mul(out, x, out, mode);
    return mpfr_div_ui(out, out, 180, mode);
}

static int true_modf(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    double whole;
    return mpfr_set_d(out, modf(mpfr_get_d(x, mode), &whole), mode);
}

static int true_fract(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    if (!mpfr_regular_p(x)) {
        return true_modf(out, x, mode);
    }
    mpfr_floor(out, x);
    return mpfr_sub(out, x, out, mode);
}

static int true_frexp(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_exp_t exponent;
    return mpfr_frexp(&exponent, out, x, mode);
}

static int true_frexp_exponent(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_set_si(out, mpfr_regular_p(x) ? mpfr_get_exp(x) : 0, mode);
}

static int true_logb(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_set_d(out, logb(mpfr_get_d(x, mode)), mode);
}

static int true_maxmag(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    int order = mpfr_cmpabs(x, y);
    return order == 0 ? mpfr_max(out, x, y, mode) : mpfr_set(out, order > 0 ? x : y, mode);
}

static int true_minmag(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    int order = mpfr_cmpabs(x, y);
    return order == 0 ? mpfr_min(out, x, y, mode) : mpfr_set(out, order < 0 ? x : y, mode);
}

static int true_powr(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    return mpfr_nan_p(y) ? mpfr_set(out, y, mode) : mpfr_powr(out, x, y, mode);
}

static int true_quotient(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    long quotient = 0;
    mpfr_remquo(out, &quotient, x, y, mode);
    return mpfr_set_si(out, mpfr_nan_p(out) ? 0 : quotient % 128, mode);
}

static int true_length(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_rnd_t mode)
{
    mpfr_fmma(out, x, x, y, y, mode);
    mpfr_fma(out, z, z, out, mode);
    return mpfr_sqrt(out, out, mode);
}

/* From (x, y, z) to (y, z, x). */
static int true_distance(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z, mpfr_rnd_t mode)
{
    MPFR_DECL_INIT(a, WORKING_BITS);
    MPFR_DECL_INIT(b, WORKING_BITS);
    MPFR_DECL_INIT(c, WORKING_BITS);
    mpfr_sub(a, x, y, mode);
    mpfr_sub(b, y, z, mode);
    mpfr_sub(c, z, x, mode);
    return true_length(out, a, b, c, mode);
}

/* The first component. */
static int true_normalize(mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr z,
                          mpfr_rnd_t mode)
{
    true_length(out, x, y, z, mode);
    if (mpfr_zero_p(out)) {
        return mpfr_set(out, x, mode);
    }
    if (mpfr_inf_p(out) && mpfr_inf_p(x)) {
        mpfr_sqrt_ui(out, 1UL + (mpfr_inf_p(y) != 0) + (mpfr_inf_p(z) != 0), mode);
        return mpfr_si_div(out, mpfr_sgn(x), out, mode);
    }
    return mpfr_div(out, x, out, mode);
}

static bool both_zero(double x, double y)
{
    return x == 0 && y == 0;
}

/* There fract must not round up to 1, which the known answers test. */
static bool just_below_zero(double x, double y)
{
    (void)y;
    return x < 0 && x > -0x1p-11;
}

static bool not_finite(double x, double y)
{
    (void)y;
    return !isfinite(x);
}

static bool zero_or_not_finite(double x, double y)
{
    return x == 0 || not_finite(x, y);
}

#define ONE(f, truth) .name = #f, .expression = #f "(x)", .of_one = (truth)
#define TWO(f, truth) .name = #f, .expression = #f "(x, y)", .of_two = (truth)
#define WITH_INT(f, truth) .name = #f, .expression = #f "(x, n)", .with_int = (truth)
#define LIMITS(wide, of_half) .limit = {wide, wide, of_half}
#define EXACT LIMITS(0, 0)
#define ROUNDED LIMITS(0.5, 0.5)
#define IN_FLOAT(ulps) .promise = {ulps}
#define IN_DOUBLE(ulps) .promise[TWIN_PRECISION_DOUBLE] = (ulps)
#define HALF_FORM .limit = {8192, -1, -1}
#define NATIVE_FORM .limit = {NAN, -1, -1}
#define FAST_FORMS(KIND, f, truth, ulps)                                                           \
    {KIND(half_##f, truth), HALF_FORM, .promise = {ulps}},                                         \
    {                                                                                              \
        KIND(native_##f, truth), NATIVE_FORM, .promise = { ulps }                                  \
    }

const twin_math_function twin_math_functions[] = {
    {ONE(acos, mpfr_acos), LIMITS(4, 2), IN_FLOAT(2)},
    {ONE(acosh, mpfr_acosh), LIMITS(4, 2), IN_DOUBLE(1.1)},
    {ONE(acospi, mpfr_acospi), LIMITS(5, 2), IN_DOUBLE(2)},
    {ONE(asin, mpfr_asin), LIMITS(4, 2), IN_FLOAT(3)},
    {ONE(asinh, mpfr_asinh), LIMITS(4, 2), IN_DOUBLE(1.1)},
    {ONE(asinpi, mpfr_asinpi), LIMITS(5, 2), IN_DOUBLE(2)},
    {ONE(atan, mpfr_atan), LIMITS(5, 2), .promise = {3, 3}},
    {TWO(atan2, mpfr_atan2), LIMITS(6, 2), .promise = {4, 3}},
    {TWO(atan2pi, mpfr_atan2pi), LIMITS(6, 2), IN_DOUBLE(3)},
    {ONE(atanh, mpfr_atanh), LIMITS(5, 2)},
    {ONE(atanpi, mpfr_atanpi), LIMITS(5, 2), IN_DOUBLE(3)},
    {ONE(cbrt, mpfr_cbrt), LIMITS(2, 2)},
    {ONE(ceil, mpfr_rint_ceil), EXACT},
    {ONE(cos, mpfr_cos), LIMITS(4, 2), .promise = {2, 2}},
    {ONE(cosh, mpfr_cosh), LIMITS(4, 2), .promise = {2, 1.1}},
    {ONE(cospi, mpfr_cospi), LIMITS(4, 2)},
    {ONE(degrees, true_degrees), LIMITS(2, 2)},
    {"distance (3)", "distance((T3)(x, y, z), (T3)(y, z, x))", .of_three = true_distance,
     .limit = {8.5, 11.5, 6}, IN_DOUBLE(2.5)},
    {ONE(erf, mpfr_erf), LIMITS(16, 4), IN_FLOAT(2)},
    {ONE(erfc, mpfr_erfc), LIMITS(16, 4), IN_FLOAT(6)},
    {ONE(exp, mpfr_exp), LIMITS(3, 2)},
    {ONE(exp10, mpfr_exp10), LIMITS(3, 2)},
    {ONE(exp2, mpfr_exp2), LIMITS(3, 2)},
    {ONE(expm1, mpfr_expm1), LIMITS(3, 2)},
    {ONE(fabs, mpfr_abs), EXACT},
    {TWO(fdim, mpfr_dim), ROUNDED},
    {ONE(floor, mpfr_rint_floor), EXACT},
    {"fma", "fma(x, y, z)", .of_three = mpfr_fma, ROUNDED},
    {TWO(fmax, mpfr_max), EXACT, .open = both_zero},
    {TWO(fmin, mpfr_min), EXACT, .open = both_zero},
    {TWO(fmod, mpfr_fmod), EXACT},
    {"fract", "fract(x, &t)", true_fract, ROUNDED, .open = just_below_zero},
    {"frexp", "frexp(x, &k)", true_frexp, EXACT},
    {"frexp, exponent", "(frexp(x, &k), k)", true_frexp_exponent, EXACT},
    {TWO(hypot, mpfr_hypot), LIMITS(4, 2), IN_FLOAT(2)},
    {ONE(ilogb, true_logb), EXACT, .open = zero_or_not_finite},
    {WITH_INT(ldexp, mpfr_mul_2si), ROUNDED},
    {"length (3)", "length((T3)(x, y, z))", .of_three = true_length, .limit = {4.25, 8.5, 1.75},
     IN_DOUBLE(2)},
    {ONE(lgamma, true_lgamma), LIMITS(NAN, NAN), .absolute_below_one = true},
    {"lgamma_r, sign", "(lgamma_r(x, &k), k)", true_lgamma_sign, EXACT, .open = not_finite},
    {ONE(log, mpfr_log), LIMITS(3, 2)},
    {ONE(log10, mpfr_log10), LIMITS(3, 2)},
    {ONE(log1p, mpfr_log1p), LIMITS(2, 2)},
    {ONE(log2, mpfr_log2), LIMITS(3, 2), IN_FLOAT(2)},
    {ONE(logb, true_logb), EXACT},
    {TWO(maxmag, true_maxmag), EXACT, .open = both_zero},
    {TWO(minmag, true_minmag), EXACT, .open = both_zero},
    {"modf", "modf(x, &t)", true_modf, EXACT},
    {"normalize (3)", "normalize((T3)(x, y, z)).x", .of_three = true_normalize,
     .limit = {5, 7.5, 4}, IN_DOUBLE(3)},
    {TWO(pow, mpfr_pow), LIMITS(16, 4)},
    {WITH_INT(pown, mpfr_pow_si), LIMITS(16, 4)},
    {TWO(powr, true_powr), LIMITS(16, 4)},
    {ONE(radians, true_radians), LIMITS(2, 2)},
    {TWO(remainder, mpfr_remainder), EXACT},
    {"remquo, quotient", "(remquo(x, y, &k), k)", .of_two = true_quotient, EXACT},
    {ONE(rint, mpfr_rint_roundeven), EXACT},
    {WITH_INT(rootn, mpfr_rootn_si), LIMITS(16, 4), IN_DOUBLE(1.5)},
    {ONE(round, mpfr_rint_round), EXACT},
    {ONE(rsqrt, true_rsqrt), LIMITS(2, 1), .promise = {1.5, 1.5}},
    {ONE(sin, mpfr_sin), LIMITS(4, 2), .promise = {2, 2}},
    {"sincos, cosine", "(sincos(x, &t), t)", mpfr_cos, LIMITS(4, 2), .promise = {2, 2}},
    {ONE(sinh, mpfr_sinh), LIMITS(4, 2), .promise = {2, 1.1}},
    {ONE(sinpi, mpfr_sinpi), LIMITS(4, 2)},
    {ONE(sqrt, mpfr_sqrt), .limit = {3, 0.5, 1.5}, .promise[TWIN_PRECISION_HALF] = 0.5},
    {ONE(tan, mpfr_tan), LIMITS(5, 2.25), IN_FLOAT(3)},
    {ONE(tanh, mpfr_tanh), LIMITS(5, 2), IN_FLOAT(2)},
    {ONE(tanpi, mpfr_tanpi), LIMITS(6, 2), IN_DOUBLE(2)},
    {ONE(tgamma, mpfr_gamma), LIMITS(16, 4), IN_DOUBLE(1.5)},
    {ONE(trunc, mpfr_rint_trunc), EXACT},

    FAST_FORMS(ONE, cos, mpfr_cos, 3.5),
    FAST_FORMS(TWO, divide, mpfr_div, 0),
    FAST_FORMS(ONE, exp, mpfr_exp, 0),
    FAST_FORMS(ONE, exp10, mpfr_exp10, 3.5),
    FAST_FORMS(ONE, exp2, mpfr_exp2, 3.5),
    FAST_FORMS(ONE, log, mpfr_log, 3.5),
    FAST_FORMS(ONE, log10, mpfr_log10, 3.5),
    FAST_FORMS(ONE, log2, mpfr_log2, 3.5),
    {TWO(half_powr, true_powr), HALF_FORM},
    {TWO(native_powr, true_powr), NATIVE_FORM, .promise = {512}},
    FAST_FORMS(ONE, recip, true_recip, 0),
    FAST_FORMS(ONE, rsqrt, true_rsqrt, 1.5),
    FAST_FORMS(ONE, sin, mpfr_sin, 3.5),
    FAST_FORMS(ONE, sqrt, mpfr_sqrt, 0),
    FAST_FORMS(ONE, tan, mpfr_tan, 3.5),
};

const size_t twin_math_function_count = sizeof twin_math_functions / sizeof *twin_math_functions;

double twin_math_bound(const twin_math_function *function, twin_precision precision)
{
    double promise = function->promise[precision];
    return fmin(function->limit[precision], promise > 0 ? promise : 1);
}

bool twin_math_offered(const twin_math_function *function, twin_precision precision)
{
    return !(function->limit[precision] < 0);
}
