/* The ends of the intervals in compiled bounds.
 *
 * Each end is computed from ends of the operands in a way that a device may, along the twin's own
 * path. So both lie within the interval that emu/bounds gives, whether or not they are its ends,
 * and they can acquit a value but never convict one. That leaves the passes free to ignore a
 * freedom. */
#ifndef TWIN_EMU_INSTRUMENT_ENDS_H
#define TWIN_EMU_INSTRUMENT_ENDS_H

#include "emu/instrument/passes.h"

typedef struct twin_ends {
    twin_ir_inst *own, *at[2];   /* the twin's value; the low end and the high one */
    twin_ir_inst *factors[2][2]; /* of a product that a sum may take unrounded: those of each end */
} twin_ends;

static inline twin_ends twin_ends_exact(twin_ir_inst *own)
{
    return (twin_ends){own, .at = {own, own}};
}

/* end_rules.c: the ends of a pure instruction of F32 or F64, given its operands'. */
twin_ends twin_ends_of(twin_ir_builder *b, twin_ir_inst *inst, const twin_ends *args,
                       bool may_fuse);

/* The lesser of two values or, for the `high` end, the greater. It is x if either is a NaN. */
twin_ir_inst *twin_build_outermost(twin_ir_builder *b, bool high, twin_ir_inst *x, twin_ir_inst *y);

#endif
