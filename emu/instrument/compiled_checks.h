/* The checks in compiled code, in lanes and on all cores. They can only show that a launch is
 * clean. Where they cannot, they say which groups the interpreter should look at. */
#ifndef TWIN_EMU_INSTRUMENT_COMPILED_CHECKS_H
#define TWIN_EMU_INSTRUMENT_COMPILED_CHECKS_H

#include "emu/vm/run.h"

typedef enum twin_compiled_outcome {
    TWIN_COMPILED_DECLINED, /* they do not take this launch, or there is no compiler;
                               twin_last_error() says which */
    TWIN_COMPILED_CLEAN,    /* and the vm's memories hold the results */
    TWIN_COMPILED_SUSPECT,
    TWIN_COMPILED_LATE /* the deadline has passed */
} twin_compiled_outcome;

/* Starts zeroed. */
typedef struct twin_compiled_checks {
    twin_compiled_outcome outcome;
    double seconds;                   /* of running, without compiling */
    uint64_t groups_done, iterations; /* as in twin_team_run */
    bool is_order_dependent;
    twin_place order_place;
    uint8_t **left_unset; /* if clean: for each of the launch's memories, as in twin_memory */
    twin_group_list suspects;
    twin_arena arena;
} twin_compiled_checks;

/* Of the limits, it heeds the deadline and reports progress. */
void twin_compiled_checks_run(twin_compiled_checks *out, twin_vm *vm, const twin_module *module,
                              twin_vm_limits limits);
void twin_compiled_checks_release(twin_compiled_checks *checks);

/* Whether checks that find one vm's launch clean would find it so in another, with the same
 * results. */
bool twin_compiled_checks_cover(const twin_vm *checked, const twin_vm *other);

#endif
