/* The maths functions that a device may approximate, each with the limit that the specification
 * sets ("Relative Error as ULPs"). math_values.cl computes them. */

/* A limit in ULPs: for float and double, then for half, each in the full and embedded profiles. */
#ifdef __EMBEDDED_PROFILE__
#define LIMIT(full, embedded, half_full, half_embedded) (sizeof(T) == 2 ? half_embedded : embedded)
#else
#define LIMIT(full, embedded, half_full, half_embedded) (sizeof(T) == 2 ? half_full : full)
#endif

/* Before OpenCL C 2.0, unsafe maths lifts the limits of every type. Half of the digits are assumed
 * of double and half; float is dealt with below. */
#if defined(__CLTWIN_UNSAFE_MATH__) && __OPENCL_C_VERSION__ < 200
#define ULPS(a, b, c, d) BY_PRECISION(T, 32, LIMIT(a, b, c, d), 1 << 27)
#else
#define ULPS(a, b, c, d) LIMIT(a, b, c, d)
#endif

#ifdef __CLTWIN_UNSAFE_MATH__
#define RELAXED (sizeof(T) == 4)
#else
#define RELAXED 0
#endif

/* The limits for unsafe maths came with OpenCL C 2.0. Before it there are none, and Intel's runtime
 * uses its native_ functions, so there each function gets at least what math_fast.cl gives those. */
#if __OPENCL_C_VERSION__ < 200
#define AT_LEAST_NATIVE(limit, native) __fmax((float)(limit), native)
#else
#define AT_LEAST_NATIVE(limit, native) (float)(limit)
#endif
#define RELAXED_ULPS(ulps) AT_LEAST_NATIVE(ulps, 8192.0f + 4.0f)

/* Where `prescribed` holds, the result must be exact. The last two arguments replace the others for
 * float under -cl-unsafe-math-optimizations. They cover the "derived" formulas that a device may
 * then use, some of which cancel and so keep only an absolute accuracy. Where `outside` holds, the
 * function has no relaxed limit, or its formula overflows. */
#define APPROXIMATE(name, parameters, value, prescribed, ulps, relaxed_ulps, relaxed_error,        \
                    outside)                                                                       \
    __for(T: FLOATING_N) __each T name parameters                                                  \
    {                                                                                              \
        T result = (T)value;                                                                       \
        __if (RELAXED) {                                                                           \
            T loose = __loose(result, RELAXED_ULPS(relaxed_ulps), relaxed_error);                  \
            return __relaxed_domain(loose, (outside) ? 1.0f : 0.0f);                               \
        } else {                                                                                   \
            return __inexact(result, (prescribed) ? 0.0f : (float)(ulps));                         \
        }                                                                                          \
    }
#define OF_ONE_UP_TO(most, name, prescribed, ulps, relaxed_ulps, relaxed_error)                    \
    APPROXIMATE(name, (T x), __##name(__widen(x)), prescribed, ulps, relaxed_ulps, relaxed_error,  \
                __fabs(x) > most)
#define OF_ONE(name, prescribed, ulps, relaxed_ulps, relaxed_error)                                \
    OF_ONE_UP_TO(FLT_MAX, name, prescribed, ulps, relaxed_ulps, relaxed_error)
#define OF_TWO(name, prescribed, ulps, relaxed_ulps)                                               \
    APPROXIMATE(name, (T x, T y), __##name(__widen(x), __widen(y)), prescribed, ulps,              \
                relaxed_ulps, 0.0f, __is_extreme(x) || __is_extreme(y))
#define OF_ONE_AND_INT(name, prescribed, ulps, relaxed_ulps)                                       \
    APPROXIMATE(name, (T x, __like(int, T) n), __##name(__widen(x), n), prescribed, ulps,          \
                relaxed_ulps, 0.0f, x == 0 && n <= 0)

/* Whether it is outside the domain of a relaxed division. */
bool __is_extreme(float x)
{
    return !(__fabs(x) > 0x1p-62f && __fabs(x) < 0x1p62f);
}

/* A limit is measured from the true value. The checks allow for SLEEF's error; this allows for the
 * roundings that the twin makes after it. */
#define OWN_ROUNDING (sizeof(T) == 8 ? 1 : 0)

/* A relaxed sine or cosine is within 2^-11 over the first half turn, "and larger otherwise". */
float __wave_error(float half_turns)
{
    return 0x1p-11f * __fmax(1.0f, __fabs(half_turns));
}

