/* As elementary.h, for the commonest functions of a double. The polynomials are Taylor's. A test
 * here gives a word with all of its bits or none. */
#if TW_HAS_FMA

#define TW_WIDE_BITS(x) tw_bits_as(TW_WIDE_WORD, TW_WIDE, x)
#define TW_DOUBLE(x) tw_bits_as(TW_WIDE, TW_WIDE_WORD, x)
#define TW_WIDE_SIGN (1ul << 63)
#define TW_WIDE_SIZE(x) TW_DOUBLE(TW_WIDE_BITS(x) & ~TW_WIDE_SIGN)
#define TW_WIDE_PICK(test, a, b) TW_DOUBLE(((test)&TW_WIDE_BITS(a)) | (~(test)&TW_WIDE_BITS(b)))
#define TW_WIDE_OR_ELSE(ordinary, value, rare)                                                     \
    (__builtin_expect(TW_WIDE_EVERY(ordinary), 1) ? (value) : TW_WIDE_PICK(ordinary, value, rare))
#define TW_WIDE_ROUNDER 0x1.8p52

#define TW_SERIES(x, ...)                                                                          \
    TW_WIDE_NAMED(series)(x, (const f64[]){__VA_ARGS__}, sizeof((f64[]){__VA_ARGS__}) / sizeof(f64))
TW_PART TW_WIDE TW_WIDE_NAMED(series)(TW_WIDE x, const f64 *c, int count)
{
    TW_WIDE sums[2] = {TW_WIDE_K(c[count - 1]), TW_WIDE_K(c[count - 2])}, square = x * x;
#pragma GCC unroll 16
    for (int i = 2; i < count; i++) {
        sums[i & 1] = TW_WIDE_FMA(sums[i & 1], square, TW_WIDE_K(c[count - 1 - i]));
    }
    return TW_WIDE_FMA(sums[count & 1], x, sums[~count & 1]);
}

/* (exp(r) - 1 - r) / r^2, for a size up to half of log(2). */
TW_PART TW_WIDE TW_WIDE_NAMED(exp_tail)(TW_WIDE r)
{
    TW_WIDE p =
        TW_SERIES(r, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
                  1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
    return TW_WIDE_FMA(p, r, TW_WIDE_K(0.5));
}

TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(exp)(TW_WIDE x)
{
    TW_WIDE n = TW_WIDE_FMA(x, TW_WIDE_K(0x1.71547652b82fep0), TW_WIDE_K(TW_WIDE_ROUNDER));
    TW_WIDE whole = n - TW_WIDE_ROUNDER;
    TW_WIDE r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.62e42fefa39efp-1), x);
    r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.abc9e3b39803fp-56), r);
    TW_WIDE p = TW_WIDE_NAMED(exp_tail)(r);
    p = TW_WIDE_FMA(TW_WIDE_FMA(p, r, TW_WIDE_K(1)), r, TW_WIDE_K(1));
    TW_WIDE y = TW_DOUBLE(TW_WIDE_BITS(p) + (TW_WIDE_BITS(n) << 52));
    return TW_WIDE_OR_ELSE(TW_WIDE_LESS(TW_WIDE_SIZE(x), 707.0), y, TW_WIDE_SLEEF(exp, x));
}

#define TW_WIDE_IS_NORMAL(x) (TW_WIDE_LESS(0x1p-1022, x) & TW_WIDE_LESS(x, 0x1p1023))

/* x is 1 plus the result, times 2 to the power `e`. The result is within (-0.293, 0.415). */
TW_PART TW_WIDE TW_WIDE_NAMED(log_parts)(TW_WIDE x, TW_WIDE *e)
{
    const u64 root_of_half = 0x3fe6a09e667f3bcdul, one = 0x3ff0000000000000ul;
    TW_WIDE_WORD shifted = TW_WIDE_BITS(x) + (one - root_of_half);
    *e = TW_DOUBLE(shifted >> 52 | 0x4330000000000000ul) - (0x1p52 + 1023);
    return TW_DOUBLE((shifted & 0x000ffffffffffffful) + root_of_half) - 1.0;
}

/* With s = f / (2 + f), log(1 + f) is 2 atanh(s), which is 2 s + s z log_tail(z) for z = s^2. */
TW_PART TW_WIDE TW_WIDE_NAMED(log_tail)(TW_WIDE z)
{
    return TW_SERIES(z, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17,
                     2.0 / 19, 2.0 / 21, 2.0 / 23);
}

