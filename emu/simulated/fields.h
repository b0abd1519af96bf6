/* A launch on a device that looks for a struct's fields in the wrong places. */
#ifndef TWIN_EMU_SIMULATED_FIELDS_H
#define TWIN_EMU_SIMULATED_FIELDS_H

#include "emu/run/launch.h"

/* As twin_emu_launch(), with TWIN_DEFECT_SHIFTED_FIELDS. */
twin_status twin_launch_shifted(twin_emu_program *program, const twin_call *call,
                                twin_backend_buffer *const *buffers, twin_launch_output *output);

#endif
