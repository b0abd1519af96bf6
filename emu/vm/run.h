/* One run over all the groups of a launch, on one machine or on one for each thread. */
#ifndef TWIN_EMU_VM_RUN_H
#define TWIN_EMU_VM_RUN_H

#include "emu/vm/vm.h"

/* Why a machine has stopped. Of two reasons, the later one here prevails. */
typedef enum twin_stop {
    TWIN_RUNNING,
    TWIN_STOP_RESTART, /* an assumption made for speed has proved wrong, and is mended */
    TWIN_STOP_FAULT,   /* the launch cannot go on */
    TWIN_STOP_BUDGET,
    TWIN_STOP_CAPACITY,
    TWIN_STOP_TIME,
    TWIN_STOP_MEMORY
} twin_stop;

typedef struct twin_vm_limits {
    uint64_t operations; /* UINT64_MAX for no budget */
    double deadline;     /* by twin_clock_now() */
    void (*progress)(void *context, uint64_t groups_done, uint64_t groups); /* may be NULL */
    void *context;
    bool is_trial; /* past the budget it stops at once, though a fault might yet be met within it */
} twin_vm_limits;

/* Some groups of a launch, by their linear ids. */
typedef struct twin_group_list {
    uint64_t *groups;
    size_t count;
} twin_group_list;

/* Puts them in ascending order, each once. */
void twin_group_list_sort(twin_group_list *list);

typedef struct twin_vm_run {
    twin_vm *vm;
    const twin_bytecode *code;
    twin_vm_limits limits;
    twin_group_list only; /* in ascending order. If there are none, all groups run */
    bool backwards;       /* from the last work-item to the first */
    bool is_parallel;
    bool in_batches; /* cleared by a machine that finds that they will not do */

    /* Machines add to these, which start as zeros. */
    uint64_t groups_taken, groups_done, operations;
    twin_stop stop;
    twin_place loop_place; /* of a long loop that was running when a limit was passed */
} twin_vm_run;

static inline uint64_t twin_vm_run_group_count(const twin_vm_run *run)
{
    return run->only.count ? run->only.count : run->vm->group_count;
}

/* Calls `body` on each thread if the run `is_parallel`, and else on this one. It is to start a
 * machine, and have it take all the groups that are left. */
void twin_vm_run_finish(twin_vm_run *run,
                        void (*body)(void *context, uint32_t thread, uint32_t threads),
                        void *context);

#endif
