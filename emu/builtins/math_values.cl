/* The values of the elementary functions, for float and double, with nothing said about a device's
 * freedom: math.cl adds that. They are SLEEF's, extended here to the whole range of arguments, or
 * for the commonest ones the twin's own (emu/emit/support/elementary.h).
 *
 * The checks widen each result of those, so conditions are on arguments wherever they can be. */

#define ALIKE_1(name, text) __for(T: float double) __op(math, text) T name(T x);
#define OWN_FLOAT_1(name, text)                                                                    \
    __op(math, "own " text) float name(float x);                                                   \
    __op(math, text) double name(double x);
#define OWN_FLOAT_2(name, text)                                                                    \
    __op(math, "own " text) float name(float x, float y);                                          \
    __op(math, text) double name(double x, double y);

/* Right for every argument. */
OWN_FLOAT_1(__acos, "acos_u10")
OWN_FLOAT_1(__asin, "asin_u10")
ALIKE_1(__atan, "own atan_u10")
__for(T: float double) __op(math, "own atan2_u10") T __atan2(T y, T x);
OWN_FLOAT_1(__cbrt, "cbrt_u10")
ALIKE_1(__cos, "own cos_u10")
OWN_FLOAT_1(__erf, "erf_u10")
OWN_FLOAT_1(__erfc, "erfc_u15")
ALIKE_1(__exp10, "exp10_u10")
OWN_FLOAT_1(__exp2, "exp2_u10")
ALIKE_1(__expm1, "expm1_u10")
OWN_FLOAT_2(__hypot, "hypot_u05")
ALIKE_1(__log, "own log_u10")
ALIKE_1(__log10, "log10_u10")
OWN_FLOAT_1(__log2, "log2_u10")
ALIKE_1(__sin, "own sin_u10")

/* Right in float; in double they overflow early. */
__op(math, "own exp_u10") float __exp(float x);
__op(math, "own pow_u10") float __pow(float x, float y);
__op(math, "own exp_u10") double __moderate_exp(double x);
__op(math, "own pow_u10") double __moderate_pow(double x, double y);

/* Less accurate in float. */
__op(math, "lgamma_u10") double __lgamma(double x);

/* Right over part of the range. */
ALIKE_1(__sleef_acosh, "acosh_u10")
ALIKE_1(__sleef_asinh, "asinh_u10")
ALIKE_1(__sleef_atanh, "atanh_u10")
OWN_FLOAT_1(__moderate_cosh, "cosh_u10")
OWN_FLOAT_1(__moderate_cospi, "cospi_u05")
ALIKE_1(__sleef_log1p, "log1p_u10")
OWN_FLOAT_1(__moderate_sinh, "sinh_u10")
OWN_FLOAT_1(__moderate_sinpi, "sinpi_u05")
OWN_FLOAT_1(__moderate_tan, "tan_u10")
OWN_FLOAT_1(__moderate_tanh, "tanh_u10")
ALIKE_1(__sleef_tgamma, "tgamma_u10")

/* Faster, and within 3.5 ULPs. */
ALIKE_1(__quick_exp10, "exp10_u35")

#define FLOAT_THROUGH_DOUBLE(name)                                                                 \
    float name(float x)                                                                            \
    {                                                                                              \
        return (float)name((double)x);                                                             \
    }

FLOAT_THROUGH_DOUBLE(__acosh)
FLOAT_THROUGH_DOUBLE(__acospi)
FLOAT_THROUGH_DOUBLE(__asinh)
FLOAT_THROUGH_DOUBLE(__asinpi)
FLOAT_THROUGH_DOUBLE(__atanpi)
FLOAT_THROUGH_DOUBLE(__lgamma)
FLOAT_THROUGH_DOUBLE(__tanpi)
FLOAT_THROUGH_DOUBLE(__tgamma)

