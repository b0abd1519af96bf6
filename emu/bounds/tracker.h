/* One thread's machine, with the bounds that it carries beside registers and memory. */
#ifndef TWIN_EMU_BOUNDS_TRACKER_H
#define TWIN_EMU_BOUNDS_TRACKER_H

#include "emu/bounds/bounds.h"
#include "emu/vm/machine.h"

/* Of the atomic additions to one region. It lasts through restarts. */
typedef struct twin_counter_state {
    bool is_open; /* a device may make other additions than the twin */
    bool issued;  /* a ticket has been bounded as if it could not */
} twin_counter_state;

/* What is kept beside a work-item. */
typedef struct twin_bounded_item {
    const twin_item *base;
    twin_register *regs; /* the base's */
    twin_bound *bounds;  /* by register */

    /* By fork: it is in one whose other path a device may take, and that was not explored. */
    bool *unexplored;
    uint32_t unexplored_count;

    uint64_t clobbered; /* global memories in which a device may have stored where it did not */
    bool swapping;      /* it has just made a compare-and-swap that is part of a known update */
    bool has_shuffled;
    uint64_t last_sum; /* its last floating sum and the terms, which a swap may be about to store */
    double last_terms[2];
} twin_bounded_item;

typedef struct twin_bound_tracker {
    twin_machine m; /* first, so that a hook can cast it */
    const twin_bounds *bounds;
    twin_counter_state *counters; /* by region */

    twin_bounded_item *items, *item; /* by slot, and the one that is running */
    twin_bound_shadow **shadows;     /* by memory id */
    twin_memory_bounds own; /* of the machine's own memories, with its part of the counts */

    bool local_clobbered;     /* a device may have stored anywhere in the group's local memory */
    uint64_t group_clobbered; /* as `clobbered`, of any of the group before the last barrier */

    struct twin_speculation *speculation;
    uint32_t open_forks; /* whose two paths are being followed */
    bool is_speculative; /* the work-item is on a path that the twin does not take */
    int64_t fuel;        /* the group's branches, less its speculative ones */
} twin_bound_tracker;

static inline uint64_t twin_memory_bit(const twin_vm_memory *global)
{
    return UINT64_C(1) << global->id % 64;
}

static inline twin_bounded_value twin_item_value(const twin_bounded_item *item, uint32_t reg)
{
    return (twin_bounded_value){item->regs[reg].bits, item->bounds[reg]};
}

/* Field by field, which in the interpreter's loop is much faster than assigning the whole. */
TWIN_INLINE void twin_bound_make_exact(twin_bound *bound)
{
    bound->kind = TWIN_BOUND_EXACT;
    bound->is_ticket = bound->is_stated = bound->is_fragment = false;
    bound->growth = bound->shrinkage = 0;
    bound->low = bound->high = 0;
}

/* Keeps the earliest in the source, so that the threads' order does not matter. */
static inline void twin_keep_first_place(twin_place *kept, twin_place place)
{
    if (place.line && (!kept->line || place.line < kept->line ||
                       (place.line == kept->line && place.column < kept->column))) {
        *kept = place;
    }
}

/* bounds.c */
extern const twin_vm_observer twin_tracker_hooks;
void twin_tracker_release(twin_bound_tracker *t);

/* execute.c: the machine's `run_item` hook, and its parts. */
void twin_tracker_run_item(twin_machine *m, twin_item *item);
void twin_tracker_enter_item(twin_bound_tracker *t, twin_item *item);
void twin_tracker_value(twin_bound_tracker *t, const twin_op *op, twin_register result);
const twin_op *twin_tracker_other(twin_bound_tracker *t, const twin_item *item, const twin_op *op);

/* speculate.c. The first is for the machine's `start` hook, and the next two give the next
 * operation. */
void twin_speculation_start(twin_bound_tracker *t);
const twin_op *twin_tracker_branch(twin_bound_tracker *t, twin_bounded_item *item,
                                   const twin_op *op, bool jumps);
const twin_op *twin_tracker_join(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op);

/* Goes back to the path that the twin takes, and leaves each fork that it is in unexplored. */
const twin_op *twin_tracker_give_up(twin_bound_tracker *t, twin_bounded_item *item,
                                    const twin_op *next);

/* access.c */
void twin_tracker_load(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op);
void twin_tracker_store(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op);
void twin_tracker_clobber_private(twin_bound_tracker *t, const twin_bounded_item *item);

/* A device may make so many stores anywhere in global memory. */
void twin_tracker_clobber_global(twin_bound_tracker *t, twin_bounded_item *item, uint64_t stores);

/* atomics.c */
void twin_tracker_atomic(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op);

#endif
