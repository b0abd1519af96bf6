/* IR to C. Every arena here has its `escape` set. */
#ifndef TWIN_EMU_EMIT_EMIT_H
#define TWIN_EMU_EMIT_EMIT_H

#include "emu/emit/grid.h"
#include "emu/ir/statics.h"

/* Runs `work` on a stack that suits the module, with the arena's `escape` and limit set. */
twin_status twin_emit_guarded(twin_arena *arena, const twin_ir_module *module,
                              void (*work)(twin_arena *arena, void *context), void *context);

/* A module, with what is worked out once for all of its kernels. */
typedef struct twin_emit_input {
    const twin_ir_module *module;
    const twin_traits *traits;
    twin_statics statics;
    twin_stripping stripping;
    bool is_monitored; /* its code is instrumented: see support/monitor.h */
} twin_emit_input;

void twin_emit_input_make(twin_emit_input *out, twin_arena *arena, const twin_ir_module *module);

/* Why lanes cannot take a kernel, or NULL if it can. */
const char *twin_lanes_obstacle(const twin_emit_input *input, size_t kernel, const twin_grid *grid);

/* What twin_emit_kernel() exports: a tw_code of support/abi.h. */
#define TWIN_CODE_SYMBOL "cltwin_code"

/* Appends a C file with one kernel, in lanes for `grid` or, if that has none, plain. */
void twin_emit_kernel(twin_text *out, twin_arena *arena, const twin_emit_input *input,
                      size_t kernel, const twin_grid *grid);

#endif
