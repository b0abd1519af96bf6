/* The parts of a load and a store that atomics are built from. */
#ifndef TWIN_EMU_BOUNDS_ACCESS_H
#define TWIN_EMU_BOUNDS_ACCESS_H

#include "emu/bounds/tracker.h"

static inline twin_ir_type twin_access_type(const twin_op *op)
{
    return op->inst->type ? op->inst->type : op->inst->args[1]->type;
}

static inline void twin_item_set_result(twin_bounded_item *item, const twin_op *op,
                                        const twin_bounded_value *value)
{
    if (op->d) {
        item->regs[op->d] = (twin_register){value->bits, 0};
        item->bounds[op->d] = value->bound;
    }
}

/* Whether the memory can be written. If not, the machine has stopped. */
bool twin_tracker_can_write(twin_bound_tracker *t, twin_bound_shadow *shadow);

/* These two take in every place that the address may have. */
twin_bounded_value twin_tracker_fetch(const twin_bound_tracker *t, const twin_bounded_item *item,
                                      const twin_op *op, const twin_location *where);
void twin_tracker_put(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                      const twin_location *where, twin_bounded_value value);

/* What a store or an atomic leaves in place of `old`, were it sure to happen there. */
twin_bounded_value twin_tracker_updated(const twin_bound_tracker *t, const twin_bounded_item *item,
                                        const twin_op *op, const twin_bounded_value *old);

/* For a store that a device may make at an unknown place, or not at all. */
void twin_tracker_store_unplaced(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                                 const twin_location *where);

#endif
