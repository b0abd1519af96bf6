/* The geometric functions, on floating types of up to four components. Each limit is the
 * specification's with the twin's own error added. The embedded profile sets none, and gets the
 * same. */

#define POINTS_OF(S) S S##2 S##3 S##4
#define POINTS POINTS_OF(half) POINTS_OF(float) POINTS_OF(double)

/* The specification measures products of doubles by FLT_EPSILON too. */
#define PRODUCT_EPSILON(T) (sizeof(__scalar(T)) == 2 ? 0x1p-10f : FLT_EPSILON)
#define LEAST_SUBNORMAL(S) BY_PRECISION(S, 0x1p-24, 0x1p-149, 0x1p-1074)

__for(T: POINTS_OF(float) POINTS_OF(double))
__scalar(T) __largest_size(T p)
{
    __scalar(T) largest = __fabs(p[0]);
    __repeat (I, __components(T) - 1) {
        largest = __fmax(largest, __fabs(p[I + 1]));
    }
    return largest;
}

/* `count` epsilons of the square of the largest component. Unlike the lengths, these functions may
 * overflow on the way, which they can once the products' sizes add up to `reach`. */
__for(T: POINTS)
__scalar(T) __product_error(T a, T b, float count, double reach)
{
    double largest = __fmax(__largest_size(__widen(a)), __largest_size(__widen(b)));
    double error = largest * (largest * (count * PRODUCT_EPSILON(T)));
    error = largest == 0 ? 0 : __fmax(error, LEAST_SUBNORMAL(__scalar(T)));
    return (__scalar(T))(reach > LARGEST(__scalar(T)) ? (double)INFINITY : error);
}

#define IN_DOUBLE(p) __convert(__like(double, T), p)

/* Fused as Clang fuses a.x * b.x + a.y * b.y + ... */
__for(T: POINTS_OF(float) POINTS_OF(double))
__scalar(T) __dot(T a, T b)
{
    __if (__components(T) == 1) {
        return a * b;
    } else {
        __scalar(T) sum = __fmuladd(a[0], b[0], a[1] * b[1]);
        __repeat (I, __components(T) - 2) {
            sum = __fmuladd(a[I + 2], b[I + 2], sum);
        }
        return sum;
    }
}

__for(T: POINTS)
__scalar(T) dot(T a, T b)
{
    float n = __components(T);
    __scalar(T) sum = (__scalar(T))__dot(__widen(a), __widen(b));
    __like(double, T) sizes = __fabs(IN_DOUBLE(a) * IN_DOUBLE(b));
    double reach = 0;
    __repeat (I, __components(T)) {
        reach += sizes[I];
    }
    float count = 2.0f * n - 1.0f + 0.25f * n * (n + 1.0f);
    return __tolerance(sum, __product_error(a, b, count, reach));
}

__for(T: half3 float3 double3)
T cross(T a, T b)
{
    T product = __convert(T, __fmuladd(__widen(a.yzx), __widen(b.zxy),
                                       -(__widen(a.zxy) * __widen(b.yzx))));
    double3 reach = __fmax(__fabs(IN_DOUBLE(a.yzx) * IN_DOUBLE(b.zxy)),
                           __fabs(IN_DOUBLE(a.zxy) * IN_DOUBLE(b.yzx)));
    return __tolerance(product, (T)__product_error(a, b, 3.0f + 1.5f, __largest_size(reach)));
}

__for(T: half4 float4 double4)
T cross(T a, T b)
{
    return (T)(cross(a.xyz, b.xyz), (__scalar(T))0);
}

/* Lengths. The squares of halves and floats neither overflow nor vanish in double. Doubles are
 * first scaled by a power of two. */

#define BY_TYPE(of_half, of_float, of_double)                                                      \
    BY_PRECISION(__scalar(T), of_half, of_float, of_double)

__for(T: POINTS_OF(double))
double __safe_scale(T p)
{
    double largest = __largest_size(p);
    return largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1.0;
}

