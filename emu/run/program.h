/* A program of the twin: its module, its variables, and its kernels as they get compiled. */
#ifndef TWIN_EMU_RUN_PROGRAM_H
#define TWIN_EMU_RUN_PROGRAM_H

#include "emu/emit/emit.h"
#include "emu/emit/support/abi.h"
#include "emu/emu.h"
#include "emu/run/cache.h"
#include "emu/run/isa.h"

#include <pthread.h>

typedef struct twin_emu_program {
    twin_module *module;
    twin_emu_options options;
    const twin_isa *isa;
    const twin_embedded *embedded; /* or NULL */
    twin_engine only_engine;       /* from $CLTWIN_ENGINE; NONE allows all */
    uint32_t lockstep;             /* see twin_emu_derive_lockstep(); or 0 */
    twin_arena arena;
    twin_emit_input input;
    uint8_t *statics;
    pthread_mutex_t lock;           /* over the rest */
    struct twin_variant **variants; /* by kernel: a list */
    const char *warning;            /* see twin_emu_program_warning() */

    /* Unless NULL, runs all the groups of a launch in place of the usual team of threads. */
    twin_status (*run_groups)(struct twin_emu_program *program, const tw_launch *launch,
                              const tw_code *code);
} twin_emu_program;

twin_status twin_emu_program_create(twin_emu_program **out, const twin_source *source,
                                    const twin_emu_options *options, const twin_isa *isa,
                                    twin_text *log);

/* For a program that is no module's own IR. The first lays out its variables, in its arena, whose
 * `escape` is set. The second frees all but the module and the record itself. */
void twin_emu_program_prepare_ir(twin_emu_program *program, const twin_ir_module *ir);
void twin_emu_program_release(twin_emu_program *program);

void twin_emu_program_destroy(twin_emu_program *program);

/* Fails for a kernel that the program lacks, or that the twin cannot run. */
twin_status twin_emu_program_find(const twin_emu_program *program, const char *kernel,
                                  size_t *index);

/* Appends the kernel's C for a grid. */
twin_status twin_emu_program_emit(const twin_emu_program *program, size_t kernel,
                                  const twin_grid *grid, twin_text *out);

/* A hash of all that the kernel does, whatever source, options and target it came from: that of its
 * plain C. Code of one kernel may stand in for that of another with the same hash. */
twin_status twin_emu_program_identify(const twin_emu_program *program, size_t kernel,
                                      twin_cache_key *out);

/* The kernel's code for a grid, obtained now if need be. It lives as long as the program. */
twin_status twin_emu_program_code(twin_emu_program *program, size_t kernel, const twin_grid *grid,
                                  const tw_code **out);

/* Where code that twin_emu_program_code() gave came from. */
void twin_emu_code_describe(const tw_code *code, twin_launch_output *output);

#endif
