/* An instrumented kernel, compiled and bound to a launch's memories and their tables. */
#ifndef TWIN_EMU_INSTRUMENT_LAUNCH_H
#define TWIN_EMU_INSTRUMENT_LAUNCH_H

#include "emu/instrument/instrument.h"
#include "emu/instrument/team.h"
#include "emu/run/launch.h"

typedef struct twin_instrumented_launch {
    twin_emu_program program; /* first, so that its hook can cast it */
    twin_vm *vm;
    twin_instrumented kernel;
    twin_call call;
    twin_emu_buffer *buffers; /* the launch's memories, and then each kind of table for each */
    twin_backend_buffer **handles;
    twin_team_run run;
    double launched, compile_seconds;
} twin_instrumented_launch;

/* Either way `out` is to be closed, and must not be moved. */
twin_status twin_instrumented_open(twin_instrumented_launch *out, twin_instrumenter *instrument,
                                   twin_vm *vm, const twin_module *module, twin_vm_limits limits);
void twin_instrumented_close(twin_instrumented_launch *launch);

/* Its size is 0 if the kernel does without it. */
twin_emu_buffer *twin_instrumented_table(const twin_instrumented_launch *launch, size_t memory,
                                         twin_table table);

/* Runs it from the vm's initial memories, and leaves the results there. The tables are as they
 * were. */
twin_status twin_instrumented_run(twin_instrumented_launch *launch);

/* The group of the work-item that a word of TWIN_TABLE_OWNERS names. */
uint64_t twin_owner_group(const twin_vm *vm, uint32_t owner);

#endif