/* That error in a quotient of the two. Near a pole the cosine may have either sign. */
float __tangent_error(float half_turns, float tangent)
{
    float slope = 1.0f + __fabs(tangent);
    float relative = __wave_error(half_turns) * slope;
    return relative < 0.5f ? 2.0f * relative * slope : INFINITY;
}

#define EXP_RELAXED_ULPS (ULPS(3, 4, 0, 0) + __floor(__fabs(2.0f * x)))
#define LOG_RELAXED_ERROR AT_LEAST_NATIVE(x >= 0.5f && x <= 2.0f ? 0x1p-21f : 0.0f, 0x1p-11f)
#define POW_RELAXED_ULPS(y) (8192.0f + 8.0f * __fabs((float)y))

OF_ONE(acos, x == 1, ULPS(4, 4, 2, 3), 4096, 0.0f)
OF_ONE_UP_TO(0x1p63f, acosh, x == 1, ULPS(4, 4, 2, 3) + OWN_ROUNDING, 8192, 0x1p-11f)
OF_ONE(acospi, x == 1, ULPS(5, 5, 2, 3) + OWN_ROUNDING, 8192, 0.0f)
OF_ONE(asin, x == 0, ULPS(4, 4, 2, 3), 4096, 0.0f)
OF_ONE_UP_TO(0x1p10f, asinh, x == 0, ULPS(4, 4, 2, 3) + OWN_ROUNDING, 8192,
       0x1p-19f * (x < -1.0f ? x * x : 1.0f))
OF_ONE(asinpi, x == 0, ULPS(5, 5, 2, 3) + OWN_ROUNDING, 8192, 0.0f)
OF_ONE(atan, x == 0, ULPS(5, 5, 2, 3), 4096, 0.0f)
OF_TWO(atan2, x == 0 && y > 0, ULPS(6, 6, 2, 3), 8192)
OF_TWO(atan2pi, x == 0 || y == 0, ULPS(6, 6, 2, 3) + OWN_ROUNDING, 8192)
OF_ONE(atanh, x == 0, ULPS(5, 5, 2, 3), 8192, 0x1p-20f)
OF_ONE(atanpi, x == 0, ULPS(5, 5, 2, 3) + OWN_ROUNDING, 8192, 0.0f)
OF_ONE(cbrt, x == 0, ULPS(2, 4, 2, 2), 8192, 0.0f)
OF_ONE(cos, x == 0, ULPS(4, 4, 2, 2), 0, __wave_error(x * M_1_PI_F))
OF_ONE_UP_TO(88.0f, cosh, x == 0, ULPS(4, 4, 2, 3) + OWN_ROUNDING, 8192, 0.0f)
OF_ONE(cospi, x == 0, ULPS(4, 4, 2, 2), 0, __wave_error(x))
OF_ONE(erf, x == 0, ULPS(16, 16, 4, 4), 16, 0.0f)
OF_ONE(erfc, false, ULPS(16, 16, 4, 4) + OWN_ROUNDING, 16, 0.0f)
OF_ONE(exp, x == 0, ULPS(3, 4, 2, 3), EXP_RELAXED_ULPS, 0.0f)
OF_ONE(exp10, x == 0, ULPS(3, 4, 2, 3), 8192, 0.0f)
OF_ONE(exp2, x == 0, ULPS(3, 4, 2, 3), EXP_RELAXED_ULPS, 0.0f)
OF_ONE(expm1, x == 0, ULPS(3, 4, 2, 3), 8192, 0x1p-20f)
OF_TWO(hypot, x == 0 || y == 0, ULPS(4, 4, 2, 3), 4)
OF_ONE(log, x == 1, ULPS(3, 4, 2, 3), ULPS(3, 4, 0, 0), LOG_RELAXED_ERROR)
OF_ONE(log10, x == 1, ULPS(3, 4, 2, 3), ULPS(3, 4, 0, 0), LOG_RELAXED_ERROR)
OF_ONE(log1p, x == 0, ULPS(2, 4, 2, 3), 8192, 0x1p-20f)
OF_ONE(log2, x == 1, ULPS(3, 4, 2, 3), ULPS(3, 4, 0, 0), LOG_RELAXED_ERROR)
OF_ONE_AND_INT(pown, x == 0 || n == 0, ULPS(16, 16, 4, 5), POW_RELAXED_ULPS(n))
OF_TWO(powr, x == 0 || x == 1 || y == 0, ULPS(16, 16, 4, 5), POW_RELAXED_ULPS(y))
OF_ONE_AND_INT(rootn, x == 0, ULPS(16, 16, 4, 5) + OWN_ROUNDING, 8192)
OF_ONE(sin, x == 0, ULPS(4, 4, 2, 2), 0, __wave_error(x * M_1_PI_F))
OF_ONE_UP_TO(88.0f, sinh, x == 0, ULPS(4, 4, 2, 3) + OWN_ROUNDING, 8192, 0x1p-20f)
OF_ONE(sinpi, x == rint(x), ULPS(4, 4, 2, 2) + (sizeof(T) == 2 ? 0 : 1), 0, __wave_error(x))
OF_ONE(tan, x == 0, ULPS(5, 5, 2.25f, 3), 8192, __tangent_error(x * M_1_PI_F, result))
OF_ONE_UP_TO(88.0f, tanh, x == 0, ULPS(5, 5, 2, 3), 8192, 0x1p-20f)
OF_ONE(tanpi, x == rint(x), ULPS(6, 6, 2, 3) + OWN_ROUNDING, 8192, __tangent_error(x, result))
OF_ONE(tgamma, false, ULPS(16, 16, 4, 4) + OWN_ROUNDING, 16, 0.0f)