/* Below the limits these round to x. SLEEF may miss the last bit there, and lose the sign. */
#define ITSELF_WHEN_TINY(name, sleef, float_limit, double_limit)                                   \
    __for(T: float double) T name(T x)                                                             \
    {                                                                                              \
        T y = sleef(x);                                                                            \
        return __fabs(x) < (sizeof(T) == 4 ? float_limit : double_limit) ? x : y;                  \
    }

ITSELF_WHEN_TINY(__atanh, __sleef_atanh, 0x1p-13f, 0x1p-27f)
ITSELF_WHEN_TINY(__moderate_asinh, __sleef_asinh, 0x1p-13f, 0x1p-27f)
ITSELF_WHEN_TINY(__moderate_log1p, __sleef_log1p, 0x1p-24f, 0x1p-53f)
ITSELF_WHEN_TINY(__tan, __moderate_tan, 0x1p-13f, 0x1p-27f)
ITSELF_WHEN_TINY(__tanh, __moderate_tanh, 0x1p-13f, 0x1p-27f)

/* Hyperbolic functions. */

/* SLEEF squares the argument. Long before that overflows, both functions are log(2 x). */
double __acosh(double x)
{
    if (x > 0x1p500) {
        return __log(x) + M_LN2;
    }
    return __sleef_acosh(x);
}

double __asinh(double x)
{
    if (__fabs(x) > 0x1p500) {
        return __copysign(__log(__fabs(x)) + M_LN2, x);
    }
    return __moderate_asinh(x);
}

/* Past 709 SLEEF overflows early. There both functions are exp(x) / 2, so take a step back, of
 * about log(16) and short enough to subtract exactly, and multiply by its exponential. */
#define HYPERBOLIC(name, moderate)                                                                 \
    double name(double x)                                                                          \
    {                                                                                              \
        bool large = __fabs(x) > 709.0;                                                            \
        double back = x - __copysign(0x1.62e42fefa3a00p1, x);                                      \
        double y = moderate(large ? back : x);                                                     \
        double grown = 16.0 * __fma(y, 0x1.0ca86c3898d11p-47, y);                                  \
        return large ? grown : y;                                                                  \
    }                                                                                              \
    float name(float x)                                                                            \
    {                                                                                              \
        if (__fabs(x) > 88.0f) {                                                                   \
            return (float)name((double)x);                                                         \
        }                                                                                          \
        return moderate(x);                                                                        \
    }

HYPERBOLIC(__cosh, __moderate_cosh)
HYPERBOLIC(__sinh, __moderate_sinh)

/* Angles in half turns. Dividing by the rounded pi keeps the prescribed multiples of 1/4 exact. */

double __acospi(double x)
{
    return __acos(x) / M_PI;
}

double __asinpi(double x)
{
    return __asin(x) / M_PI;
}

double __atanpi(double x)
{
    return __atan(x) / M_PI;
}

__for(T: float double) T __atan2pi(T y, T x)
{
    return (T)(__atan2((double)y, (double)x) / M_PI);
}

/* The same angle in [-1, 1], exactly. */
__for(T: float double) T __within_one_turn(T x)
{
    return x - (T)2 * __rint((T)0.5f * x);
}

__for(T: float double) T __sinpi(T x)
{
    T angle = __within_one_turn(x);
    T sine = __moderate_sinpi(angle);
    T of_tiny = x * (T)M_PI;
    T of_whole = __copysign((T)0, x);
    sine = __fabs(x) < (T)(sizeof(T) == 4 ? 0x1p-100 : 0x1p-900) ? of_tiny : sine;
    return angle == __rint(angle) ? of_whole : sine;
}

__for(T: float double) T __cospi(T x)
{
    T angle = __within_one_turn(x);
    T cosine = __moderate_cospi(angle);
    return __fabs(angle) == (T)0.5f ? (T)0 : cosine;
}

/* The signs of the zeros above give those prescribed for the zeros and poles here. */
double __tanpi(double x)
{
    return __sinpi(x) / __cospi(x);
}

