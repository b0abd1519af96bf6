/* The branches in a kernel's own functions, and what steers each. */
#ifndef TWIN_EMU_ANALYSIS_BRANCHES_H
#define TWIN_EMU_ANALYSIS_BRANCHES_H

#include "emu/analysis/reach.h"
#include "emu/derived.h"

struct twin_branches {
    const twin_signature *signature;
    const twin_ir_inst **insts; /* each an IF or a SELECT */
    uint64_t *steering;
    size_t count;

    /* The instructions that depend on arguments alone, each after its operands. */
    struct twin_argument_step *steps;
    size_t step_count;
};

/* `ssa` is the entry, inlined and in SSA form; or NULL. For an arena whose `escape` is set. */
twin_branches *twin_branches_find(twin_arena *arena, const twin_ir_kernel *kernel,
                                  const twin_reach *reach, const twin_ir_func *ssa);

/* decisions.c: fills in the steps. */
void twin_branches_slice(twin_branches *branches, twin_arena *arena, const twin_ir_func *ssa);

#endif
