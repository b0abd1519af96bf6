/* Checks a launch against the rules of OpenCL, by running it under a set of observers. */
#ifndef TWIN_EMU_SANITIZE_SANITIZE_H
#define TWIN_EMU_SANITIZE_SANITIZE_H

#include "emu/sanitize/objects.h"
#include "emu/sanitize/races.h"
#include "emu/sanitize/unset.h"

/* Finds the last store to one byte. */
typedef struct twin_watchpoint {
    const twin_vm_memory *memory; /* NULL for none */
    uint64_t offset;
    const twin_ir_inst *store;
    twin_actor actor;
    twin_fault_site site; /* after the run, if there was a store */
} twin_watchpoint;

/* Starts zeroed, but for the first four members. */
typedef struct twin_sanitizer {
    twin_vm *vm;
    bool singly;         /* never in batches */
    uint64_t most_words; /* as in twin_race_history */
    twin_watchpoint watch;

    twin_arena arena;
    twin_race_history races;
    twin_unset_history unset;
    twin_object_shadow *objects; /* of the vm's memories */

    /* The results. */
    twin_vm_run run; /* the last one. Its `stop` says why some check is missing, if any is */
    twin_fault_list faults;
    twin_order_facts facts;
    uint8_t **left_unset; /* for each of the launch's memories, as in twin_memory */
} twin_sanitizer;

/* Checks all groups, or `only` some. Fails only if it cannot start. Either way the sanitizer is to
 * be released. */
twin_status twin_sanitizer_run(twin_sanitizer *s, twin_vm_limits limits, twin_group_list only);

/* harmless_races.c. After a run: if some of its races are harmless, keeps only the warnings for
 * those, and gives true. The launch is then to be run again, since they may have hidden others. */
bool twin_sanitizer_excuse_races(twin_sanitizer *s);

void twin_sanitizer_release(twin_sanitizer *s);

/* An atomic whose result, or what it leaves, depends on the order of work-items; or NULL. */
const twin_ir_inst *twin_sanitizer_order_dependence(const twin_sanitizer *s);

#endif
