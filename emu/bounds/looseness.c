/* Tells whether a bound is too loose to mean anything. */
#include "emu/bounds/judge.h"

#include <math.h>

static const double VAGUE = 0.01;
static const double LEAST_INTEGER_TOLERANCE = 2;

enum {
    MAGNITUDE_SHIFT = 46, /* leaves a double's exponent, and 6 bits of its fraction */
    MAGNITUDES = 1 << (63 - MAGNITUDE_SHIFT)
};

bool twin_scalar_is_vague(const twin_bound_shadow *shadow, const twin_stored_scalar *s)
{
    if (!s->is_float) {
        return ((twin_scalar_bits(shadow->high, s) - twin_scalar_bits(shadow->low, s)) &
                twin_scalar_mask(s)) > twin_scalar_mask(s) / 2;
    }
    return twin_scalar_float(shadow->high, s) - twin_scalar_float(shadow->low, s) >
           VAGUE * fabs(twin_scalar_float(shadow->memory->data, s)) + 1e-30;
}

/* A buffer does not say whether its integers have a sign. The narrow ones seldom do. */
static double magnitude_at(const uint8_t *bytes, const twin_stored_scalar *s)
{
    uint64_t bits = twin_scalar_bits(bytes, s);
    return s->is_float   ? fabs(twin_scalar_float(bytes, s))
           : s->size < 4 ? (double)bits
                         : fabs((double)twin_signed_of(bits, 64 - 8 * s->size));
}

/* To within 2%, by counting, so that a large buffer needs neither a copy nor a sort. */
twin_status twin_judge_find_medians(twin_judge *j)
{
    uint64_t(*counts)[MAGNITUDES] = calloc(2, sizeof *counts);
    uint64_t totals[2] = {0};
    if (!counts) {
        return twin_fail_memory();
    }
    for (uint64_t at = 0; at < j->shadow->memory->size;) {
        twin_stored_scalar s = twin_scalar_at(j->shadow, at);
        double magnitude = magnitude_at(j->shadow->memory->data, &s);
        if (s.written && !s.is_padding && isfinite(magnitude)) {
            counts[s.is_float][twin_bits_of_f64(magnitude) >> MAGNITUDE_SHIFT]++;
            totals[s.is_float]++;
        }
        at += s.size;
    }
    for (int kind = 0; kind < 2; kind++) {
        uint64_t bucket = 0;
        for (uint64_t seen = counts[kind][0]; 2 * seen < totals[kind];) {
            seen += counts[kind][++bucket];
        }
        j->medians[kind] = twin_f64_of(bucket << MAGNITUDE_SHIFT);
    }
    free(counts);
    return TWIN_OK;
}

/* An infinity counts as the largest value, to which it is next. */
static double finite_at(const uint8_t *bytes, const twin_stored_scalar *s)
{
    double value = twin_scalar_float(bytes, s);
    return isinf(value) ? copysign(twin_float_largest(twin_float_type(s->size)), value) : value;
}

static double scale_of(const twin_judge *j, const twin_stored_scalar *s)
{
    const uint8_t *own = j->shadow->memory->data;
    return fmax(s->is_float ? fabs(finite_at(own, s)) : magnitude_at(own, s),
                j->medians[s->is_float]);
}

static double tolerance_of(double scale, const twin_stored_scalar *s)
{
    return fmax(VAGUE * scale, s->is_float ? 0 : LEAST_INTEGER_TOLERANCE);
}

double twin_judge_trusted_distance(const twin_judge *j, const twin_stored_scalar *s)
{
    const twin_bound_shadow *shadow = j->shadow;
    /* Tickets are distinct, and exchanges leave one of their values. A range shows neither. */
    if (s->kind == TWIN_BYTE_TICKET || (s->kind == TWIN_BYTE_RANGE && shadow->is_exchanged)) {
        return 0;
    }
    double scale = scale_of(j, s);
    double tolerance = tolerance_of(scale, s);
    uint64_t span = (twin_scalar_bits(shadow->high, s) - twin_scalar_bits(shadow->low, s)) &
                    twin_scalar_mask(s);
    double width =
        s->is_float && span ? finite_at(shadow->high, s) - finite_at(shadow->low, s) : (double)span;
    /* Among the subnormals, a few ULPs are much of a value. */
    twin_ir_type type = twin_float_type(s->size);
    bool is_tiny = s->is_float && width <= twin_float_least_normal(type) &&
                   scale < twin_float_least_normal(type) / VAGUE;
    return width <= tolerance || is_tiny ? INFINITY : width <= scale ? tolerance : 0;
}

static double distance_of(const twin_judge *j, const twin_stored_scalar *s)
{
    const uint8_t *own = j->shadow->memory->data;
    uint64_t difference = twin_scalar_bits(j->actual, s) - twin_scalar_bits(own, s);
    return fabs(s->is_float ? finite_at(j->actual, s) - finite_at(own, s)
                            : (double)twin_signed_of(difference, 64 - 8 * s->size));
}

bool twin_judge_is_vouched_for(const twin_judge *j, const twin_stored_scalar *s)
{
    return distance_of(j, s) <= twin_judge_trusted_distance(j, s);
}

bool twin_judge_is_far(const twin_judge *j, const twin_stored_scalar *s)
{
    return !(distance_of(j, s) <= tolerance_of(scale_of(j, s), s));
}
