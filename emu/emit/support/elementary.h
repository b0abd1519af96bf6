/* The twin's own elementary functions of a float. This one text follows elementary_scalar.h, and
 * again elementary_lanes.h, so that plain, lanes and the checks all get the same bits.
 *
 * Each has a short path for ordinary arguments, and leaves the rest to SLEEF, lane for lane.
 * tests/tools/accuracy/coefficients.py derives the polynomials, and emu/vm/own_maths.c states
 * each function's largest error. */
#if TW_HAS_FMA

#define TW_K(number) ((f32)(number) - (TW_REAL){0})
#define TW_U(number) ((u32)(number) + (TW_WORD){0})
#define TW_BITS(x) tw_bits_as(TW_WORD, TW_REAL, x)
#define TW_FLOAT(x) tw_bits_as(TW_REAL, TW_WORD, x)
#define TW_SIZE(x) TW_FLOAT(TW_BITS(x) & 0x7fffffffu)
#define TW_SIGN(x) (TW_BITS(x) & 0x80000000u)
#define TW_FLIP(x, sign) TW_FLOAT(TW_BITS(x) ^ (sign))
#define TW_OR_ELSE(ordinary, value, rare)                                                          \
    (__builtin_expect(TW_EVERY(ordinary), 1) ? (value) : TW_PICK(ordinary, value, rare))

/* Adding this rounds to a whole number, which the sum then has in its low bits. */
#define TW_ROUNDER 0x1.8p23f

/* The coefficients come lowest power first. Even and odd powers are summed apart, which halves the
 * longest chain of operations, and the first two terms are added last, for accuracy. */
#define TW_POLYNOMIAL(x, ...)                                                                      \
    TW_NAMED(polynomial)(x, (const f32[]){__VA_ARGS__}, sizeof((f32[]){__VA_ARGS__}) / sizeof(f32))
TW_PART TW_REAL TW_NAMED(polynomial)(TW_REAL x, const f32 *c, int count)
{
    TW_REAL sums[2] = {TW_K(c[count - 1]), TW_K(c[count - 2])}, square = x * x;
#pragma GCC unroll 16
    for (int i = 2; i < count - 1; i++) {
        sums[i & 1] = TW_FMA(sums[i & 1], square, TW_K(c[count - 1 - i]));
    }
    return TW_FMA(TW_FMA(sums[~count & 1], x, sums[count & 1]), x, TW_K(c[0]));
}

/* Exponentials. `n` is a whole number plus TW_ROUNDER. */

TW_PART TW_REAL TW_NAMED(power_of_two)(TW_REAL n, int more)
{
    return TW_FLOAT((TW_BITS(n) << 23) + ((u32)(127 + more) << 23));
}

/* exp(x + low) is the result times 2 to the power `n`. */
TW_PART TW_REAL TW_NAMED(exp_parts)(TW_REAL x, TW_REAL low, TW_REAL *n)
{
    *n = TW_FMA(x, TW_K(0x1.715476p0f), TW_K(TW_ROUNDER));
    TW_REAL whole = *n - TW_ROUNDER;
    TW_REAL r = TW_FMA(whole, TW_K(-0x1.62e43p-1f), x);
    r += TW_FMA(whole, TW_K(0x1.05c61p-29f), low);
    TW_REAL p =
        TW_POLYNOMIAL(r, 0.49999994f, 0.16666521f, 0.041668262f, 0.008368672f, 0.0013820967f);
    return TW_FMA(TW_FMA(p, r, TW_K(1)), r, TW_K(1));
}

/* Where the power of two may be no normal number. Beyond `most`, nothing is left of `p`. */
TW_PART TW_REAL TW_NAMED(scale_far)(TW_REAL p, TW_REAL n, TW_REAL x, f32 most)
{
    TW_TRUTH down = TW_LESS(x, TW_K(0)), beyond = TW_LESS(TW_K(most), TW_SIZE(x));
    p = TW_PICK(beyond, TW_K(1), p);
    n = TW_PICK(beyond, TW_K(TW_ROUNDER), n + TW_PICK(down, TW_K(64), TW_K(-64)));
    TW_REAL rest = TW_PICK(beyond, TW_PICK(down, TW_K(0), TW_K(__builtin_inff())),
                           TW_PICK(down, TW_K(0x1p-64f), TW_K(0x1p64f)));
    return p * TW_NAMED(power_of_two)(n, 0) * rest;
}

