/* What lanes needs to know of a launch's groups, and the warp that it chooses for them. */
#ifndef TWIN_EMU_EMIT_GRID_H
#define TWIN_EMU_EMIT_GRID_H

#include "emu/passes/passes.h"

/* The most work-items in a warp: its mask fits 64 bits. */
#define TWIN_WARP_MOST 64u

/* Launches with equal grids share their code. Compared as bytes. Embedded code also serves the
 * launches that promise more than it needs: see run/embedded.c. */
typedef struct twin_grid {
    uint32_t lanes;          /* in the processor's widest vector of floats; 0 asks for plain */
    uint32_t local[3];       /* the size of every group, or zeros if it is not fixed */
    uint32_t divides[2];     /* powers of two that divide every group's width and height */
    uint32_t width;          /* of the widest group, up to a power of two or TWIN_WARP_MOST */
    uint32_t one_row;        /* whether each group is a single row */
    uint32_t sub_group_size; /* 0 if the kernel uses none */
    uint32_t tall;           /* whether groups are high enough for lanes to lie along a column */
    uint32_t apart;          /* whether no two arguments share memory */
    twin_fixed_image images[TWIN_FIXED_IMAGES]; /* the first ones */
} twin_grid;

/* The grid whose code runs groups of any shape. */
twin_grid twin_grid_any(uint32_t lanes, uint32_t sub_group_size);

/* Fills in `local`, `divides`, `width`, `one_row` and `tall`, for groups of `size` that cut up
 * `global`. The size is `fixed` in the code, if every group has it. */
twin_grid twin_grid_of(const uint64_t global[3], const uint64_t size[3], bool fixed);

/* What holds of the same launches with their first two dimensions exchanged. */
twin_grid twin_grid_transpose(twin_grid grid);

/* Whether one warp can hold a whole sub-group. */
bool twin_grid_fits(const twin_grid *grid);

/* All of the warp but how many vectors it has. */
twin_warp twin_warp_begin(const twin_grid *grid);

/* What a kernel gains from a warp of several rows. */
typedef enum twin_rows {
    TWIN_ROWS_PART,  /* nothing: they would leave a loop at different times */
    TWIN_ROWS_FILL,  /* more vectors in flight, where a group is narrow */
    TWIN_ROWS_SHARE, /* also a loop's loads that depend on the column alone */
    TWIN_ROWS_ONLY   /* all its vectors in flight, since more lanes in a row would do harm */
} twin_rows;

/* Completes it, with about `vectors` in flight. */
void twin_warp_widen(twin_warp *warp, const twin_grid *grid, uint32_t vectors, twin_rows rows);

#endif