/* The twin rounds twice, which costs it up to 1.5 ULPs. */
OF_ONE(rsqrt, false, ULPS(2, 4, 1, 1) + (sizeof(T) == 2 ? 0.0f : 1.5f), 5.5f, 0.0f)

DECLARE_UNDEFINED_IF(__undefined_if_relaxed_pow, float,
                     "with unsafe maths, pow is undefined for 0 to the power 0, and for a "
                     "negative base unless the power is a whole number within 2^24")

__for(T: FLOATING_N) __each
T pow(T x, T y)
{
    T result = (T)__pow(__widen(x), __widen(y));
    __if (RELAXED) {
        bool whole = y == __rint(y) && __fabs(y) <= 0x1p24f;
        result = __inexact(result, POW_RELAXED_ULPS(y));
        return __undefined_if_relaxed_pow(result, (x == 0 && y == 0) || (x < 0 && !whole));
    } else {
        return __inexact(result, x == 0 || x == 1 || y == 0 ? 0.0f : (float)ULPS(16, 16, 4, 5));
    }
}

#ifdef __CLTWIN_EXACT_DIVIDE_SQRT__
#define FLOAT_SQRT_ULPS 0
#else
#define FLOAT_SQRT_ULPS ULPS(3, 4, 0, 0)
#endif

__for(T: FLOATING_N) __each
T sqrt(T x)
{
    T result = (T)__sqrt(__widen(x));
    __if (RELAXED) {
        return __inexact(result, RELAXED_ULPS(ULPS(3, 4, 0, 0)));
    } else __if (sizeof(T) == 4 ? FLOAT_SQRT_ULPS : ULPS(0, 4, 1, 1)) {
        return __inexact(result, x == 0 ? 0.0f : (float)ULPS(3, 4, 1.5f, 1.5f));
    } else {
        return result;
    }
}

__for(T: FLOATING_N, A: WRITABLE_SPACES)
T sincos(T x, A T *cosine)
{
    *cosine = cos(x);
    return sin(x);
}

/* The specification sets no limit. Half of the digits is generous, and near the zeros between the
 * negative integers only an absolute error makes sense. */
__for(T: FLOATING_N) __each
T lgamma(T x)
{
    T result = (T)__lgamma(__widen(x));
    return __loose(result, BY_PRECISION(T, 32.0f, 0x1p13f, 0x1p26f),
                   BY_PRECISION(T, 0x1p-5f, 0x1p-11f, 0x1p-26f));
}

/* The edge cases give 0 at the poles, where every driver gives a sign as C does. Nothing is
 * prescribed for a NaN. */
__for(T: FLOAT_N DOUBLE_N) __each
__like(int, T) __gamma_sign(T x)
{
    bool pole = x <= 0 && x == __floor(x);
    int sign = __gamma_is_negative(x) ? -1 : 1;
    bool is_open = pole || x != x;
    return __either(__either(is_open ? 0 : sign, is_open ? 1 : sign), is_open ? -1 : sign);
}

__for(T: FLOATING_N, A: WRITABLE_SPACES)
T lgamma_r(T x, A __like(int, T) *sign)
{
    *sign = __gamma_sign(__widen(x));
    return lgamma(x);
}