TW_ELEMENTARY TW_REAL TW_NAMED(exp)(TW_REAL x)
{
    TW_REAL n, p = TW_NAMED(exp_parts)(x, TW_K(-0.0f), &n);
    if (__builtin_expect(TW_EVERY(TW_LESS(TW_SIZE(x), TW_K(87))), 1)) {
        return p * TW_NAMED(power_of_two)(n, 0);
    }
    return TW_NAMED(scale_far)(p, n, x, 105);
}

TW_ELEMENTARY TW_REAL TW_NAMED(exp2)(TW_REAL x)
{
    TW_REAL n = x + TW_ROUNDER, r = x - (n - TW_ROUNDER);
    TW_REAL p = TW_POLYNOMIAL(r, 0.6931472f, 0.24022648f, 0.0555036f, 0.009618506f, 0.0013390806f,
                              0.00015326461f);
    p = TW_FMA(p, r, TW_K(1));
    if (__builtin_expect(TW_EVERY(TW_LESS(TW_SIZE(x), TW_K(125))), 1)) {
        return p * TW_NAMED(power_of_two)(n, 0);
    }
    return TW_NAMED(scale_far)(p, n, x, 152);
}

/* Logarithms and powers. */

TW_PART TW_TRUTH TW_NAMED(is_positive_normal)(TW_REAL x)
{
    return TW_BELOW(TW_BITS(x) - 0x00800000u, TW_U(0x7f000000u));
}

/* x is 1 plus the result, times 2 to the power `e`. The result is within (-0.293, 0.415). */
TW_PART TW_REAL TW_NAMED(log_parts)(TW_REAL x, TW_REAL *e)
{
    TW_WORD shifted = TW_BITS(x) - 0x3f3504f3u;
    *e = TW_TO_REAL((TW_INT)shifted >> 23);
    return TW_FLOAT((shifted & 0x007fffffu) + 0x3f3504f3u) - 1.0f;
}