/* Exponentials, logarithms, powers and roots. */

/* SLEEF overflows a few millionths early. Stop short of that, and multiply by the rest. */
double __exp(double x)
{
    if (x > 709.78) {
        double most = __moderate_exp(x - 0x1p-16);
        return __fma(most, 0x1.000080002aaabp-16, most);
    }
    return __moderate_exp(x);
}

__outline double __huge_pow(double x, double y)
{
    double most_of_y = y * (1.0 - 0x1p-26);
    double most = __moderate_pow(x, most_of_y);
    if (most == (double)INFINITY) {
        return most;
    }
    return __fma(most, __expm1((y - most_of_y) * __log(x)), most);
}

double __pow(double x, double y)
{
    double power = __moderate_pow(x, y);
    if (__fabs(power) == (double)INFINITY) {
        return __copysign(__huge_pow(__fabs(x), y), power);
    }
    return power;
}

__for(T: float double) T __log1p(T x)
{
    if (x > (T)0x1p100f) {
        return __log(x);
    }
    return __moderate_log1p(x);
}

double __pown(double x, int n)
{
    return __pow(x, (double)n);
}

float __pown(float x, int n)
{
    if (n < -(1 << 24) || n > 1 << 24) {
        return (float)__pown((double)x, n);
    }
    return __pow(x, (float)n);
}

/* As exp(y log(x)): a NaN wherever that product is one. */
__for(T: float double) T __powr(T x, T y)
{
    T power = __pow(__fabs(x), y);
    bool zero_by_infinite = y == 0 && (x == 0 || x == (T)INFINITY);
    bool infinite_by_zero = x == 1 && __fabs(y) == (T)INFINITY;
    bool valid = x >= 0 && y == y && !zero_by_infinite && !infinite_by_zero;
    return valid ? power : (T)NAN;
}

__for(T: float double) T __rootn(T x, int n)
{
    double size = __fabs((double)x);
    double exponent = 1.0 / (double)n;
    double root = __pow(size, exponent);
    __if (sizeof(T) == 8) {
        /* Make up for the rounding of 1 / n, which log(x) magnifies. */
        double lost = __fma(-exponent, (double)n, 1.0) * exponent;
        double corrected = __fma(root, lost * __log(size), root);
        root = lost != 0 && size > 0 && size < (double)INFINITY ? corrected : root;
    }
    bool odd = (n & 1) != 0;
    T result = __copysign((T)root, odd ? x : (T)1);
    return n == 0 || (x < 0 && !odd) ? (T)NAN : result;
}

__for(T: float double) T __rsqrt(T x)
{
    return (T)1 / __sqrt(x);
}

/* The gamma function. */

/* It is negative between an odd negative integer and the next one up. */
__for(T: float double) bool __gamma_is_negative(T x)
{
    T below = __floor(x);
    return x < 0 && __floor((T)0.5f * below) * (T)2 != below;
}

/* By gamma(x + 1) = x gamma(x), 24 times. The product is kept in two words. */
__outline double __tiny_tgamma(double x)
{
    double product = 1.0, lost = 0.0;
    for (double factor = x; factor < x + 24.0; factor += 1.0) {
        double next = product * factor;
        lost = __fma(lost, factor, __fma(product, factor, -next));
        product = next;
    }
    double gamma = __sleef_tgamma(x + 24.0);
    double quotient = gamma / product;
    double rest = __fma(-quotient, lost, __fma(-quotient, product, gamma));
    return __copysign(quotient + rest / product, quotient);
}

/* SLEEF loses digits of a result that is about to underflow, and the sign of one that has. */
double __tgamma(double x)
{
    if (x < -170.0 && x > -190.0) {
        return __tiny_tgamma(x);
    }
    double y = __sleef_tgamma(x);
    double negative = -__fabs(y);
    return __gamma_is_negative(x) ? negative : y;
}
