/* Follows unset and poisoned values through shadow memory, and reports those that are used. */
#ifndef TWIN_EMU_SANITIZE_UNSET_H
#define TWIN_EMU_SANITIZE_UNSET_H

#include "emu/sanitize/findings.h"

/* The state of a byte; 0 if it is set. */
enum {
    TWIN_SHADOW_UNSET = 1,
    TWIN_SHADOW_POISONED
};

/* Of one memory. Each table is by byte, and NULL until it is needed. */
typedef struct twin_unset_shadow {
    uint8_t *state;
    uint32_t *poison;
} twin_unset_shadow;

/* Where a load first found an unset byte. */
typedef struct twin_unset_read {
    uint32_t region;
    uint64_t offset;
} twin_unset_read;

/* What all machines share. */
typedef struct twin_unset_history {
    twin_unset_shadow *shadows; /* of the vm's memories */
    size_t shadow_count;
    twin_unset_read *reads; /* by site */
} twin_unset_history;

typedef struct twin_unset_tracker {
    twin_machine *m;
    twin_unset_history *history;
    twin_fault_list *faults;
    twin_unset_shadow **shadows; /* by memory id */
    twin_unset_shadow *own;      /* of the machine's own memories */
} twin_unset_tracker;

/* Where a poisoned value is a fault. */
typedef enum twin_sink {
    TWIN_SINK_ADDRESS,
    TWIN_SINK_BRANCH,
    TWIN_SINK_IDLE_BRANCH, /* whose two ways do the same; the caller has asked twin_faults_want() */
    TWIN_SINK_OUTPUT
} twin_sink;

/* For an arena whose `escape` is set. */
void twin_unset_history_make(twin_unset_history *out, twin_arena *arena, const twin_vm *vm);
void twin_unset_history_clear(twin_unset_history *history);

/* These two are false for want of memory. The first gives the state before the launch. The second
 * gives a memory's unset bytes as in twin_memory, or NULL for none, and the caller frees that. */
bool twin_unset_history_reset(twin_unset_history *history, const twin_vm *vm);
bool twin_unset_history_list(const twin_unset_history *history, const twin_vm_memory *memory,
                             uint8_t **out);

/* The first is for the machine's `start` hook. */
void twin_unset_tracker_start(twin_unset_tracker *out, twin_machine *m, twin_unset_history *history,
                              twin_fault_list *faults);
void twin_unset_tracker_release(twin_unset_tracker *t);

void twin_unset_tracker_begin_group(twin_unset_tracker *t);
void twin_unset_tracker_declare(twin_unset_tracker *t, const twin_item *item, const twin_op *op);

/* For a load of bytes that are not all set, whose poison it gives, and for a store of poison. */
uint64_t twin_unset_tracker_load(twin_unset_tracker *t, const twin_op *op,
                                 const twin_location *where);
void twin_unset_tracker_store(twin_unset_tracker *t, const twin_op *op, const twin_location *where,
                              uint64_t poison);

/* The poison that a byte is left with, or 0. */
uint64_t twin_unset_tracker_output(const twin_unset_tracker *t, const twin_location *where);

/* unset_branch.c: reports a branch on a poisoned value. */
void twin_unset_tracker_branch(twin_unset_tracker *t, const twin_item *item, const twin_op *op,
                               uint64_t poison);

/* `output` is where an output was stored, and else NULL. */
void twin_unset_tracker_report(twin_unset_tracker *t, uint64_t poison, twin_sink sink,
                               const twin_ir_inst *use, twin_actor actor,
                               const twin_location *output);

#endif