/* 2 s is also f - (1 - s) f^2 / 2, which leaves the rounding of s only in a small correction. */
TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(log)(TW_WIDE x)
{
    TW_WIDE e, f = TW_WIDE_NAMED(log_parts)(x, &e), s = f / (f + 2.0), z = s * s;
    TW_WIDE half = 0.5 * f, small = s * TW_WIDE_FMA(TW_WIDE_NAMED(log_tail)(z), z, half * f);
    small = TW_WIDE_FMA(-half, f, TW_WIDE_FMA(e, TW_WIDE_K(0x1.abc9e3b39803fp-56), small));
    TW_WIDE y = TW_WIDE_FMA(e, TW_WIDE_K(0x1.62e42fefa39efp-1), f + small);
    return TW_WIDE_OR_ELSE(TW_WIDE_IS_NORMAL(x), y, TW_WIDE_SLEEF(log, x));
}

/* log(x) is the result plus `low`, within about 2^-60. */
TW_PART TW_WIDE TW_WIDE_NAMED(long_log)(TW_WIDE x, TW_WIDE *low)
{
    TW_WIDE e, f = TW_WIDE_NAMED(log_parts)(x, &e), d = f + 2.0, inverse = 1.0 / d;
    TW_WIDE s = f * inverse, z = s * s;
    TW_WIDE lost = TW_WIDE_FMA(-s, f - (d - 2.0), TW_WIDE_FMA(-s, d, f)) * (inverse + inverse);
    TW_WIDE whole = e * 0x1.62e42feep-1, large = whole + (s + s);
    TW_WIDE small = TW_WIDE_FMA(lost, z, lost) + ((s + s) - (large - whole));
    small = TW_WIDE_FMA(e, TW_WIDE_K(0x1.a39ef35793c76p-33), small);
    small = TW_WIDE_FMA(s * z, TW_WIDE_NAMED(log_tail)(z), small);
    TW_WIDE sum = large + small;
    *low = small - (sum - large);
    return sum;
}

/* In two words up to the last sum, so that a power which a double can hold comes out exactly. A
 * larger exponent would magnify the logarithm's error too much for that. */
TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(pow)(TW_WIDE x, TW_WIDE y)
{
    TW_WIDE low, high = TW_WIDE_NAMED(long_log)(TW_WIDE_SIZE(x), &low), t = y * high;
    TW_WIDE n = TW_WIDE_FMA(t, TW_WIDE_K(0x1.71547652b82fep0), TW_WIDE_K(TW_WIDE_ROUNDER));
    TW_WIDE whole = n - TW_WIDE_ROUNDER;
    TW_WIDE r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.62e42fefa39efp-1), t), first = 1.0 + r;
    low = TW_WIDE_FMA(y, low, TW_WIDE_FMA(y, high, -t));
    low = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.abc9e3b39803fp-56), low);
    TW_WIDE rest = TW_WIDE_FMA(r * r, TW_WIDE_NAMED(exp_tail)(r), r - (first - 1.0));
    TW_WIDE p = first + TW_WIDE_FMA(low, first + rest, rest);

    /* A negative number to a whole power is ordinary too. */
    TW_WIDE rounded = y + TW_WIDE_ROUNDER;
    TW_WIDE power = TW_DOUBLE((TW_WIDE_BITS(p) + (TW_WIDE_BITS(n) << 52)) ^
                              (TW_WIDE_BITS(x) & TW_WIDE_BITS(rounded) << 63));
    TW_WIDE_WORD real = TW_WIDE_LESS(0.0, x) |
                        TW_WIDE_LESS(TW_WIDE_SIZE(y - (rounded - TW_WIDE_ROUNDER)), 0x1p-1074);
    TW_WIDE_WORD moderate =
        TW_WIDE_LESS(TW_WIDE_SIZE(y), 17.0) & TW_WIDE_LESS(TW_WIDE_SIZE(t), 707.0);
    return TW_WIDE_OR_ELSE(real & moderate & TW_WIDE_IS_NORMAL(TW_WIDE_SIZE(x)), power,
                           TW_WIDE_SLEEF2(pow, x, y));
}

