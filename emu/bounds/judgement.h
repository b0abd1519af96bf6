/* What the bounds say of a device's results. */
#ifndef TWIN_EMU_BOUNDS_JUDGEMENT_H
#define TWIN_EMU_BOUNDS_JUDGEMENT_H

#include <stdbool.h>
#include <stdint.h>

/* Counts are of scalars, as the kernel stored them. */
typedef struct twin_judgement {
    uint64_t written;
    uint64_t bounded; /* of those: may differ from the twin's, within a bound */
    uint64_t vague;   /* of those: floats within no less than 1%, and integers within half of their
                         range */
    uint64_t unchecked; /* written: may hold anything */
    uint64_t shuffled;  /* written: in an order that depends on atomics */

    uint64_t differing;           /* from the twin's */
    uint64_t differing_unchecked; /* of those: may hold anything */

    /* Of those that differ: inside a bound that is too loose to mean anything. A value's scale is
     * its magnitude or, if greater, the median of those written to the memory. Its tolerance is 1%
     * of that, and for an integer at least 2. Its bound is wider than the tolerance, and either the
     * device is further off than that too, or the bound is wider than the scale itself. Also
     * tickets, and shuffled values that are linked. */
    uint64_t differing_vague;
    uint64_t differing_far;   /* of either kind: further from the twin's than their tolerance */
    uint64_t first_undecided; /* the offset of the first of either kind, if there is one */

    uint64_t outside; /* of what is allowed; 8 bytes that the kernel never wrote count as one */
    uint64_t missing; /* of the shuffled values, those that the device lacks */

    /* Stores that a device may make on a path that the twin did not take, at places unknown. This
     * many `outside` prove nothing. UINT64_MAX where there is no limit. */
    uint64_t unplaced_stores;
} twin_judgement;

/* Whether a scalar is counted in `differing_vague` or `differing_unchecked`. */
typedef enum twin_undecided {
    TWIN_DECIDED,
    TWIN_UNDECIDED_VAGUE,
    TWIN_UNDECIDED_UNCHECKED
} twin_undecided;

/* What can be said of one scalar without looking at the others. */
typedef enum twin_allowance_kind {
    TWIN_ALLOW_EXACT, /* the twin's bits, or for a NaN any NaN */
    TWIN_ALLOW_RANGE, /* from `low` to `high`: floats by their values, and integers wrapping */
    TWIN_ALLOW_ANY,
    TWIN_ALLOW_PLACE, /* anything, and a shuffled value may be here */
    TWIN_ALLOW_MEMBER /* likewise, and `low` has to be in some such place */
} twin_allowance_kind;

typedef struct twin_allowance {
    twin_allowance_kind kind;
    uint64_t offset;
    unsigned size;
    bool is_float;
    uint64_t low, high; /* bits */
} twin_allowance;

#endif
