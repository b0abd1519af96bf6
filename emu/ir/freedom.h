/* What a device and the build options allow beyond the annotations in the IR. */
#ifndef TWIN_EMU_IR_FREEDOM_H
#define TWIN_EMU_IR_FREEDOM_H

#include "core/profile.h"
#include "emu/ir/ir.h"

typedef struct twin_freedom {
    bool flushes;     /* subnormal floats may become zero */
    bool flushes_all; /* halves and doubles too */
    bool reorders;    /* unsafe maths */
    bool truncates;   /* an embedded device may round towards zero */
    bool flushes_halves, truncates_halves;
    bool finite_only;
    bool loose_products; /* -cl-mad-enable */
    bool unsigned_zeros;
} twin_freedom;

static inline twin_freedom twin_freedom_of(const twin_profile *target, unsigned math)
{
    bool unsafe = (math & (TWIN_IR_MATH_UNSAFE | TWIN_IR_MATH_FAST_RELAXED)) != 0;
    bool flushes = unsafe || (math & TWIN_IR_MATH_DENORMS_ARE_ZERO);
    return (twin_freedom){.flushes = flushes || !target->float_subnormals,
                          .flushes_all = flushes,
                          .reorders = unsafe,
                          .truncates = target->embedded,
                          .flushes_halves = target->flushes_halves,
                          .truncates_halves = target->truncates_halves,
                          .finite_only = (math & TWIN_IR_MATH_FINITE_ONLY) != 0,
                          .loose_products = (math & TWIN_IR_MATH_MAD_ENABLE) != 0,
                          .unsigned_zeros = (math & TWIN_IR_MATH_NO_SIGNED_ZEROS) != 0};
}

static inline bool twin_freedom_flushes(const twin_freedom *freedom, twin_ir_type type)
{
    return type == TWIN_IR_F32
               ? freedom->flushes
               : freedom->flushes_all || (type == TWIN_IR_F16 && freedom->flushes_halves);
}

#endif
