/* Runs one call of a kernel on the twin. */
#ifndef TWIN_EMU_RUN_LAUNCH_H
#define TWIN_EMU_RUN_LAUNCH_H

#include "emu/run/program.h"

typedef struct twin_emu_buffer {
    uint8_t *bytes;
    uint64_t size;
    void *owned; /* what to free, or NULL */
} twin_emu_buffer;

/* As the back-end table's `launch`. */
twin_status twin_emu_launch(twin_emu_program *program, const twin_call *call,
                            twin_backend_buffer *const *buffers, twin_launch_output *output);

#endif
