/* Decides which code runs a launch, and how its range is cut into groups. */
#ifndef TWIN_EMU_RUN_PLAN_H
#define TWIN_EMU_RUN_PLAN_H

#include "emu/run/program.h"

/* What a launch's code may rely on. The range is normalized, and has a local size. */
twin_grid twin_plan_grid(const twin_emu_program *program, size_t kernel, const twin_range *range,
                         uint64_t largest_memory);

/* What a launch's buffers and images are like. */
typedef struct twin_plan_memory {
    uint64_t largest; /* bytes */
    bool no_alias;    /* no two arguments share any */
} twin_plan_memory;

/* Gives the code, compiling it if need be, and fills in the range and threads of `launch`.
 * No size of the range is 0. The call may lack its arguments. */
twin_status twin_plan_launch(twin_emu_program *program, size_t kernel, const twin_call *call,
                             twin_plan_memory memory, tw_launch *launch, const tw_code **code);

#endif
