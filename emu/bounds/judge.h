/* What the parts of the judge share. */
#ifndef TWIN_EMU_BOUNDS_JUDGE_H
#define TWIN_EMU_BOUNDS_JUDGE_H

#include "emu/bounds/bounds.h"

/* One stored scalar, or one byte that is no whole part of one. */
typedef struct twin_stored_scalar {
    uint64_t index;
    unsigned size, kind;
    bool is_float, written, is_padding, is_stated;
} twin_stored_scalar;

/* The judging of one memory. */
typedef struct twin_judge {
    const twin_bounds *bounds;
    const twin_bound_shadow *shadow;
    const uint8_t *actual;
    uint8_t *nearest, *undecided;
    twin_judgement *out;
    double medians[2]; /* of the magnitudes that were written: integers, then floats */
} twin_judge;

twin_stored_scalar twin_scalar_at(const twin_bound_shadow *shadow, uint64_t index);

static inline uint64_t twin_scalar_bits(const uint8_t *bytes, const twin_stored_scalar *s)
{
    return twin_bytes_read(bytes + s->index, s->size);
}

static inline double twin_scalar_float(const uint8_t *bytes, const twin_stored_scalar *s)
{
    return twin_float_of(twin_float_type(s->size), twin_scalar_bits(bytes, s));
}

static inline uint64_t twin_scalar_mask(const twin_stored_scalar *s)
{
    return s->size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * s->size) - 1 : UINT64_MAX;
}

/* For a scalar that differs from the twin's, and has a bound of its own. */
bool twin_judge_allows(const twin_judge *j, const twin_stored_scalar *s);

/* Puts the twin's value in `nearest`. */
static inline void twin_judge_reject(const twin_judge *j, const twin_stored_scalar *s)
{
    memcpy(j->nearest + s->index, j->shadow->memory->data + s->index, s->size);
}

void twin_judge_count_undecided(const twin_judge *j, uint64_t index, bool is_unchecked);

/* looseness.c. The first fills in `medians`, which the others need. */
twin_status twin_judge_find_medians(twin_judge *j);

/* How far a device may be from the twin's value for the bound to vouch for it: infinite if the
 * bound is tight, and 0 if it has blown up. See `differing_vague`. */
double twin_judge_trusted_distance(const twin_judge *j, const twin_stored_scalar *s);

/* Whether the device's value is within that distance. */
bool twin_judge_is_vouched_for(const twin_judge *j, const twin_stored_scalar *s);

/* Whether the device's value is further from the twin's than its tolerance. */
bool twin_judge_is_far(const twin_judge *j, const twin_stored_scalar *s);

/* Whether the bound is wide for the value itself: see `vague`. */
bool twin_scalar_is_vague(const twin_bound_shadow *shadow, const twin_stored_scalar *s);

/* multiset.c: judges the shuffled values. */
twin_status twin_judge_shuffled(const twin_judge *j);

#endif
