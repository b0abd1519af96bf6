/* The shape of a launch's work-groups, as far as the lanes emitter specialises for it, and the warp
 * that suits that shape. */
#ifndef TWIN_EMU_EMIT_GRID_H
#define TWIN_EMU_EMIT_GRID_H

#include "emu/passes/passes.h"

/* The most work-items in a warp: its mask fits 64 bits. */
#define TWIN_WARP_MOST 64u

/* Launches with equal grids, compared as bytes, share their code. Embedded code also serves a
 * launch whose grid is more specific than its own: see run/embedded.c. */
typedef struct twin_grid {
    uint32_t lanes;          /* in the processor's widest vector of floats; 0 asks for plain */
    uint32_t local[3];       /* the size of every group, or zeros if it is not fixed */
    uint32_t divides[2];     /* powers of two that divide every group's width and height */
    uint32_t width;          /* of the widest group, up to a power of two or TWIN_WARP_MOST */
    uint32_t one_row;        /* whether each group is a single row */
    uint32_t sub_group_size; /* 0 if the kernel uses none */
    uint32_t tall;           /* whether groups are high enough for lanes to lie along a column */
    uint32_t no_alias;       /* whether no two arguments share memory */
    twin_fixed_image images[TWIN_FIXED_IMAGES]; /* the formats of the kernel's first images */
} twin_grid;

/* The grid whose code runs groups of any shape. */
twin_grid twin_grid_any(uint32_t lanes, uint32_t sub_group_size);

/* Fills in `local`, `divides`, `width`, `one_row` and `tall`, for groups of `size` that cut up
 * `global`. The size is `fixed` in the code, if every group has it. */
twin_grid twin_grid_of(const uint64_t global[3], const uint64_t size[3], bool fixed);

/* The grid of the same launches with their first two dimensions exchanged. */
twin_grid twin_grid_transpose(twin_grid grid);

/* Whether one warp can hold a whole sub-group. */
bool twin_grid_fits(const twin_grid *grid);

/* The warp for a grid, but for its numbers of columns and rows: see twin_warp_widen(). */
twin_warp twin_warp_begin(const twin_grid *grid);

/* When a warp should span several rows of the group. */
typedef enum twin_rows {
    TWIN_ROWS_NEVER, /* never: the rows would leave a loop at different times */
    TWIN_ROWS_FILL,  /* where a group is too narrow for all the vectors */
    TWIN_ROWS_SHARE, /* by preference: the rows share a loop's loads */
    TWIN_ROWS_ALWAYS /* always, with one vector in each row */
} twin_rows;

/* Gives the warp its columns and rows, about `vectors` in all. */
void twin_warp_widen(twin_warp *warp, const twin_grid *grid, uint32_t vectors, twin_rows rows);

#endif
