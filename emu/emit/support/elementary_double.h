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

TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(exp)(TW_WIDE x)
{
    TW_WIDE n = TW_WIDE_FMA(x, TW_WIDE_K(0x1.71547652b82fep0), TW_WIDE_K(TW_WIDE_ROUNDER));
    TW_WIDE whole = n - TW_WIDE_ROUNDER;
    TW_WIDE r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.62e42fefa39efp-1), x);
    r = TW_WIDE_FMA(whole, TW_WIDE_K(-0x1.abc9e3b39803fp-56), r);
    TW_WIDE p =
        TW_SERIES(r, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
                  1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
    p = TW_WIDE_FMA(p, r, TW_WIDE_K(0.5));
    p = TW_WIDE_FMA(TW_WIDE_FMA(p, r, TW_WIDE_K(1)), r, TW_WIDE_K(1));
    TW_WIDE y = TW_DOUBLE(TW_WIDE_BITS(p) + (TW_WIDE_BITS(n) << 52));
    return TW_WIDE_OR_ELSE(TW_WIDE_LESS(TW_WIDE_SIZE(x), 707.0), y, TW_WIDE_SLEEF(exp, x));
}

/* With s = f / (2 + f), log(1 + f) is 2 atanh(s). Its first term, 2 s, is also
 * f - (1 - s) f^2 / 2, which leaves the rounding of s only in a small correction. */
TW_ELEMENTARY TW_WIDE TW_WIDE_NAMED(log)(TW_WIDE x)
{
    const u64 root_of_half = 0x3fe6a09e667f3bcdul, one = 0x3ff0000000000000ul;
    TW_WIDE_WORD shifted = TW_WIDE_BITS(x) + (one - root_of_half);
    TW_WIDE e = TW_DOUBLE(shifted >> 52 | 0x4330000000000000ul) - (0x1p52 + 1023);
    TW_WIDE f = TW_DOUBLE((shifted & 0x000ffffffffffffful) + root_of_half) - 1.0;
    TW_WIDE s = f / (f + 2.0), z = s * s;
    TW_WIDE p = TW_SERIES(z, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15,
                          2.0 / 17, 2.0 / 19, 2.0 / 21);
    TW_WIDE half = 0.5 * f, small = s * TW_WIDE_FMA(p, z, half * f);
    small = TW_WIDE_FMA(-half, f, TW_WIDE_FMA(e, TW_WIDE_K(0x1.abc9e3b39803fp-56), small));
    TW_WIDE y = TW_WIDE_FMA(e, TW_WIDE_K(0x1.62e42fefa39efp-1), f + small);
    TW_WIDE_WORD normal = TW_WIDE_LESS(0x1p-1022, x) & TW_WIDE_LESS(x, 0x1p1023);
    return TW_WIDE_OR_ELSE(normal, y, TW_WIDE_SLEEF(log, x));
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

#endif
