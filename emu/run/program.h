/* A program of the twin: its module, its variables, and its kernels as they get compiled. */
#ifndef TWIN_EMU_RUN_PROGRAM_H
#define TWIN_EMU_RUN_PROGRAM_H

#include "emu/emit/emit.h"
#include "emu/emit/support/abi.h"
#include "emu/emu.h"
#include "emu/run/host.h"

#include <pthread.h>

typedef struct twin_emu_program {
    twin_module *module;
    twin_emu_options options;
    const twin_isa *isa;
    twin_arena arena;
    twin_emit_input input;
    uint8_t *statics;
    pthread_mutex_t lock;           /* over the rest */
    struct twin_variant **variants; /* by kernel: a list */
} twin_emu_program;

twin_status twin_emu_program_create(twin_emu_program **out, const twin_source *source,
                                    const twin_emu_options *options, const twin_isa *isa,
                                    twin_text *log);
void twin_emu_program_destroy(twin_emu_program *program);

/* Fails for a kernel that the program lacks, or that the twin cannot run. */
twin_status twin_emu_program_find(const twin_emu_program *program, const char *kernel,
                                  size_t *index);

/* The kernel's code for a grid, compiled now if need be. It lives as long as the program. */
twin_status twin_emu_program_code(twin_emu_program *program, size_t kernel, const twin_grid *grid,
                                  const tw_code **out);

#endif
