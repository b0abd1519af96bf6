/* Makes a kernel check or bound itself as it runs, so that the ordinary emitters can compile that.
 */
#ifndef TWIN_EMU_INSTRUMENT_INSTRUMENT_H
#define TWIN_EMU_INSTRUMENT_INSTRUMENT_H

#include "emu/vm/vm.h"

/* A word of global shadow memory says who has claimed its granule. */
enum {
    TWIN_OWNER_NONE,
    TWIN_OWNER_NONE_UNSET, /* nobody, and some byte was never set */
    TWIN_OWNER_ATOMICS,    /* plus the twin_ir_op that they all are */
    TWIN_OWNER_ITEM = TWIN_OWNER_ATOMICS + TWIN_IR_OP_COUNT /* plus a linear global id */
};

/* How the kernel uses one of the launch's memories, or one local variable. */
typedef struct twin_memory_use {
    bool is_read, is_written;
    bool is_disjoint;  /* it is proved that, whatever they compute, no two work-items share a byte
                          that is written */
    unsigned granule;  /* the bytes for which there is a shadow word */
    bool needs_shadow; /* for the checks */
    /* Some access is only safe if nobody claims its granule afterwards. So the launch is run again
     * with the claims of the first run, and must add none. */
    bool needs_second_run;
} twin_memory_use;

/* Each of the launch's memories may have these beside it. */
typedef enum twin_table {
    TWIN_TABLE_OWNERS, /* a word for each granule */
    TWIN_TABLE_STATE,  /* these three are laid out as in twin_bound_shadow */
    TWIN_TABLE_LOW,
    TWIN_TABLE_HIGH,
    TWIN_TABLE_COUNT
} twin_table;

typedef enum twin_added_kind {
    TWIN_ADDED_SIZE,  /* I32: the bytes of the region */
    TWIN_ADDED_TABLE, /* global: the region's place in a table of `bytes`, which start as zeros */
    TWIN_ADDED_ZEROS, /* local: `bytes` that are zero as a group starts */
    TWIN_ADDED_RIVAL  /* the same, for the owner of what a work-item has failed to claim */
} twin_added_kind;

typedef struct twin_added_param {
    twin_added_kind kind;
    const twin_vm_region *region;
    uint64_t bytes;
    twin_table table;
} twin_added_param;

typedef struct twin_instrumented {
    const twin_vm *vm;
    twin_ir_module module; /* the vm's, with this as the only function and kernel */
    twin_added_param *added;
    size_t added_count;
    twin_memory_use *uses;         /* by the launch's memories */
    const twin_ir_inst *float_sum; /* an atomic whose sum depends on the order; or NULL */
} twin_instrumented;

/* For an arena whose `escape` is set, which it leaves with TWIN_ERR_UNSUPPORTED for a launch that
 * only the interpreter can take. */
typedef void twin_instrumenter(twin_instrumented *out, twin_arena *arena, const twin_vm *vm);

twin_instrumenter twin_instrument_checks;
twin_instrumenter twin_instrument_bounds; /* of a launch that is known to be clean */

/* equivalence.c: whether a launch that is clean for `ours` is proved to be so for `other` too, with
 * the same results. Their vms have one launch. For an arena whose `escape` is set. */
bool twin_instrumented_covers(twin_arena *arena, const twin_instrumented *ours,
                              const twin_instrumented *other);

#endif
