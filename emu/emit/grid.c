/* Chooses how a group's work-items are put into lanes. */
#include "emu/emit/grid.h"

#include <string.h>

enum {
    MOST_VECTORS = 8,
    NARROWER_LANES = 8 /* a processor with 16 has these too */
};

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

twin_grid twin_grid_any(uint32_t lanes, uint32_t sub_group_size)
{
    return (twin_grid){.lanes = lanes,
                       .divides = {1, 1},
                       .width = TWIN_WARP_MOST,
                       .sub_group_size = sub_group_size};
}

bool twin_grid_fits(const twin_grid *grid)
{
    uint32_t size = grid->sub_group_size;
    return (size & (size - 1)) == 0 && size <= least(TWIN_WARP_MOST, MOST_VECTORS * grid->lanes);
}

twin_warp twin_warp_begin(const twin_grid *grid)
{
    twin_warp warp = {.lanes = grid->lanes,
                      .columns = 1,
                      .rows = 1,
                      .local = {grid->local[0], grid->local[1], grid->local[2]},
                      .sub_group_size = grid->sub_group_size};
    memcpy(warp.images, grid->images, sizeof warp.images);
    bool splits_sub_groups = grid->divides[0] < grid->sub_group_size;
    if (warp.lanes > NARROWER_LANES && grid->width == NARROWER_LANES && !grid->sub_group_size) {
        warp.lanes = NARROWER_LANES;
    }
    warp.flat = !grid->one_row && (grid->width < warp.lanes || splits_sub_groups);
    return warp;
}

void twin_warp_widen(twin_warp *warp, const twin_grid *grid, uint32_t vectors, twin_rows rows)
{
    uint32_t count = grid->local[0] * grid->local[1] * grid->local[2];
    uint32_t divides = warp->flat ? (count ? count & -count : 1) : grid->divides[0];
    uint32_t width = warp->flat ? (count ? count : TWIN_WARP_MOST) : grid->width;
    uint32_t needed = grid->sub_group_size / warp->lanes;
    vectors = least(vectors, TWIN_WARP_MOST / warp->lanes);

    if (rows != TWIN_ROWS_PART && !warp->flat && !grid->sub_group_size && divides >= warp->lanes) {
        uint32_t short_by = vectors * warp->lanes / least(divides, vectors * warp->lanes);
        uint32_t wanted = rows == TWIN_ROWS_SHARE && short_by < 2 ? least(vectors, 2) : short_by;
        warp->rows = least(wanted, grid->divides[1]);
    }
    /* A full warp needs no masks, which is worth half of the vectors in flight. */
    uint32_t columns = vectors / warp->rows;
    while (columns > 1 && (columns * warp->lanes >= 2 * width ||
                           (columns * warp->lanes > divides && divides >= warp->lanes &&
                            columns * warp->rows > 2))) {
        columns /= 2;
    }
    warp->columns = columns > needed ? columns : needed;
    warp->ragged = divides < twin_warp_width(warp);
}
