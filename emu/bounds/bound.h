/* What a device may compute in place of one value, and how operations carry that along. Every
 * bound holds the twin's own value. */
#ifndef TWIN_EMU_BOUNDS_BOUND_H
#define TWIN_EMU_BOUNDS_BOUND_H

#include "emu/ir/freedom.h"
#include "emu/vm/compute.h"

typedef enum twin_bound_kind {
    TWIN_BOUND_EXACT,
    /* A float: from `low` to `high`, and a zero of either sign; an end is infinite only if the
     * other nearly overflows. An integer or a pointer: from `first` up to `span` more, wrapping. */
    TWIN_BOUND_RANGE,
    TWIN_BOUND_UNROUNDED,  /* a float's range before a rounding that a device may leave out */
    TWIN_BOUND_FLOAT_BITS, /* an integer: the bits of a float in that range, or of a NaN */
    TWIN_BOUND_ANY         /* anything */
} twin_bound_kind;

typedef struct twin_bound {
    uint8_t kind;
    bool is_ticket; /* which value it has depends on the order of atomics */

    /* It is a built-in's limit as the specification states it, so all in it is allowed, however
     * wide it is. An integer is then remquo's quotient: see TWIN_QUOTIENT_STEP. */
    bool is_stated;
    bool is_fragment; /* it is ANY, but `first` and `span` hold shadow bytes on their way in a copy
                       */
    uint8_t growth, shrinkage; /* of a product under unsafe maths: see relaxed.c */
    union {
        struct {
            double low, high;
        };
        struct {
            uint64_t first, span;
        };
    };
} twin_bound;

enum {
    TWIN_QUOTIENT_STEP = 128 /* a device's quotient is the twin's plus a multiple of this */
};

/* A value with its bound. */
typedef struct twin_bounded_value {
    uint64_t bits;
    twin_bound bound;
} twin_bounded_value;

#define TWIN_EXACT ((twin_bound){.kind = TWIN_BOUND_EXACT})
#define TWIN_UNBOUNDED ((twin_bound){.kind = TWIN_BOUND_ANY})

static inline bool twin_bound_is_exact(const twin_bound *bound)
{
    return bound->kind == TWIN_BOUND_EXACT;
}

/* The bound of a pure instruction that gave `result`. */
twin_bound twin_bound_operation(const twin_ir_inst *inst, const twin_bounded_value args[3],
                                uint64_t result, const twin_freedom *freedom);

/* A bound for `a`'s value that covers `b` as well. */
twin_bound twin_bound_either(twin_ir_type type, const twin_bounded_value *a,
                             const twin_bounded_value *b);

/* The same bits as another type. */
twin_bound twin_bound_cast(twin_ir_type from, twin_ir_type to, const twin_bounded_value *value);

/* floats.c: for instructions with a floating operand or result. */

typedef struct twin_interval {
    double low, high;
} twin_interval;

/* False if it may be a NaN. */
bool twin_float_interval(twin_ir_type type, const twin_bounded_value *value, twin_interval *out);

/* Gives a zero either sign if the options allow that. For wherever its sign can show. */
twin_bounded_value twin_float_open_zero(twin_ir_type type, twin_bounded_value value,
                                        const twin_freedom *freedom);

/* The tightest bound that holds the interval and the twin's value. */
twin_bound twin_float_bound(twin_ir_type type, twin_interval interval, uint64_t bits);

/* The distance between neighbouring values of a type, around `value`. */
double twin_float_ulp(twin_ir_type type, double value);
double twin_float_least_normal(twin_ir_type type);
double twin_float_largest(twin_ir_type type);

twin_bound twin_bound_floats(const twin_ir_inst *inst, const twin_bounded_value args[3],
                             uint64_t result, const twin_freedom *freedom);

/* Whether exact operands are sure to give it an exact result, unless that is poisoned. */
bool twin_bound_stays_exact(const twin_ir_inst *inst, const twin_freedom *freedom);

/* maths.c: the interval of a MATH instruction. False if it has none. */
bool twin_maths_interval(const twin_ir_inst *inst, twin_interval x, twin_interval y, double result,
                         twin_interval *out);

/* relaxed.c: whether unsafe maths lets a device overflow, or lose all accuracy, at an instruction.
 * It notes in the result's bound what later instructions need to know. */
bool twin_relaxed_leaves_range(const twin_ir_inst *inst, const twin_bounded_value args[3],
                               twin_bounded_value *result);

/* integers.c */

/* Any bound of an integer, as `first` and `span`. */
twin_bound twin_integer_range(twin_ir_type type, const twin_bounded_value *value);

/* Its least and greatest bits, when read with or without a sign. */
void twin_integer_ends(twin_ir_type type, const twin_bounded_value *value, bool is_signed,
                       uint64_t ends[2]);

twin_bound twin_integer_bound(twin_ir_type type, uint64_t first, uint64_t span);

twin_bound twin_bound_integers(const twin_ir_inst *inst, const twin_bounded_value args[3],
                               uint64_t result);

#endif
