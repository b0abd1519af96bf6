/* Chooses the warp for a kernel and a grid, from what the kernel does. */
#ifndef TWIN_EMU_EMIT_WARP_H
#define TWIN_EMU_EMIT_WARP_H

#include "emu/emit/emit.h"

typedef struct twin_vectorised {
    twin_ir_func *func; /* after all the passes for lanes */
    twin_warp warp;
    bool by_rows; /* as in tw_code */
    /* Plain is faster: the kernel does little but walk along lists of unequal length, as the rows
     * of a sparse matrix are, and every access of that is a gather with some lanes off. */
    bool prefer_scalar;
} twin_vectorised;

/* `brief` code is for people to read, and says everything once. */
twin_vectorised twin_warp_choose(twin_arena *arena, const twin_emit_input *input,
                                 const twin_ir_func *entry, twin_grid grid, bool brief);

#endif