/* The sine of the size of x, which is below 2^23, plus `more` quarter turns. */
TW_PART TW_WIDE_WORD TW_WIDE_NAMED(wave_bits)(TW_WIDE x, u64 more)
{
    TW_WIDE r = TW_WIDE_SIZE(x);
    TW_WIDE n = TW_WIDE_FMA(r, TW_WIDE_K(0x1.45f306dc9c883p-1), TW_WIDE_K(TW_WIDE_ROUNDER));
    TW_WIDE whole = n - TW_WIDE_ROUNDER;
    r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.921fb54442d18p0), r);
    r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.1a62633145c07p-54), r);
    r = TW_WIDE_FMA(whole, TW_WIDE_K(0x1.f1976b7ed8fbcp-110), r);
    TW_WIDE z = r * r;
    TW_WIDE sine = TW_SERIES(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
                             1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000);
    TW_WIDE cosine = TW_SERIES(z, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
                               1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000);
    sine = TW_WIDE_FMA(sine * z, r, r);
    cosine = TW_WIDE_FMA(TW_WIDE_FMA(cosine, z, TW_WIDE_K(-0.5)), z, TW_WIDE_K(1));
    TW_WIDE_WORD quarters = TW_WIDE_BITS(n) + more;
    return TW_WIDE_BITS(TW_WIDE_PICK(-(quarters & 1), cosine, sine)) ^
           (quarters << 62 & TW_WIDE_SIGN);
}

TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(sin)(TW_WIDE x)
{
    TW_WIDE y = TW_DOUBLE(TW_WIDE_NAMED(wave_bits)(x, 0) ^ (TW_WIDE_BITS(x) & TW_WIDE_SIGN));
    return TW_WIDE_OR_ELSE(TW_WIDE_LESS(TW_WIDE_SIZE(x), 0x1p23), y, TW_WIDE_SLEEF(sin, x));
}

TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(cos)(TW_WIDE x)
{
    TW_WIDE y = TW_DOUBLE(TW_WIDE_NAMED(wave_bits)(x, 1));
    return TW_WIDE_OR_ELSE(TW_WIDE_LESS(TW_WIDE_SIZE(x), 0x1p23), y, TW_WIDE_SLEEF(cos, x));
}

/* The angle of (|x|, |y|), from the nearest of 0, pi / 4 and pi / 2. */
TW_PART TW_WIDE TW_WIDE_NAMED(first_quadrant)(TW_WIDE y, TW_WIDE x)
{
    TW_WIDE a = TW_WIDE_SIZE(x), b = TW_WIDE_SIZE(y);
    TW_WIDE_WORD flat = TW_WIDE_LESS(b, 0.41422 * a), steep = TW_WIDE_LESS(a, 0.41422 * b);
    TW_WIDE along = TW_DOUBLE(TW_WIDE_BITS(a) & ~steep) + TW_DOUBLE(TW_WIDE_BITS(b) & ~flat);
    TW_WIDE across = TW_DOUBLE(TW_WIDE_BITS(b) & ~steep) - TW_DOUBLE(TW_WIDE_BITS(a) & ~flat);
    TW_WIDE eighths =
        TW_WIDE_PICK(steep, TW_WIDE_K(2), TW_WIDE_PICK(flat, TW_WIDE_K(0), TW_WIDE_K(1)));
    TW_WIDE q = across / along, z = q * q;
    TW_WIDE p = TW_SERIES(z, -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15,
                          1.0 / 17, -1.0 / 19, 1.0 / 21, -1.0 / 23, 1.0 / 25, -1.0 / 27, 1.0 / 29,
                          -1.0 / 31, 1.0 / 33, -1.0 / 35, 1.0 / 37, -1.0 / 39);
    TW_WIDE rest = q + TW_WIDE_FMA(p * z, q, eighths * 0x1.1a62633145c07p-55);
    return TW_WIDE_FMA(eighths, TW_WIDE_K(0x1.921fb54442d18p-1), rest);
}

TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(atan)(TW_WIDE x)
{
    TW_WIDE angle = TW_WIDE_NAMED(first_quadrant)(x, TW_WIDE_K(1));
    return TW_DOUBLE(TW_WIDE_BITS(angle) ^ (TW_WIDE_BITS(x) & TW_WIDE_SIGN));
}

TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(atan2)(TW_WIDE y, TW_WIDE x)
{
    TW_WIDE angle = TW_WIDE_NAMED(first_quadrant)(y, x), size = TW_WIDE_SIZE(x) + TW_WIDE_SIZE(y);
    angle = TW_WIDE_PICK(TW_WIDE_LESS(x, 0.0),
                         0x1.921fb54442d18p1 - (angle - 0x1.1a62633145c07p-53), angle);
    angle = TW_DOUBLE(TW_WIDE_BITS(angle) ^ (TW_WIDE_BITS(y) & TW_WIDE_SIGN));
    return TW_WIDE_OR_ELSE(TW_WIDE_LESS(0x1p-900, size) & TW_WIDE_LESS(size, 0x1p1023), angle,
                           TW_WIDE_SLEEF2(atan2, y, x));
}

#endif