__for(T: POINTS)
__scalar(T) __distance(T a, T b)
{
    __like(double, T) p = IN_DOUBLE(a) - IN_DOUBLE(b);
    __if (sizeof(__scalar(T)) == 8) {
        double scale = __safe_scale(p);
        p *= scale;
        return __sqrt(__dot(p, p)) / scale;
    } else {
        return (__scalar(T))__sqrt(__dot(p, p));
    }
}

/* Nothing is prescribed for a NaN beside an infinity. The formula gives a NaN, and hypot does not. */
__for(T: POINTS)
__scalar(T) __inexact_distance(T a, T b, float ulps)
{
    __scalar(T) value = __inexact(__distance(a, b), ulps);
    bool is_open = value != value && __largest_size(IN_DOUBLE(a) - IN_DOUBLE(b)) == (double)INFINITY;
    return __tolerance(value, is_open ? (__scalar(T))INFINITY : (__scalar(T))0);
}

__for(T: POINTS)
__scalar(T) distance(T a, T b)
{
    float n = __components(T);
    return __inexact_distance(a, b, 2.0f * n + BY_TYPE(0.5f, 2.5f + 0.5f, 5.5f + 3.0f));
}

__for(T: POINTS)
__scalar(T) length(T p)
{
    float n = __components(T);
    float ulps = BY_TYPE(0.25f + 0.5f * n + 0.5f, 2.75f + 0.5f * n + 0.5f, 5.5f + n + 2.0f);
    return __inexact_distance(p, (T)0, ulps);
}

/* What a component counts as beside an infinite one. */
__for(T: POINTS_OF(double)) __each
T __beside_infinity(T x)
{
    return __copysign(__fabs(x) == (T)INFINITY ? 1.0 : 0.0, x);
}

__for(T: POINTS)
__like(double, T) __unit(T v)
{
    __like(double, T) p = IN_DOUBLE(v);
    __like(double, T) scaled = p;
    __if (sizeof(__scalar(T)) == 8) {
        scaled *= __safe_scale(p);
    }
    double square = __dot(scaled, scaled);
    if (square == (double)INFINITY) {
        p = __beside_infinity(p);
        return p / __sqrt(__dot(p, p));
    }
    double size = __sqrt(square == 0 ? 1.0 : square);
    __if (sizeof(__scalar(T)) == 8) {
        /* Scaling down comes last, or it would lose the small components. */
        double scale = __safe_scale(p);
        return p * __fmax(scale, 1.0) / size * __fmin(scale, 1.0);
    } else {
        return p * (1.0 / size);
    }
}

__for(T: POINTS)
T normalize(T v)
{
    float n = __components(T);
    return __inexact(__convert(T, __unit(v)), n + BY_TYPE(1.0f + 0.5f, 2.0f + 0.5f, 4.5f + 3.0f));
}

/* The fast_ forms are defined by their formulas in float, and may flush a small square. */

DECLARE_UNDEFINED_IF(__undefined_if_square_overflows, POINTS_OF(float),
                     "the sum of squares in fast_normalize exceeds FLT_MAX")

/* The limit counts from the true length, so a device need not overflow with the formula. */
__for(T: POINTS_OF(float))
float __fast_length(T p, float ulps)
{
    float square = __dot(p, p);
    float value = __loose(__sqrt(square), 8192.0f + ulps * __components(T), 0x1p-62f);
    return __tolerance(value, square <= FLT_MAX || __largest_size(p) < 0x1p62f ? 0.0f : INFINITY);
}

__for(T: POINTS_OF(float))
float fast_length(T p)
{
    return __fast_length(p, 2.0f);
}

__for(T: POINTS_OF(float))
float fast_distance(T a, T b)
{
    return __fast_length(a - b, 4.0f);
}

__for(T: POINTS_OF(float))
T fast_normalize(T p)
{
    float square = __dot(p, p);
    float inverse = __rsqrt(square);
    bool tiny = square < FLT_MIN;
    T unit = __inexact(p * (tiny ? 1.0f : inverse), 8192.0f + 2.0f * __components(T));
    float error = !tiny ? 0x1p-63f * inverse : __largest_size(p) == 0 ? 0.0f : INFINITY;
    return __undefined_if_square_overflows(__abs_error(unit, (T)error), square > FLT_MAX);
}
