/* The floating types of OpenCL C, and numbers to test them with. */
#include "tests/tools/accuracy/format.h"

#include <math.h>

const twin_format twin_formats[TWIN_PRECISION_COUNT] = {
    [TWIN_PRECISION_FLOAT] = {"float", 24, -125, 128},
    [TWIN_PRECISION_DOUBLE] = {"double", 53, -1021, 1024},
    [TWIN_PRECISION_HALF] = {"half", 11, -13, 16},
};

enum {
    WORKING_BITS = 256
};

static double largest(const twin_format *format)
{
    return ldexp(1 - ldexp(1, -format->digits), format->max_exp);
}

/* The exponent of the last place of a finite number other than 0. */
static long last_place(const twin_format *format, mpfr_srcptr x)
{
    long exponent = mpfr_get_exp(x);
    return (exponent < format->min_exp ? format->min_exp : exponent) - format->digits;
}

double twin_format_round(const twin_format *format, mpfr_srcptr exact, mpfr_rnd_t mode)
{
    if (!mpfr_regular_p(exact)) {
        return mpfr_get_d(exact, mode);
    }
    MPFR_DECL_INIT(scaled, WORKING_BITS);
    long place = last_place(format, exact);
    mpfr_mul_2si(scaled, exact, -place, MPFR_RNDN);
    mpfr_rint(scaled, scaled, mode);
    mpfr_mul_2si(scaled, scaled, place, MPFR_RNDN);
    double rounded = mpfr_get_d(scaled, MPFR_RNDN);
    if (fabs(rounded) <= largest(format)) {
        return rounded;
    }
    bool outward = mode == MPFR_RNDN || mode == (rounded < 0 ? MPFR_RNDD : MPFR_RNDU);
    return copysign(outward ? (double)INFINITY : largest(format), rounded);
}

double twin_format_nearest(const twin_format *format, double value)
{
    MPFR_DECL_INIT(exact, WORKING_BITS);
    mpfr_set_d(exact, value, MPFR_RNDN);
    return twin_format_round(format, exact, MPFR_RNDN);
}

bool twin_format_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

double twin_format_error(const twin_format *format, double value, mpfr_srcptr exact)
{
    bool nearest = twin_format_same(value, twin_format_round(format, exact, MPFR_RNDN));
    if (nearest && (isinf(value) || !mpfr_regular_p(exact))) {
        return 0;
    }
    if (!mpfr_regular_p(exact) || isnan(value) || !signbit(value) != !mpfr_signbit(exact)) {
        return INFINITY;
    }
    MPFR_DECL_INIT(error, WORKING_BITS);
    if (isinf(value)) { /* counts as the number after the largest */
        mpfr_set_si_2exp(error, value < 0 ? -1 : 1, format->max_exp, MPFR_RNDN);
    } else {
        mpfr_set_d(error, value, MPFR_RNDN);
    }
    mpfr_sub(error, error, exact, MPFR_RNDN);
    mpfr_mul_2si(error, error, -last_place(format, exact), MPFR_RNDN);
    return fabs(mpfr_get_d(error, MPFR_RNDN));
}

static const double landmarks[] = {0,        INFINITY, NAN,         0.25,   0.5, 1,
                                   1.5,      2,        2.5,         3,      10,  1.5707963267948966,
                                   11.5,     27,       35.03,       89.25,  103, 171.5,
                                   175.9999, 180.5,    709.7827128, 710.25, 744, 0x1p31,
                                   0x1p64,   0x1p600};

enum {
    LANDMARK_COUNT = sizeof landmarks / sizeof *landmarks,
    EDGE_COUNT = 8
};

size_t twin_format_special_count(void)
{
    return (size_t)2 * (LANDMARK_COUNT + EDGE_COUNT);
}

double twin_format_special(const twin_format *format, size_t index)
{
    double epsilon = ldexp(1, 1 - format->digits);
    const double edges[EDGE_COUNT] = {
        ldexp(1, format->min_exp - format->digits),
        ldexp(1, format->min_exp - 1),
        0.5 - epsilon / 4,
        1 - epsilon / 2,
        1 + epsilon,
        1 / epsilon - 0.5,
        1 / epsilon + 1,
        largest(format),
    };
    size_t which = index / 2;
    double size = which < EDGE_COUNT ? edges[which] : landmarks[which - EDGE_COUNT];
    return twin_format_nearest(format, index % 2 ? -size : size);
}

/* SplitMix64. */
uint64_t twin_format_random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

double twin_format_random(const twin_format *format, uint64_t *state)
{
    static const double ranges[] = {1, 4, 40, 200, 1100};
    double unit = ldexp((double)(int64_t)twin_format_random_bits(state), -63);
    uint64_t choice = twin_format_random_bits(state);
    int kind = (int)(choice % 10);
    int detail = (int)(choice >> 40);
    int lowest = format->min_exp - format->digits;
    double value;
    if (kind < 5) {
        value = unit * ranges[kind];
    } else if (kind < 8) {
        value = ldexp(unit, lowest + detail % (format->max_exp - lowest + 1));
    } else if (kind == 8) {
        value = ldexp(unit, detail % 80 - 40);
    } else {
        value = (double)(detail % 17 - 8) / 2 + ldexp(unit, -(detail / 17 % format->digits));
    }
    return twin_format_nearest(format, value);
}
