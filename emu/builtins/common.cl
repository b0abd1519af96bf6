/* The common functions, on floating types. */

DECLARE_UNDEFINED_IF(__undefined_if_reversed, SCALARS,
                     "clamp's lower bound is above its upper bound")
DECLARE_UNDEFINED_IF(__undefined_if_nan, FLOATS,
                     "min and max are undefined for a NaN; fmin and fmax are not")
DECLARE_UNDEFINED_IF(__undefined_if_no_step, FLOATS,
                     "smoothstep needs edge0 < edge1, and no NaN")

__for(T: FLOATING_N) __each
T clamp(T x, T low, T high)
{
    return __undefined_if_reversed(fmin(fmax(x, low), high), low > high);
}

/* The specification leaves infinities undefined too. No device differs on them, and a search for
 * the least value usually starts from one, so they pass. */
__for(T: FLOATING_N) __each
T max(T x, T y)
{
    return __undefined_if_nan(fmax(x, y), x != x || y != y);
}

__for(T: FLOATING_N) __each
T min(T x, T y)
{
    return __undefined_if_nan(fmin(x, y), x != x || y != y);
}

/* These serve the integers as well. */
__for(T: ANY_V) T clamp(T x, __scalar(T) low, __scalar(T) high)
{
    return clamp(x, (T)low, (T)high);
}

__for(T: ANY_V) T max(T x, __scalar(T) y)
{
    return max(x, (T)y);
}

__for(T: ANY_V) T min(T x, __scalar(T) y)
{
    return min(x, (T)y);
}

/* 2 ULPs, and one for the twin's own rounded factor and product. */
#define SCALED(name, factor)                                                                       \
    __for(T: FLOATING_N) __each T name(T x)                                                        \
    {                                                                                              \
        __if (sizeof(T) == 8) {                                                                    \
            return __inexact(x * (factor), 3.0f);                                                  \
        } else {                                                                                   \
            return __inexact((T)((float)x * (float)(factor)), 3.0f);                               \
        }                                                                                          \
    }

SCALED(degrees, 57.295779513082320877)
SCALED(radians, 0.017453292519943295769)

/* A value that the specification's formula, computed in T, does not give if `step` overflows. */
__for(T: FLOATS) T __unless_overflow(T value, double step)
{
    return __tolerance(value, __fabs(step) > LARGEST(T) ? (T)INFINITY : (T)0);
}

/* The specification gives the formula, and then calls a weight outside [0, 1] undefined. Devices
 * follow the formula and kernels extrapolate with it, so that passes. The limit is 1e-3, to which
 * large values add the roundings of this formula, or of x (1 - a) + y a. */
__for(T: FLOATING_N) __each
T mix(T x, T y, T a)
{
    T blend = (T)__fmuladd(__widen(y) - __widen(x), __widen(a), __widen(x));
    double size = (__fabs((double)x) + __fabs((double)y)) * (1.0 + __fabs((double)a));
    blend = __abs_error(blend, (T)(1e-3 + 2.0 * EPSILON(T) * size));
    double step = ((double)y - (double)x) * __fmax(1.0, __fabs((double)a));
    return __unless_overflow(blend, __fabs((double)x) == (double)INFINITY ? (double)x : step);
}

__for(T: FLOATING_V) T mix(T x, T y, __scalar(T) a)
{
    return mix(x, y, (T)a);
}

__for(T: FLOATING_N) __each
T sign(T x)
{
    T unit = copysign((T)1, x);
    return x != x ? (T)0 : x == 0 ? x : unit;
}

__for(T: FLOATING_N) __each
T step(T edge, T x)
{
    return x < edge ? (T)0 : (T)1;
}

__for(T: FLOATING_V) T step(__scalar(T) edge, T x)
{
    return step((T)edge, x);
}

__for(T: float double) T __hermite_step(T edge0, T edge1, T x)
{
    T t = __fmin(__fmax((x - edge0) / (edge1 - edge0), (T)0), (T)1);
    return t * t * ((T)3 - (T)2 * t);
}

/* The limit is 1e-5, to which the formula's own roundings are added. */
__for(T: FLOATING_N) __each
T smoothstep(T edge0, T edge1, T x)
{
    T result = (T)__hermite_step(__widen(edge0), __widen(edge1), __widen(x));
    result = __abs_error(result, (T)(1e-5f + 8.0f * EPSILON(T)));
    result = __unless_overflow(result, (double)edge1 - (double)edge0);
    return __undefined_if_no_step(result, !(edge0 < edge1) || x != x);
}

__for(T: FLOATING_V) T smoothstep(__scalar(T) edge0, __scalar(T) edge1, T x)
{
    return smoothstep((T)edge0, (T)edge1, x);
}
