/* The maths functions whose results are exact or correctly rounded. */

#define EXACT(name, operation)                                                                     \
    __for(T: FLOATING_N) __each T name(T x)                                                        \
    {                                                                                              \
        return (T)operation(__widen(x));                                                           \
    }

/* Rounding to whole numbers. */

/* The addend is just under a half, so that the sum cannot round up from below a tie. */
__for(T: float double) T __round(T x)
{
    return __trunc(x + __copysign((T)0.5f - (T)(0.25f * EPSILON(T)), x));
}

EXACT(ceil, __ceil)
EXACT(floor, __floor)
EXACT(rint, __rint)
EXACT(round, __round)
EXACT(trunc, __trunc)

/* The edge cases give -0 where the formula, and every driver, gives +0. */
__for(T: FLOAT_N DOUBLE_N) __each
T __fraction_above_floor(T x, __scalar(T) largest)
{
    T rest = x - __floor(x);
    T zero = __copysign((T)0, x);
    rest = rest > largest ? largest : rest;
    return x == 0 || __fabs(x) == (T)INFINITY ? __either(zero, (T)0) : rest;
}

__for(T: FLOATING_N, A: WRITABLE_SPACES)
T fract(T x, A T *whole)
{
    *whole = floor(x);
    __scalar(T) below_one = (__scalar(T))(1.0 - 0.5 * EPSILON(__scalar(T)));
    return __convert(T, __fraction_above_floor(__widen(x), __widen(below_one)));
}

__for(T: FLOATING_N) __each
T __fraction(T x)
{
    T rest = x - trunc(x);
    return copysign(fabs(x) == (T)INFINITY ? (T)0 : rest, x);
}

__for(T: FLOATING_N, A: WRITABLE_SPACES)
T modf(T x, A T *whole)
{
    *whole = trunc(x);
    return __fraction(x);
}

/* Signs, extremes and products. */

EXACT(fabs, __fabs)

__for(T: FLOATING_N) __each
T copysign(T x, T y)
{
    return (T)__copysign(__widen(x), __widen(y));
}

__for(T: FLOATING_N) __each
T fdim(T x, T y)
{
    T difference = x - y;
    return x <= y ? (T)0 : difference;
}

/* Of two zeros, devices give either: the order of the operands matters for nothing else. */
#define EXTREME(name, operation)                                                                   \
    __for(T: FLOATING_N) __each T name(T x, T y)                                                   \
    {                                                                                              \
        return (T)__either(operation(__widen(x), __widen(y)), operation(__widen(y), __widen(x)));  \
    }                                                                                              \
    __for(T: FLOATING_V) T name(T x, __scalar(T) y)                                                \
    {                                                                                              \
        return name(x, (T)y);                                                                      \
    }

EXTREME(fmax, __fmax)
EXTREME(fmin, __fmin)

__for(T: FLOATING_N) __each
T maxmag(T x, T y)
{
    T a = fabs(x), b = fabs(y), tied = fmax(x, y);
    return a > b ? x : b > a ? y : tied;
}

__for(T: FLOATING_N) __each
T minmag(T x, T y)
{
    T a = fabs(x), b = fabs(y), tied = fmin(x, y);
    return a < b ? x : b < a ? y : tied;
}

__for(T: FLOAT_N DOUBLE_N) __op(fma) T fma(T a, T b, T c);
__for(T: FLOAT_N DOUBLE_N) __op(fmuladd) T mad(T a, T b, T c);

/* In double the sum is exact, or else too far from a tie between halves for that to matter. */
__for(T: HALF_N) __each
T fma(T a, T b, T c)
{
    return (T)((double)a * (double)b + (double)c);
}

__for(T: HALF_N) __each
T mad(T a, T b, T c)
{
    T product = (T)((float)a * (float)b);
    return __either(fma(a, b, c), (T)((float)product + (float)c));
}

/* Exponents and neighbours. */

__for(T: float double) bool __is_finite_nonzero(T x)
{
    return x != 0 && __fabs(x) < (T)INFINITY;
}

/* `exponent` is that of a normal number. */
double __power_of_two(int exponent)
{
    return __as(double, (long)(exponent + 1023) << 52);
}

/* Of a finite number other than 0. */
__for(T: float double) int __exponent(T x)
{
    bool tiny = __fabs(x) < (T)0x1p-64f;
    T normal = __fabs(x) * (tiny ? (T)0x1p64f : (T)1);
    int field = (int)(__as(__unsigned_of(T), normal) >> FRACTION_BITS(T));
    return field - EXPONENT_BIAS(T) - (tiny ? 64 : 0);
}

/* In [0.5, 1), with the sign of x; zeros, infinities and NaNs stay. */
__for(T: FLOAT_N DOUBLE_N) __each
T __significand(T x)
{
    T normal = x * (__fabs(x) < (T)0x1p-64f ? (T)0x1p64f : (T)1);
    __unsigned_of(T) kept = __as(__unsigned_of(T), normal) & ~__as(__unsigned_of(T), (T)INFINITY);
    T significand = __as(T, kept | __as(__unsigned_of(T), (T)0.5f));
    return __is_finite_nonzero(x) ? significand : x;
}

__for(T: FLOAT_N DOUBLE_N) __each
__like(int, T) __frexp_exponent(T x)
{
    int exponent = __exponent(x) + 1;
    return __is_finite_nonzero(x) ? exponent : 0;
}

