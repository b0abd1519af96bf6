/* The integer functions. common.cl has the forms of clamp, min and max with scalar bounds. */

__for(T: INTEGER_N) __op(clz) T clz(T x);
__for(T: INTEGER_N) __op(ctz) T ctz(T x);
__for(T: INTEGER_N) __op(popcount) T popcount(T x);
__for(T: INTEGER_N) __op(rotl) T rotate(T x, T count);
__for(T: SIGNED_N) __op(smax) T max(T x, T y);
__for(T: SIGNED_N) __op(smin) T min(T x, T y);
__for(T: SIGNED_N) __op(smulhi) T mul_hi(T x, T y);
__for(T: UNSIGNED_N) __op(umax) T max(T x, T y);
__for(T: UNSIGNED_N) __op(umin) T min(T x, T y);
__for(T: UNSIGNED_N) __op(umulhi) T mul_hi(T x, T y);

__for(T: INTEGER_N) __each
__unsigned_of(T) abs(T x)
{
    __if (__is_signed(T)) {
        return (__unsigned_of(T))__max(x, (T)-x);
    } else {
        return x;
    }
}

__for(T: INTEGER_N) __each
__unsigned_of(T) abs_diff(T x, T y)
{
    return (__unsigned_of(T))(__max(x, y) - __min(x, y));
}

__for(T: INTEGER_N) __each
T clamp(T x, T low, T high)
{
    return __undefined_if_reversed(__min(__max(x, low), high), low > high);
}

__for(T: INTEGER_N) __each
T hadd(T x, T y)
{
    return (T)((x & y) + ((x ^ y) >> 1));
}

__for(T: INTEGER_N) __each
T rhadd(T x, T y)
{
    return (T)((x | y) - ((x ^ y) >> 1));
}

__for(T: INTEGER_N) __each
T mad_hi(T a, T b, T c)
{
    return (T)(mul_hi(a, b) + c);
}

/* Saturation: y is first limited to the room that x leaves. */

__for(T: INTEGER_N) __each
T add_sat(T x, T y)
{
    __if (__is_signed(T)) {
        T low = (T)(INTEGER_MIN(T) - __min(x, (T)0));
        T high = (T)(INTEGER_MAX(T) - __max(x, (T)0));
        return (T)(x + __min(__max(y, low), high));
    } else {
        return (T)(x + __min(y, (T)~x));
    }
}

__for(T: INTEGER_N) __each
T sub_sat(T x, T y)
{
    __if (__is_signed(T)) {
        T low = (T)(__max(x, (T)-1) - INTEGER_MAX(T));
        T high = (T)(__min(x, (T)-1) - INTEGER_MIN(T));
        return (T)(x - __min(__max(y, low), high));
    } else {
        return (T)(x - __min(y, x));
    }
}

__for(T: UNSIGNED_N) __each
T mad_sat(T a, T b, T c)
{
    T sum = add_sat((T)(a * b), c);
    return mul_hi(a, b) != 0 ? INTEGER_MAX(T) : sum;
}

/* The sum in two words. It fits if the upper one only extends the sign of the lower. */
__for(T: SIGNED_N) __each
T mad_sat(T a, T b, T c)
{
    T lower = (T)(a * b + c);
    bool carry = (__unsigned_of(T))lower < (__unsigned_of(T))c;
    T upper = (T)(mul_hi(a, b) + (c >> (BITS(T) - 1)) + carry);
    T limit = upper < 0 ? INTEGER_MIN(T) : INTEGER_MAX(T);
    return upper == lower >> (BITS(T) - 1) ? lower : limit;
}

#define UPSAMPLE(narrow, wide)                                                                     \
    __for(T: ALL_WIDTHS_OF(narrow)) __each                                                         \
    __like(wide, T) upsample(T upper, __unsigned_of(T) lower)                                      \
    {                                                                                              \
        return (wide)((wide)upper << BITS(T) | lower);                                             \
    }

UPSAMPLE(char, short)
UPSAMPLE(uchar, ushort)
UPSAMPLE(short, int)
UPSAMPLE(ushort, uint)
UPSAMPLE(int, long)
UPSAMPLE(uint, ulong)

DECLARE_IMPLEMENTATION_DEFINED_IF(__chosen_if_over_24_bits, int uint,
                                  "an operand of mul24 or mad24 does not fit in 24 bits")

__for(T: INT_N UINT_N) __each
T mul24(T x, T y)
{
    return __chosen_if_over_24_bits(x * y, x << 8 >> 8 != x || y << 8 >> 8 != y);
}

__for(T: INT_N UINT_N)
T mad24(T x, T y, T z)
{
    return mul24(x, y) + z;
}