TW_ELEMENTARY TW_REAL TW_NAMED(log)(TW_REAL x)
{
    TW_REAL e, f = TW_NAMED(log_parts)(x, &e);
    TW_REAL p = TW_POLYNOMIAL(f, -0.49999988f, 0.33333325f, -0.2500161f, 0.20002013f, -0.1660843f,
                              0.14180596f, -0.132475f, 0.12914729f, -0.0762317f);
    TW_REAL y = TW_FMA(e, TW_K(0x1.62e43p-1f), TW_FMA(p * f, f, f));
    return TW_OR_ELSE(TW_NAMED(is_positive_normal)(x), y, TW_SLEEF1(log, x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(log2)(TW_REAL x)
{
    TW_REAL e, f = TW_NAMED(log_parts)(x, &e);
    TW_REAL p =
        TW_POLYNOMIAL(f, 1.9195197e-08f, -0.72134733f, 0.48089823f, -0.36069867f, 0.28856957f,
                      -0.239566f, 0.20452279f, -0.19143939f, 0.18686661f, -0.10985481f);
    TW_REAL y = TW_FMA(f, TW_K(0x1.715476p0f), p * f) + e;

    /* Black pixels are common enough to keep from SLEEF. */
    TW_TRUTH normal = TW_NAMED(is_positive_normal)(x);
    if (__builtin_expect(TW_EVERY(normal), 1)) {
        return y;
    }
    TW_TRUTH zero = TW_LESS(TW_SIZE(x), TW_K(0x1p-149f));
    y = TW_PICK(zero, TW_K(-__builtin_inff()), y);
    return TW_OR_ELSE(normal | zero, y, TW_SLEEF1(log2, x));
}

/* In double, so that a power which a float can hold exactly comes out exactly. */
TW_PART TW_WIDE TW_NAMED(wide_pow)(TW_WIDE f, TW_WIDE e, TW_WIDE y)
{
    TW_WIDE s = f / (f + 2.0), z = s * s;
    TW_WIDE p = TW_WIDE_FMA(TW_WIDE_K(0.34073440588999754), z, TW_WIDE_K(0.41167250057745686));
    TW_WIDE q = TW_WIDE_FMA(TW_WIDE_K(0.9617966733263172), z, TW_WIDE_K(2.885390081790094));
    p = TW_WIDE_FMA(TW_WIDE_FMA(p, z, TW_WIDE_K(0.5770835883230997)), z * z, q);
    TW_WIDE t = y * TW_WIDE_FMA(p, s, e);
    TW_WIDE n = t + 0x1.8p52, r = t - (n - 0x1.8p52), square = r * r;
    p = TW_WIDE_FMA(TW_WIDE_K(0.00015353362251246028), square, TW_WIDE_K(0.00961843735641078));
    p = TW_WIDE_FMA(p, square, TW_WIDE_K(0.24022647913639528));
    q = TW_WIDE_FMA(TW_WIDE_K(0.001339887443684896), square, TW_WIDE_K(0.05550332471046401));
    q = TW_WIDE_FMA(q, square, TW_WIDE_K(0.6931472028551281));
    p = TW_WIDE_FMA(p, square, TW_WIDE_FMA(q, r, TW_WIDE_K(1.0)));
    return tw_bits_as(TW_WIDE, TW_WIDE_WORD,
                      tw_bits_as(TW_WIDE_WORD, TW_WIDE, p) +
                          (tw_bits_as(TW_WIDE_WORD, TW_WIDE, n) << 52));
}

TW_ELEMENTARY TW_REAL TW_NAMED(pow)(TW_REAL x, TW_REAL y)
{
    TW_REAL size = TW_SIZE(x), e, f = TW_NAMED(log_parts)(size, &e);
    TW_REAL power = TW_IN_DOUBLE(TW_NAMED(wide_pow), f, e, y);
    TW_TRUTH moderate = TW_LESS(TW_SIZE(y) * (TW_SIZE(e) + 0.5f), TW_K(1000));
    if (__builtin_expect(TW_EVERY(moderate & TW_NAMED(is_positive_normal)(x)), 1)) {
        return power;
    }
    /* Zero to a positive power, and a negative number to a whole one, are ordinary too. */
    TW_REAL n = y + TW_ROUNDER;
    TW_TRUTH zero = TW_LESS(size, TW_K(0x1p-149f)) & TW_LESS(TW_K(0), y);
    TW_TRUTH real =
        TW_BELOW(TW_SIGN(x), TW_U(1)) | TW_LESS(TW_SIZE(y - (n - TW_ROUNDER)), TW_K(0x1p-149f));
    power = TW_FLIP(TW_PICK(zero, TW_K(0), power), TW_BITS(x) & TW_BITS(n) << 31);
    return TW_OR_ELSE(moderate & real & (zero | TW_NAMED(is_positive_normal)(size)), power,
                      TW_SLEEF2(pow, u10, x, y));
}

/* A third of the bits is within 4%. Each of Newton's steps squares that. */
TW_ELEMENTARY TW_REAL TW_NAMED(cbrt)(TW_REAL x)
{
    TW_REAL a = TW_SIZE(x), third = TW_K(1 / 3.0f);
    TW_REAL guess = TW_FMA(TW_TO_REAL(TW_BITS(a) >> 8), third, TW_K(0x1p23f + 0x2a5106));
    TW_REAL y = TW_FLOAT(TW_BITS(guess) << 8);
    y = TW_FMA(y, TW_K(2), a / (y * y)) * third;
    y = TW_FMA(y, TW_K(2), a / (y * y)) * third;
    TW_REAL square = y * y;
    TW_REAL excess = TW_FMA(TW_FMA(y, y, -square), y, TW_FMA(square, y, -a));
    y = TW_FLIP(TW_FMA(excess / square, -third, y), TW_SIGN(x));
    return TW_OR_ELSE(TW_LESS(TW_K(0x1p-90f), a) & TW_LESS(a, TW_K(0x1p90f)), y,
                      TW_SLEEF1(cbrt, x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(hypot)(TW_REAL x, TW_REAL y)
{
    TW_REAL square = TW_FMA(x, x, y * y);
    TW_TRUTH zero = TW_BELOW((TW_BITS(x) | TW_BITS(y)) << 1, TW_U(1));
    TW_TRUTH moderate = TW_LESS(TW_K(0x1p-90f), square) & TW_LESS(square, TW_K(0x1p126f));
    return TW_OR_ELSE(zero | moderate, TW_SQRT(square), TW_SLEEF2(hypot, u05, x, y));
}

/* Angles. */

#define TW_IS_ORDINARY_ANGLE(x) TW_LESS(TW_SIZE(x), TW_K(0x1p15f))

/* What is left of an ordinary angle's size after the nearest number of quarter turns, which goes
 * to the low bits of `quarters`. */
TW_PART TW_REAL TW_NAMED(reduce_angle)(TW_REAL x, TW_WORD *quarters)
{
    TW_REAL n = TW_FMA(TW_SIZE(x), TW_K(0x1.45f306p-1f), TW_K(TW_ROUNDER)), whole = n - TW_ROUNDER;
    TW_REAL r = TW_FMA(whole, TW_K(-0x1.921fb6p0f), TW_SIZE(x));
    *quarters = TW_BITS(n);
    return TW_FMA(whole, TW_K(0x1.ee59dap-50f), TW_FMA(whole, TW_K(0x1.777a5cp-25f), r));
}

#define TW_IS_EVEN(word) TW_BELOW((word)&1, TW_U(1))

/* The sine of the size of x, plus `more` quarter turns. */
TW_PART TW_REAL TW_NAMED(wave)(TW_REAL x, u32 more)
{
    TW_WORD quarters;
    TW_REAL r = TW_NAMED(reduce_angle)(x, &quarters), z = r * r;
    TW_REAL sine = TW_POLYNOMIAL(z, -0.16666654f, 0.008332106f, -0.00019507846f);
    TW_REAL cosine = TW_POLYNOMIAL(z, -0.5f, 0.041666646f, -0.0013887304f, 2.4431201e-05f);
    quarters += more;
    return TW_FLIP(
        TW_PICK(TW_IS_EVEN(quarters), TW_FMA(sine * z, r, r), TW_FMA(cosine, z, TW_K(1))),
        quarters << 30 & 0x80000000u);
}

TW_ELEMENTARY TW_REAL TW_NAMED(sin)(TW_REAL x)
{
    TW_REAL y = TW_FLIP(TW_NAMED(wave)(x, 0), TW_SIGN(x));
    return TW_OR_ELSE(TW_IS_ORDINARY_ANGLE(x), y, TW_SLEEF1(sin, x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(cos)(TW_REAL x)
{
    TW_REAL y = TW_NAMED(wave)(x, 1);
    return TW_OR_ELSE(TW_IS_ORDINARY_ANGLE(x), y, TW_SLEEF1(cos, x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(tan)(TW_REAL x)
{
    TW_WORD quarters;
    TW_REAL r = TW_NAMED(reduce_angle)(x, &quarters), z = r * r;
    TW_REAL p = TW_POLYNOMIAL(z, 0.3333314f, 0.13339223f, 0.053375907f, 0.024557536f, 0.0029136965f,
                              0.009508554f);
    TW_REAL y = TW_FMA(p * z, r, r);
    y = TW_FLIP(TW_PICK(TW_IS_EVEN(quarters), y, -1.0f / y), TW_SIGN(x));
    return TW_OR_ELSE(TW_IS_ORDINARY_ANGLE(x), y, TW_SLEEF1(tan, x));
}

/* As wave(), for an angle in half turns whose size is below 2^21. */
TW_PART TW_REAL TW_NAMED(wave_of_half_turns)(TW_REAL x, u32 more)
{
    TW_REAL n = TW_FMA(TW_SIZE(x), TW_K(2), TW_K(TW_ROUNDER));
    TW_REAL r = TW_FMA(n - TW_ROUNDER, TW_K(-0.5f), TW_SIZE(x)), z = r * r;
    TW_REAL sine = TW_POLYNOMIAL(z, -9.758458e-08f, -5.167708f, 2.5497713f, -0.5891173f);
    TW_REAL cosine = TW_POLYNOMIAL(z, -4.934802f, 4.0586967f, -1.3347582f, 0.22898851f);
    TW_WORD quarters = TW_BITS(n) + more;
    return TW_FLIP(TW_PICK(TW_IS_EVEN(quarters), TW_FMA(r, TW_K(0x1.921fb6p1f), r * sine),
                           TW_FMA(cosine, z, TW_K(1))),
                   quarters << 30 & 0x80000000u);
}

TW_ELEMENTARY TW_REAL TW_NAMED(sinpi)(TW_REAL x)
{
    return TW_FLIP(TW_NAMED(wave_of_half_turns)(x, 0), TW_SIGN(x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(cospi)(TW_REAL x)
{
    return TW_NAMED(wave_of_half_turns)(x, 1);
}

/* The arcsine of |x| up to a half, and beyond that half of its arccosine. */
TW_PART TW_REAL TW_NAMED(arc)(TW_REAL x, TW_TRUTH *beyond)
{
    TW_REAL a = TW_SIZE(x);
    *beyond = TW_LESS(TW_K(0.5f), a);
    TW_REAL z = TW_PICK(*beyond, TW_FMA(a, TW_K(-0.5f), TW_K(0.5f)), a * a);
    TW_REAL s = TW_PICK(*beyond, TW_SQRT(z), a);
    return TW_FMA(
        TW_POLYNOMIAL(z, 0.16666752f, 0.074953094f, 0.04546915f, 0.024184778f, 0.042158306f) * z, s,
        s);
}

TW_ELEMENTARY TW_REAL TW_NAMED(asin)(TW_REAL x)
{
    TW_TRUTH beyond;
    TW_REAL y = TW_NAMED(arc)(x, &beyond);
    return TW_FLIP(TW_PICK(beyond, TW_FMA(y, TW_K(-2), TW_K(0x1.921fb6p0f)), y), TW_SIGN(x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(acos)(TW_REAL x)
{
    TW_TRUTH beyond;
    TW_REAL y = TW_FLIP(TW_NAMED(arc)(x, &beyond), TW_SIGN(x));
    TW_REAL start = TW_PICK(TW_LESS(x, TW_K(0)), TW_K(0x1.921fb6p1f), TW_K(0));
    return TW_PICK(beyond, TW_FMA(y, TW_K(2), start), 0x1.921fb6p0f - y);
}

/* The angle of (a, b), for sizes that are not both zero or both infinite. */
TW_PART TW_REAL TW_NAMED(first_quadrant)(TW_REAL b, TW_REAL a)
{
    TW_TRUTH steep = TW_LESS(a, b);
    TW_REAL q = TW_PICK(steep, a, b) / TW_PICK(steep, b, a), z = q * q;
    TW_REAL p = TW_POLYNOMIAL(z, -0.33333153f, 0.19993769f, -0.14211024f, 0.10665893f,
                              -0.075519934f, 0.043209426f, -0.01636652f, 0.0029203598f);
    TW_REAL angle = TW_FMA(p * z, q, q);
    return TW_PICK(steep, 0x1.921fb6p0f - angle, angle);
}

TW_ELEMENTARY TW_REAL TW_NAMED(atan)(TW_REAL x)
{
    return TW_FLIP(TW_NAMED(first_quadrant)(TW_SIZE(x), TW_K(1)), TW_SIGN(x));
}

TW_ELEMENTARY TW_REAL TW_NAMED(atan2)(TW_REAL y, TW_REAL x)
{
    TW_REAL angle = TW_NAMED(first_quadrant)(TW_SIZE(y), TW_SIZE(x));
    TW_TRUTH is_number = TW_LESS(angle, TW_K(2));
    angle = TW_PICK(TW_BELOW(TW_SIGN(x), TW_U(1)), angle, 0x1.921fb6p1f - angle);
    return TW_OR_ELSE(is_number, TW_FLIP(angle, TW_SIGN(y)), TW_SLEEF2(atan2, u10, y, x));
}

/* Hyperbolic functions, for sizes up to 88. */

/* Half of exp(|x|), plus `sign` times half of exp(-|x|). */
TW_PART TW_REAL TW_NAMED(hyperbolic)(TW_REAL x, f32 sign)
{
    TW_REAL n, p = TW_NAMED(exp_parts)(TW_SIZE(x), TW_K(-0.0f), &n);
    TW_REAL half = p * TW_NAMED(power_of_two)(n, -1);
    return half + 0.25f * sign / half;
}

TW_ELEMENTARY TW_REAL TW_NAMED(cosh)(TW_REAL x)
{
    return TW_NAMED(hyperbolic)(x, 1);
}

TW_ELEMENTARY TW_REAL TW_NAMED(sinh)(TW_REAL x)
{
    TW_REAL a = TW_SIZE(x), z = x * x;
    TW_REAL near = TW_FMA(TW_POLYNOMIAL(z, 0.16666716f, 0.008330272f, 0.00020373215f) * z, a, a);
    return TW_FLIP(TW_PICK(TW_LESS(TW_K(1), z), TW_NAMED(hyperbolic)(x, -1), near), TW_SIGN(x));
}

/* Sigmoids. A NaN's size is limited to a number, so each gives it back at the end. */

TW_PART TW_REAL TW_NAMED(size_up_to)(TW_REAL x, f32 most)
{
    return TW_FLOAT(TW_LEAST(TW_BITS(TW_SIZE(x)), TW_BITS(TW_K(most))));
}

TW_ELEMENTARY TW_REAL TW_NAMED(tanh)(TW_REAL x)
{
    TW_REAL a = TW_NAMED(size_up_to)(x, 10), z = x * x, n;
    TW_REAL p = TW_NAMED(exp_parts)(a + a, TW_K(-0.0f), &n);
    TW_REAL far = 1.0f - 2.0f / TW_FMA(p, TW_NAMED(power_of_two)(n, 0), TW_K(1));
    p = TW_POLYNOMIAL(z, -0.3333328f, 0.13331406f, -0.053736515f, 0.020628167f, -0.005692296f);
    TW_REAL y = TW_PICK(TW_LESS(TW_K(0.39f), z), far, TW_FMA(p * z, a, a));
    return TW_FLIP(y, TW_SIGN(x));
}

/* erfc(a) times 2^32, which keeps it a normal number. The square is kept in two floats. */
TW_PART TW_REAL TW_NAMED(large_erfc)(TW_REAL a)
{
    TW_REAL t = 1.0f / (a + 2.0f), u = a * t, square = a * a, n;
    TW_REAL p = TW_POLYNOMIAL(u, -2.5135114f, 0.9727562f, 0.42632473f, -0.21788685f, -0.113236375f,
                              -0.1653898f, 0.22162426f, -0.02096982f, -0.025582002f);
    TW_REAL gauss = TW_NAMED(exp_parts)(-square, TW_FMA(-a, a, square), &n);
    return TW_FMA(p, u, TW_K(2)) * t * TW_NAMED(power_of_two)(n, 32) * gauss;
}

TW_ELEMENTARY TW_REAL TW_NAMED(erfc)(TW_REAL x)
{
    TW_REAL size = TW_SIZE(x);
    TW_REAL scale = TW_PICK(TW_LESS(TW_K(10.1f), size), TW_K(0), TW_K(0x1p-32f));
    scale = TW_PICK(TW_BELOW(TW_U(0x7f800000u), TW_BITS(size)), x, TW_FLIP(scale, TW_SIGN(x)));
    return TW_FMA(TW_NAMED(large_erfc)(TW_NAMED(size_up_to)(x, 10.1f)), scale,
                  TW_FLOAT(TW_SIGN(x) >> 1));
}

TW_ELEMENTARY TW_REAL TW_NAMED(erf)(TW_REAL x)
{
    TW_REAL a = TW_NAMED(size_up_to)(x, 4), z = x * x;
    TW_REAL far = TW_FMA(TW_NAMED(large_erfc)(a), TW_K(-0x1p-32f), TW_K(1));
    TW_REAL p = TW_POLYNOMIAL(z, 0.12837917f, -0.37612626f, 0.11283579f, -0.026853347f,
                              0.005187162f, -0.0007997853f, 7.806903e-05f);
    return TW_FLIP(TW_PICK(TW_LESS(TW_K(1), z), far, TW_FMA(p, a, a)), TW_SIGN(x));
}

#endif
