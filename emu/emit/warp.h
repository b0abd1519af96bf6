/* Chooses the warp for a kernel and a grid, from what the kernel does. */
#ifndef TWIN_EMU_EMIT_WARP_H
#define TWIN_EMU_EMIT_WARP_H

#include "emu/emit/emit.h"

typedef struct twin_vectorised {
    twin_ir_func *func; /* after all the passes for lanes */
    twin_warp warp;
    bool by_rows; /* as in tw_code */
    /* Plain is faster: the kernel is little more than a short divergent loop of indirect loads, as
     * in the product of a CSR matrix and a vector. docs/translator.md has the figures. */
    bool prefer_scalar;
} twin_vectorised;

/* `readable` code is for people: it has one vector, and no loop is unrolled for its stride. */
twin_vectorised twin_warp_choose(twin_arena *arena, const twin_emit_input *input,
                                 const twin_ir_func *entry, twin_grid grid, bool readable);

#endif
