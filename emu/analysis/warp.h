/* The layout of work-items in SIMD lanes, for which uniformity is found and passes specialise. */
#ifndef TWIN_EMU_ANALYSIS_WARP_H
#define TWIN_EMU_ANALYSIS_WARP_H

#include <stdbool.h>
#include <stdint.h>

/* The format of the image that a kernel's parameter number `param` is. An order of 0 is none. */
typedef struct twin_fixed_image {
    uint32_t param, channel_order, channel_type;
} twin_fixed_image;

#define TWIN_FIXED_IMAGES 8

/* How work-items are put into lanes. A warp is the work-items that run together: `rows` rows of
 * `columns` vectors, each of `lanes` work-items. */
typedef struct twin_warp {
    uint32_t lanes, columns, rows;
    bool flat;         /* one row of consecutive linear ids, which may span the group's rows */
    bool ragged;       /* a row's last warp may be partly empty */
    bool transposed;   /* the launch has the kernel's first two dimensions exchanged */
    bool no_alias;     /* no two arguments share memory */
    uint32_t local[3]; /* the size of every group, or zeros if it is not fixed */
    uint32_t sub_group_size;
    twin_fixed_image images[TWIN_FIXED_IMAGES];
} twin_warp;

/* Ids, sizes and offsets into memory must be below this for lanes, which computes them in I32. */
#define TWIN_LANES_LIMIT (UINT64_C(0x7fff0000))

/* The work-items in a row. */
static inline uint32_t twin_warp_width(const twin_warp *warp)
{
    return warp->lanes * warp->columns;
}

static inline uint32_t twin_warp_items(const twin_warp *warp)
{
    return twin_warp_width(warp) * warp->rows;
}

#endif