__for(T: FLOATING_N, A: WRITABLE_SPACES)
T frexp(T x, A __like(int, T) *exponent)
{
    *exponent = __frexp_exponent(__widen(x));
    return __convert(T, __significand(__widen(x)));
}

/* A device's FP_ILOGB0 may also be -INT_MAX, and its FP_ILOGBNAN INT_MIN. */
__for(T: FLOATING_N) __each
__like(int, T) ilogb(T x)
{
    int exponent = __exponent(__widen(x));
    int result = __is_finite_nonzero(__widen(x)) ? exponent : x == 0 ? INT_MIN : INT_MAX;
    return __either(result, x == 0 ? -INT_MAX : x != x ? INT_MIN : result);
}

__for(T: FLOATING_N) __each
T logb(T x)
{
    T exponent = (T)(float)__exponent(__widen(x));
    T special = x == 0 ? (T)-INFINITY : fabs(x);
    return __is_finite_nonzero(__widen(x)) ? exponent : special;
}

__for(T: HALF_N FLOAT_N) __each
T ldexp(T x, __like(int, T) n)
{
    return (T)((double)x * __power_of_two(__min(__max(n, -300), 300)));
}

/* Only the last product can round. */
__for(T: DOUBLE_N) __each
T ldexp(T x, __like(int, T) n)
{
    int exponent = __frexp_exponent(x) + __min(__max(n, -3000), 3000);
    exponent = __min(__max(exponent, -1100), 1100);
    int first = exponent >> 1;
    return __significand(x) * __power_of_two(first) * __power_of_two(exponent - first);
}

__for(T: FLOATING_V)
T ldexp(T x, int n)
{
    return ldexp(x, (__like(int, T))n);
}

__for(T: FLOATING_N) __each
T nextafter(T x, T y)
{
    int step = (x < y) == (x > 0) ? 1 : -1;
    T next = __as(T, (__signed_of(T))(__as(__signed_of(T), x) + step));
    T smallest = copysign(__as(T, (__signed_of(T))1), y);
    T invalid = x + y;
    T result = x != x || y != y ? invalid : x == y ? y : x == 0 ? smallest : next;

    /* A device on which `smallest` counts as 0 may step over the subnormals. */
    T normal = (T)BY_PRECISION(T, 0x1p-14, 0x1p-126, 0x1p-1022);
    return __either(result, smallest == 0 && fabs(x) < normal ? copysign(normal, y) : result);
}

__for(T: FLOATING_N) __each
T nan(__unsigned_of(T) code)
{
    ulong quiet_bit = 1UL << (FRACTION_BITS(T) - 1);
    ulong bits = __as(__unsigned_of(T), (T)INFINITY) | quiet_bit | (code & (quiet_bit - 1));
    return __as(T, (__unsigned_of(T))bits);
}

/* Remainders. The helpers take magnitudes. */

/* For a quotient that the type holds exactly. The division may round up to the next integer. */
__for(T: float double) T __short_remainder(T x, T y)
{
    T rest = __fma(-__trunc(x / y), y, x);
    T repaid = rest + y;
    return x < y ? x : rest < 0 ? repaid : rest;
}

/* Long division, 48 bits at a time. */
__outline double __long_remainder(double x, double y)
{
    while (x > y * 0x1p50) {
        x = __short_remainder(x, ldexp(y, __exponent(x) - __exponent(y) - 48));
    }
    return __short_remainder(x, y);
}

__for(T: float double) T __remainder_of_sizes(T x, T y)
{
    if (x > y * (T)(0.25f / EPSILON(T)) && x < (T)INFINITY && y > 0) {
        return (T)__long_remainder((double)x, (double)y);
    }
    return __short_remainder(x, y);
}

__for(T: FLOATING_N) __each
T fmod(T x, T y)
{
    return copysign((T)__remainder_of_sizes(__fabs(__widen(x)), __fabs(__widen(y))), x);
}

/* The remainder of the quotient rounded to nearest even, and the low seven bits of that. */
__for(T: float double) T __remquo(T x, T y, __private int *quotient)
{
    T divisor = __fabs(y);
    T reduced = __remainder_of_sizes(__fabs(x), (T)128 * divisor);
    T rest = __short_remainder(reduced, divisor);
    T times = __rint((reduced - rest) / divisor);
    int count = (int)(rest == rest ? times : (T)0);

    T short_of_next = divisor - rest;
    bool up = rest > short_of_next || (rest == short_of_next && (count & 1) != 0);
    count = (count + up) & 127;
    T ratio = __fabs(x) / divisor;
    int most = __to_int(__fmin(ratio * (T)1.001f + (T)1, (T)0x1.fffffep30f)) | 127;
    most = ratio > (T)127 && rest == rest ? most : count;
    bool negative = (x < 0) != (y < 0);
    *quotient = __low_bits_of(negative ? -count : count, negative ? -most : most);
    return (up ? -short_of_next : rest) * __copysign((T)1, x);
}

__for(T: FLOATING_N) __each
T remainder(T x, T y)
{
    int unused;
    return (T)__remquo(__widen(x), __widen(y), &unused);
}

__for(T: FLOATING_N, A: WRITABLE_SPACES)
T remquo(T x, T y, A __like(int, T) *quotient)
{
    T rest;
    __like(int, T) counts;
    __repeat (I, __components(T)) {
        int count;
        rest[I] = (__scalar(T))__remquo(__widen(x[I]), __widen(y[I]), &count);
        counts[I] = count;
    }
    *quotient = counts;
    return rest;
}
