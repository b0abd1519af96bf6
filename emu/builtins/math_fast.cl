/* The half_ and native_ functions, which take float.
 *
 * half_ functions are within 8192 ULPs. The accuracy of native_ ones is the device's choice; they
 * get the same 8192 ULPs here, and an absolute error where hardware keeps only that. Both kinds may
 * flush subnormals, even on a device that otherwise keeps them. */

/* What flushing can do to a result with `x` among its arguments. */
float __flush_error(float x)
{
    return x != 0 && __fabs(x) < FLT_MIN ? INFINITY : FLT_MIN;
}

/* Hardware multiplies by the reciprocal, which it flushes for the largest divisors. */
float __divide_error(float x, float y)
{
    return __flush_error(x) + __flush_error(y) + (__fabs(y) > 0x1p126f ? __fabs(x / y) : 0.0f);
}

/* Outside its domain, a native_ function gives what the device chooses. */
float __open_if_nan(float x)
{
    return __either(x, x != x ? 0.0f : x);
}

#define FAST(name, parameters, value, error)                                                       \
    __for(T: FLOAT_N) __each T name parameters                                                     \
    {                                                                                              \
        T result = value;                                                                          \
        return __loose(result, 8192.0f + 4.0f, error);                                             \
    }
#define NATIVE(name, parameters, value, error) FAST(name, parameters, __open_if_nan(value), error)
#define HALF_AND_NATIVE(name, value, error, native_error)                                          \
    FAST(half_##name, (T x), value, error)                                                         \
    NATIVE(native_##name, (T x), value, error + native_error)

HALF_AND_NATIVE(exp, __exp(x), FLT_MIN, 0.0f)
HALF_AND_NATIVE(exp10, __quick_exp10(x), FLT_MIN, 0.0f)
HALF_AND_NATIVE(exp2, __exp2(x), FLT_MIN, 0.0f)
HALF_AND_NATIVE(log, __log(x), __flush_error(x), 0x1p-11f)
HALF_AND_NATIVE(log10, __log2(x) * (float)(M_LN2 / M_LN10), __flush_error(x), 0x1p-11f)
HALF_AND_NATIVE(log2, __log2(x), __flush_error(x), 0x1p-11f)
HALF_AND_NATIVE(recip, 1.0f / x, __flush_error(x), 0.0f)
HALF_AND_NATIVE(rsqrt, __rsqrt(x), __flush_error(x), 0.0f)
HALF_AND_NATIVE(sqrt, __sqrt(x), __flush_error(x), 0.0f)

FAST(half_divide, (T x, T y), x / y, __divide_error(x, y))
NATIVE(native_divide, (T x, T y), x / y, __divide_error(x, y))

DECLARE_UNDEFINED_IF(__undefined_if_wide_angle, float,
                     "half_sin, half_cos and half_tan take angles up to 2^16 only")

float __half_angle(float x)
{
    return __undefined_if_wide_angle(x, __fabs(x) > 0x1p16f && __fabs(x) < INFINITY);
}

FAST(half_cos, (T x), __cos(__half_angle(x)), FLT_MIN)
FAST(half_sin, (T x), __sin(__half_angle(x)), FLT_MIN)
FAST(half_tan, (T x), __tan(__half_angle(x)), FLT_MIN)
NATIVE(native_cos, (T x), __cos(x), __wave_error(x * M_1_PI_F))
NATIVE(native_sin, (T x), __sin(x), __wave_error(x * M_1_PI_F))
NATIVE(native_tan, (T x), __tan(x), __tangent_error(x * M_1_PI_F, result))

FAST(half_powr, (T x, T y), __powr(x, y), __flush_error(x) + __flush_error(y))

DECLARE_IMPLEMENTATION_DEFINED_IF(__chosen_if_negative_base, float,
                                  "native_powr takes no negative base")

/* As hardware does it, so the error of the logarithm grows with the power. */
__for(T: FLOAT_N) __each
T native_powr(T x, T y)
{
    T result = __open_if_nan(__exp2(y * __log2(x)));
    result = __loose(result, 8192.0f * (1.0f + __fabs(y)), __flush_error(x));
    return __chosen_if_negative_base(__either(result, x == 0 && y <= 0 ? 1.0f : result), x < 0);
}
