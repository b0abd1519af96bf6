/* Runs instrumented code over the groups of a launch, on OpenMP's threads. */
#ifndef TWIN_EMU_INSTRUMENT_TEAM_H
#define TWIN_EMU_INSTRUMENT_TEAM_H

#include "emu/emit/support/abi.h"
#include "emu/vm/run.h"

/* Global ids less their offsets, in the kernel's own dimensions. */
typedef struct twin_item_box {
    uint64_t first[3], size[3];
} twin_item_box;

typedef struct twin_team_run {
    twin_vm_limits limits;
    uint64_t group_count; /* the kernel's own, in which progress is told */
    size_t first_zeroed;  /* local arguments from this one on are cleared for each group */
    size_t rival;         /* the local argument that names one, or 0 */

    /* The results. */
    twin_stop stop; /* TWIN_STOP_FAULT if an assertion has failed or a loop is very long */
    uint64_t tally, groups_done;
    uint64_t iterations;   /* of loops that were not unrolled, as if every lane made them */
    twin_item_box suspect; /* has the first work-items that failed */
    uint32_t rival_owner;  /* what they left in `rival` */
} twin_team_run;

void twin_team_run_groups(twin_team_run *run, const tw_launch *launch, const tw_code *code);

#endif
