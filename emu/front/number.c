/* Single numbers: their conversions, and their bits in memory. */
#include "emu/front/constant.h"

#include <math.h>

/* An IEEE 754 format that is narrower than double. */
typedef struct format {
    int fraction_bits, exponent_bits;
} format;

enum {
    DOUBLE_FRACTION_BITS = 52
};

static format format_of(twin_scalar scalar)
{
    return scalar == TWIN_SCALAR_HALF ? (format){10, 5} : (format){23, 8};
}

static uint64_t low_bits(int count)
{
    return (unsigned)count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Rounds to nearest even. A NaN keeps the top of its payload, which a cast would alter. */
static uint64_t narrow(format to, twin_number number)
{
    const int bias = (1 << (to.exponent_bits - 1)) - 1;
    const uint64_t sign = number.bits >> 63 << (to.fraction_bits + to.exponent_bits);
    const uint64_t infinity = low_bits(to.exponent_bits) << to.fraction_bits;
    const double size = fabs(number.real);
    if (isnan(size)) {
        const uint64_t payload = (number.bits & low_bits(DOUBLE_FRACTION_BITS)) >>
                                 (DOUBLE_FRACTION_BITS - to.fraction_bits);
        return sign | infinity | (payload ? payload : UINT64_C(1) << (to.fraction_bits - 1));
    }
    if (size >= ldexp(1, bias + 1)) {
        return sign | infinity;
    }
    const int exponent = size < ldexp(1, 1 - bias) ? 1 - bias : ilogb(size);
    const uint64_t significand = (uint64_t)rint(ldexp(size, to.fraction_bits - exponent));
    /* The significand's leading bit, and any carry out of it, add to the exponent. */
    return sign | (((uint64_t)(exponent + bias - 1) << to.fraction_bits) + significand);
}

static twin_number widen(format from, uint64_t bits)
{
    const int bias = (1 << (from.exponent_bits - 1)) - 1;
    const uint64_t fraction = bits & low_bits(from.fraction_bits);
    const uint64_t exponent = bits >> from.fraction_bits & low_bits(from.exponent_bits);
    twin_number number;
    if (exponent == low_bits(from.exponent_bits)) {
        number.real = INFINITY;
        number.bits |= fraction << (DOUBLE_FRACTION_BITS - from.fraction_bits);
    } else if (exponent == 0) {
        number.real = ldexp((double)fraction, 1 - bias - from.fraction_bits);
    } else {
        number.real = ldexp((double)(fraction | UINT64_C(1) << from.fraction_bits),
                            (int)exponent - bias - from.fraction_bits);
    }
    number.bits |= (bits >> (from.fraction_bits + from.exponent_bits) & 1) << 63;
    return number;
}

static int width_of(twin_scalar scalar)
{
    return (int)twin_scalars[scalar].size * 8;
}

uint64_t twin_number_encode(twin_scalar scalar, twin_number number)
{
    if (scalar == TWIN_SCALAR_HALF || scalar == TWIN_SCALAR_FLOAT) {
        return narrow(format_of(scalar), number);
    }
    return number.bits & low_bits(width_of(scalar));
}

twin_number twin_number_decode(twin_scalar scalar, uint64_t bits)
{
    if (scalar == TWIN_SCALAR_HALF || scalar == TWIN_SCALAR_FLOAT) {
        return widen(format_of(scalar), bits);
    }
    const uint64_t mask = low_bits(width_of(scalar));
    const bool negative = twin_scalars[scalar].is_signed && (bits & mask) > mask / 2;
    return (twin_number){.bits = negative ? bits | ~mask : bits & mask};
}

static uint64_t saturate(twin_scalar to, double real)
{
    const bool is_signed = twin_scalars[to].is_signed;
    const int value_bits = width_of(to) - is_signed;
    if (isnan(real)) {
        return 0;
    }
    if (real >= ldexp(1, value_bits)) {
        return low_bits(value_bits);
    }
    if (real <= (is_signed ? -ldexp(1, value_bits) : 0)) {
        return is_signed ? ~low_bits(value_bits) : 0;
    }
    return is_signed ? (uint64_t)(int64_t)real : (uint64_t)real;
}

/* To float directly: by way of double, a long would be rounded twice. */
static double integer_to_real(twin_scalar from, twin_scalar to, uint64_t bits)
{
    if (to == TWIN_SCALAR_FLOAT) {
        return twin_scalars[from].is_signed ? (float)(int64_t)bits : (float)bits;
    }
    return twin_scalars[from].is_signed ? (double)(int64_t)bits : (double)bits;
}

twin_number twin_number_convert(twin_scalar from, twin_scalar to, twin_number number)
{
    const bool from_float = twin_scalars[from].is_float;
    if (to == TWIN_SCALAR_BOOL) {
        return (twin_number){.bits = from_float ? number.real != 0 : number.bits != 0};
    }
    if (!twin_scalars[to].is_float) {
        return twin_number_decode(to, from_float ? saturate(to, number.real) : number.bits);
    }
    if (!from_float) {
        number.real = integer_to_real(from, to, number.bits);
    }
    return twin_number_decode(to, twin_number_encode(to, number));
}
