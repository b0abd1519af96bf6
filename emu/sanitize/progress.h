/* Finds loops that never end, and those that wait for another work-item. */
#ifndef TWIN_EMU_SANITIZE_PROGRESS_H
#define TWIN_EMU_SANITIZE_PROGRESS_H

#include "emu/sanitize/findings.h"

/* Notices that registers and memory come round to the state of a snapshot. */
typedef struct twin_cycle_detector {
    twin_register *snapshot;
    uint64_t window_end; /* the last iteration that is compared with it */
    uint64_t changes;    /* the monitor's, when it was taken */
    uint32_t at;
    size_t differing;    /* the register that was different last time */
    uint64_t next_proof; /* in iterations */
    uint64_t began;      /* the machine's `operations` when the loop was first seen */
} twin_cycle_detector;

/* The first work-item that was found waiting for a store to `polled`. */
typedef struct twin_waiter {
    const twin_vm_region *polled;
    uint64_t changes;
    twin_fault_site site;
} twin_waiter;

typedef struct twin_progress_monitor {
    twin_machine *m;
    twin_fault_list *faults;
    uint64_t changes;     /* stores that changed memory */
    uint64_t *changes_of; /* the same, by memory id */
    const twin_vm_region
        *polled; /* the last that was read and that another work-item could change */
    twin_cycle_detector item, group;
    twin_waiter waiter;
} twin_progress_monitor;

static inline void twin_progress_load(twin_progress_monitor *p, const twin_vm_region *region)
{
    if (region->space != TWIN_SPACE_PRIVATE && !region->read_only) {
        p->polled = region;
    }
}

static inline void twin_progress_store(twin_progress_monitor *p, const twin_vm_memory *memory,
                                       bool changes)
{
    p->changes += changes;
    p->changes_of[memory->id] += changes;
}

/* When the machine has reset that counter. Once one work-item waits many may, so their loops are
 * looked at early. */
static inline void twin_progress_begin(twin_progress_monitor *p, twin_cycle_detector *cycle,
                                       twin_loop_counter *counter)
{
    cycle->window_end = 0;
    if (p->waiter.polled) {
        counter->next_look = 8;
    }
}

/* For the machine's `start` and `long_loop` hooks. */
void twin_progress_start(twin_progress_monitor *out, twin_machine *m, twin_fault_list *faults);
bool twin_progress_check(twin_progress_monitor *p, twin_loop_counter *counter,
                         const twin_item *item, const twin_op *at, uint32_t width);

/* Reports the waiter, if its wait has ended or, with `last_chance`, if it never can. */
void twin_progress_check_waiter(twin_progress_monitor *p, bool last_chance);

/* endless.c */
typedef struct twin_loop_proof {
    const twin_op *loop;          /* the outermost that is endless; NULL if there is no proof */
    const twin_vm_region *polled; /* unless another work-item changes this */
} twin_loop_proof;

/* For a work-item that has come to `at`, a REPEAT or a pause. `effort` is in operations. */
twin_loop_proof twin_loop_prove(twin_machine *m, const twin_item *item, const twin_op *at,
                                int64_t effort);

#endif
