/* The __builtin_ functions of GCC and Clang for C's maths library, and for whole vectors. Each has
 * the accuracy of the function of OpenCL C that it stands for. */

#define FORWARD(heading, Result, name, parameters, value)                                          \
    heading Result __builtin_##name parameters                                                     \
    {                                                                                              \
        return value;                                                                              \
    }

/* C's names: with the suffix f for float, none for double, and for some f16 for half. */

#define C_NAMES(Result, name, parameters, value)                                                   \
    FORWARD(__for(T: float), Result, name##f, parameters, value)                                   \
    FORWARD(__for(T: double), Result, name, parameters, value)
#define C_NAMES_WITH_POINTER(name, parameters, value)                                              \
    FORWARD(__for(T: float, A: WRITABLE_SPACES), T, name##f, parameters, value)                    \
    FORWARD(__for(T: double, A: WRITABLE_SPACES), T, name, parameters, value)
#define C_1(name) C_NAMES(T, name, (T x), name(x))
#define C_2(name) C_NAMES(T, name, (T x, T y), name(x, y))
#define HALF_1(name) C_1(name) FORWARD(, half, name##f16, (half x), name(x))
#define HALF_2(name) C_2(name) FORWARD(, half, name##f16, (half x, half y), name(x, y))

C_1(acos) C_1(acosh) C_1(asin) C_1(asinh) C_1(atan) C_1(atanh) C_1(cbrt) C_1(cosh) C_1(erf)
C_1(erfc) C_1(exp10) C_1(expm1) C_1(lgamma) C_1(log1p) C_1(logb) C_1(sinh) C_1(tan) C_1(tanh)
C_1(tgamma)
C_2(atan2) C_2(fdim) C_2(hypot) C_2(nextafter) C_2(remainder)
HALF_1(ceil) HALF_1(cos) HALF_1(exp) HALF_1(exp2) HALF_1(fabs) HALF_1(floor) HALF_1(log)
HALF_1(log10) HALF_1(log2) HALF_1(rint) HALF_1(round) HALF_1(sin) HALF_1(sqrt) HALF_1(trunc)
HALF_2(copysign) HALF_2(fmax) HALF_2(fmin) HALF_2(fmod) HALF_2(pow)

C_NAMES(T, fma, (T a, T b, T c), fma(a, b, c))
FORWARD(, half, fmaf16, (half a, half b, half c), fma(a, b, c))
C_NAMES(T, nearbyint, (T x), rint(x))
C_NAMES(T, roundeven, (T x), rint(x))
C_NAMES(long, lrint, (T x), (long)rint(x))
C_NAMES(long, llrint, (T x), (long)rint(x))
C_NAMES(long, lround, (T x), (long)round(x))
C_NAMES(long, llround, (T x), (long)round(x))
C_NAMES(T, ldexp, (T x, int n), ldexp(x, n))
C_NAMES(T, scalbn, (T x, int n), ldexp(x, n))
C_NAMES(int, ilogb, (T x), __either(ilogb(x), isnan(x) ? INT_MIN : ilogb(x))) /* as C libraries do */
C_NAMES(T, powi, (T x, int n), __inexact(pown(x, n), (float)abs(n))) /* by multiplying */
C_NAMES_WITH_POINTER(frexp, (T x, A int *exponent), frexp(x, exponent))
C_NAMES_WITH_POINTER(modf, (T x, A T *whole), modf(x, whole))

#define HALF_ACCESS(suffix, T)                                                                     \
    FORWARD(__for(A: READABLE_SPACES), T, load_half##suffix, (const A half *p), vload_half(0, p))  \
    __for(A: WRITABLE_SPACES) void __builtin_store_half##suffix(T x, A half *p)                    \
    {                                                                                              \
        vstore_half(x, 0, p);                                                                      \
    }

HALF_ACCESS(f, float)
HALF_ACCESS(, double)

/* Tests and comparisons, for any floating type. */

#define TEST_1(name) FORWARD(__for(T: FLOATS), int, name, (T x), name(x))
#define TEST_2(name)                                                                               \
    FORWARD(__for(T: FLOATS, U: FLOATS), int, name, (T x, U y), name((double)x, (double)y))

TEST_1(isfinite) TEST_1(isinf) TEST_1(isnan) TEST_1(isnormal) TEST_1(signbit)
TEST_2(isgreater) TEST_2(isgreaterequal) TEST_2(isless) TEST_2(islessequal) TEST_2(islessgreater)
TEST_2(isunordered)

FORWARD(, int, signbitf, (float x), signbit(x))
FORWARD(__for(T: FLOATS), int, isinf_sign, (T x), isinf(x) ? 1 - 2 * signbit(x) : 0)

__for(T: FLOATS)
int __builtin_fpclassify(int if_nan, int if_infinite, int if_normal, int if_tiny, int if_zero, T x)
{
    int if_finite = isnormal(x) ? if_normal : x == 0 ? if_zero : if_tiny;
    return isnan(x) ? if_nan : isinf(x) ? if_infinite : if_finite;
}

/* On each component. A scalar that is narrower than int is promoted, as in Clang 15. */

#define PROMOTED_N int uint long ulong INTEGER_V
#define EACH(types, name, parameters, value)                                                               \
    FORWARD(__for(T: types), T, elementwise_##name, parameters, value)
#define EACH_1(name) EACH(FLOATING_N, name, (T x), name(x))
#define EACH_2(name) EACH(FLOATING_N, name, (T x, T y), name(x, y))

EACH_1(acos) EACH_1(asin) EACH_1(atan) EACH_1(ceil) EACH_1(cos) EACH_1(cosh) EACH_1(exp)
EACH_1(exp10) EACH_1(exp2) EACH_1(floor) EACH_1(log) EACH_1(log10) EACH_1(log2) EACH_1(rint)
EACH_1(round) EACH_1(sin) EACH_1(sinh) EACH_1(sqrt) EACH_1(tan) EACH_1(tanh) EACH_1(trunc)
EACH_2(atan2) EACH_2(copysign) EACH_2(fmod) EACH_2(pow)

EACH(FLOATING_N, nearbyint, (T x), rint(x))
EACH(FLOATING_N, roundeven, (T x), rint(x))
EACH(FLOATING_N, fma, (T a, T b, T c), fma(a, b, c))
EACH(FLOATING_N, abs, (T x), fabs(x))
EACH(FLOATING_N, max, (T x, T y), fmax(x, y))
EACH(FLOATING_N, min, (T x, T y), fmin(x, y))
EACH(PROMOTED_N, abs, (T x), __as(T, abs(x)))
EACH(PROMOTED_N, max, (T x, T y), max(x, y))
EACH(PROMOTED_N, min, (T x, T y), min(x, y))
EACH(PROMOTED_N, add_sat, (T x, T y), add_sat(x, y))
EACH(PROMOTED_N, sub_sat, (T x, T y), sub_sat(x, y))
EACH(INTEGER_N, popcount, (T x), popcount(x))

/* Whether these saturate at their own width or at that of int depends on Clang's version. */
#define NARROW_SATURATION(name)                                                                    \
    FORWARD(__for(T: char uchar short ushort), int, elementwise_##name, (T x, T y),                \
            __either(name((int)x, (int)y), (int)name(x, y)))

NARROW_SATURATION(add_sat)
NARROW_SATURATION(sub_sat)

/* Over all components. `combined` is an expression of `all`, the result so far, and `next`. */

#define REDUCE(types, name, combined)                                                              \
    __for(T: types) __scalar(T) __builtin_reduce_##name(T x)                                       \
    {                                                                                              \
        __scalar(T) all = x[0];                                                                    \
        __repeat (I, __components(T) - 1) {                                                        \
            __scalar(T) next = x[I + 1];                                                           \
            all = (__scalar(T))(combined);                                                         \
        }                                                                                          \
        return all;                                                                                \
    }

REDUCE(INTEGER_V, add, all + next)
REDUCE(INTEGER_V, mul, all * next)
REDUCE(INTEGER_V, and, all & next)
REDUCE(INTEGER_V, or, all | next)
REDUCE(INTEGER_V, xor, all ^ next)
REDUCE(INTEGER_V, max, max(all, next))
REDUCE(INTEGER_V, min, min(all, next))
REDUCE(FLOATING_V, max, fmax(all, next))
REDUCE(FLOATING_V, min, fmin(all, next))
