/* Runs the work-items of many groups at once, one step at a time. A step ends at a barrier, or
 * where the driver's policy pauses the work-item before an atomic. */
#ifndef TWIN_EMU_SCHEDULES_INTERLEAVER_H
#define TWIN_EMU_SCHEDULES_INTERLEAVER_H

#include "core/random.h"
#include "emu/bounds/bound.h"
#include "emu/vm/machine.h"

/* What an operation gives where the specification leaves a choice. */
typedef enum twin_rounding {
    TWIN_ROUNDING_OWN, /* the twin's result */
    TWIN_ROUNDING_UNFUSED,
    TWIN_ROUNDING_BY_VALUE,     /* any legal result, but the same for the same operands */
    TWIN_ROUNDING_BY_OPERATION, /* each operation always errs in one direction */
    TWIN_ROUNDING_ONE_WAY       /* all do */
} twin_rounding;

typedef struct twin_interleaver twin_interleaver;

/* A group that has started and not ended. */
typedef struct twin_resident {
    twin_machine m; /* first, so that a hook can cast it */
    twin_interleaver *owner;
    uint32_t ready_count;
} twin_resident;

typedef struct twin_task {
    twin_resident *group;
    twin_item *item;
    bool has_paused; /* before an atomic, which its next step begins with */
} twin_task;

/* The first member of a policy's own state. */
typedef struct twin_step_policy {
    /* Whether a step ends before an atomic that is not its first operation. */
    bool (*pauses)(struct twin_step_policy *policy);

    /* `bits` are about to be written to global or local memory. It may stop the machine. */
    void (*writes)(struct twin_step_policy *policy, twin_machine *m, const twin_op *op,
                   const twin_location *where, uint64_t bits);
} twin_step_policy;

struct twin_interleaver {
    twin_arena arena;
    twin_vm vm;
    twin_bytecode code;
    twin_vm_run run;
    twin_freedom freedom;
    bool has_rounding; /* some operation has more than one legal result */

    twin_resident *residents; /* `started` of them have a machine */
    uint64_t capacity, started;

    twin_task *ready; /* a ring, with room for every resident work-item */
    uint64_t ready_mask, ready_first, ready_count;

    uint64_t operations; /* that all runs have been charged */
    twin_stop stop;      /* of the run at hand. FAULT is an access out of bounds */

    /* These are the driver's to set for each run. */
    twin_step_policy *policy;
    twin_rounding rounding;
    uint64_t seed;
    uint32_t item_order; /* work-items become ready in the order of their ids XOR this */

    /* Of the step at hand. A work-item that keeps polling one address is made to pause. */
    bool is_resuming, is_spinning;
    uint32_t atomics, polls;
    uint64_t polled;

    /* While it is set, all that steps change can be undone. */
    bool keeps_undo;
    uint8_t *undo;
    size_t undo_size, undo_capacity;
};

/* Whether it fails or not, `out` is to be released. */
twin_status twin_interleaver_load(twin_interleaver *out, const twin_module *module,
                                  const twin_launch *launch, double deadline);
void twin_interleaver_release(twin_interleaver *in);

/* Begins a run with the launch's own inputs, which stops after so many operations. */
void twin_interleaver_reset(twin_interleaver *in, uint64_t operations);

/* Starts a group in one of the first `capacity` places, taken in order, or where one has ended. */
void twin_interleaver_start(twin_interleaver *in, uint64_t place, uint64_t group);

void twin_interleaver_push(twin_interleaver *in, twin_task task);

/* Takes one of the ready work-items, by its place in the queue. */
twin_task twin_interleaver_take(twin_interleaver *in, uint64_t place);

/* Runs a work-item, and pushes those that it releases from a barrier. Its group has ended once
 * `ready_count` is 0. */
void twin_interleaver_step(twin_interleaver *in, twin_task *task);

/* Saves bytes that are about to change, if `keeps_undo`. The second restores all that were saved.
 */
void twin_interleaver_save(twin_interleaver *in, void *bytes, size_t size);
void twin_interleaver_undo(twin_interleaver *in);

/* execute.c: the machine's `run_item` hook. */
void twin_interleaver_run_item(twin_machine *m, twin_item *item);

#endif
