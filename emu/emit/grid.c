/* Chooses how a group's work-items are put into lanes. */
#include "emu/emit/grid.h"

#include <string.h>

enum {
    MOST_VECTORS = 8,
    MOST_ROWS = 4,
    NARROWER_LANES = 8 /* a processor with vectors of 16 floats also has vectors of 8 */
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

twin_grid twin_grid_of(const uint64_t global[3], const uint64_t size[3], bool fixed)
{
    twin_grid grid = {
        .one_row = size[1] == 1 && size[2] == 1, .width = 1, .tall = size[1] >= NARROWER_LANES};
    bool uniform = fixed;
    for (int d = 0; d < 3; d++) {
        uniform = uniform && global[d] % size[d] == 0;
    }
    for (int d = 0; uniform && d < 3; d++) {
        grid.local[d] = (uint32_t)size[d];
    }
    for (int d = 0; d < 2; d++) {
        uint64_t sizes = size[d] | global[d] % size[d] | (d ? MOST_ROWS : TWIN_WARP_MOST);
        grid.divides[d] = (uint32_t)(sizes & -sizes);
    }
    while (grid.width < size[0] && grid.width < TWIN_WARP_MOST) {
        grid.width *= 2;
    }
    return grid;
}

twin_grid twin_grid_transpose(twin_grid grid)
{
    const uint64_t size[3] = {grid.local[1], grid.local[0], grid.local[2]};
    twin_grid transposed = size[0] ? twin_grid_of(size, size, true) : twin_grid_any(0, 0);
    memcpy(grid.local, transposed.local, sizeof grid.local);
    memcpy(grid.divides, transposed.divides, sizeof grid.divides);
    grid.width = transposed.width;
    grid.one_row = transposed.one_row;
    return grid;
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
                      .sub_group_size = grid->sub_group_size,
                      .no_alias = grid->no_alias};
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

    if (rows != TWIN_ROWS_NEVER && !warp->flat && !grid->sub_group_size && divides >= warp->lanes) {
        uint32_t short_by = vectors * warp->lanes / least(divides, vectors * warp->lanes);
        uint32_t wanted = rows == TWIN_ROWS_SHARE && short_by <= 2
                              ? least(vectors, vectors < MOST_VECTORS ? 2 : MOST_ROWS)
                              : short_by;
        warp->rows = least(rows == TWIN_ROWS_ALWAYS ? vectors : wanted, grid->divides[1]);
    }
    /* Up to half of the vectors are given up to make every warp full, since that needs no masks. */
    uint32_t columns = rows == TWIN_ROWS_ALWAYS ? 1 : vectors / warp->rows;
    while (columns > 1 && (columns * warp->lanes >= 2 * width ||
                           (columns * warp->lanes > divides && divides >= warp->lanes &&
                            columns * warp->rows > 2))) {
        columns /= 2;
    }
    warp->columns = columns > needed ? columns : needed;
    warp->ragged = divides < twin_warp_width(warp);
}
