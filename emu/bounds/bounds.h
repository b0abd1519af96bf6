/* Works out which results the specification allows for a launch, by running it with a bound beside
 * each value, and judges a device's results by them. */
#ifndef TWIN_EMU_BOUNDS_BOUNDS_H
#define TWIN_EMU_BOUNDS_BOUNDS_H

#include "emu/bounds/judgement.h"
#include "emu/bounds/shadow.h"
#include "emu/sanitize/facts.h"
#include "emu/vm/run.h"

/* What one run says that a device may leave in memory. */
typedef struct twin_memory_bounds {
    twin_bound_shadow *shadows; /* of the vm's memories */
    uint64_t unplaced_stores;   /* as in twin_judgement, and in any of those */
    /* A multiset is not all that holds of the shuffled values: one work-item stored several, as the
     * fields of a record, or a work-group gathered its own. */
    bool is_linked;
    bool prints_vary;         /* a device may print other values, or other records */
    twin_place relaxed_place; /* the first where twin_relaxed_leaves_range(); else its line is 0 */
} twin_memory_bounds;

/* Starts zeroed, but for the first five members. */
typedef struct twin_bounds {
    twin_vm *vm;
    twin_order_facts facts;
    twin_freedom freedom;
    bool is_clean;        /* the checks found no fault */
    twin_group_list only; /* as in twin_vm_run */

    bool has_local_memory;
    twin_arena arena;
    twin_bytecode code;
    twin_vm_run run; /* the last one. Its `stop` says why there are no bounds, if there are none */
    twin_memory_bounds results;
} twin_bounds;

/* Makes the code and the shadows, for a caller that runs a tracker of its own. */
twin_status twin_bounds_prepare(twin_bounds *b);

/* Fails only if it cannot start. Either way the bounds are to be released. */
twin_status twin_bounds_run(twin_bounds *b, twin_vm_limits limits);
void twin_bounds_release(twin_bounds *b);

/* These are the functions of emu/inspect.h with the like names. `unset` marks the bytes that the
 * launch leaves unset, as in twin_memory. */
twin_status twin_bounds_judge(const twin_bounds *b, size_t memory, const uint8_t *unset,
                              const void *actual, void *nearest, uint8_t *undecided,
                              twin_judgement *out);
twin_allowance twin_bounds_allowance(const twin_bounds *b, size_t memory, uint64_t offset);
uint64_t twin_bounds_unplaced_stores(const twin_bounds *b, size_t memory);
void twin_bounds_describe(const twin_bounds *b, size_t memory, uint64_t offset, twin_text *out);

#endif
