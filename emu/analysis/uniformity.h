/* Uniformity analysis: how each value differs among the lanes of a warp, and which branches
 * diverge. */
#ifndef TWIN_EMU_ANALYSIS_UNIFORMITY_H
#define TWIN_EMU_ANALYSIS_UNIFORMITY_H

#include "emu/analysis/warp.h"
#include "emu/ir/ir.h"

typedef enum twin_lane_shape_kind {
    TWIN_LANES_UNKNOWN, /* of a variable that is never set */
    TWIN_LANES_AFFINE,  /* in a row, the first lane's value plus `stride` for each lane */
    TWIN_LANES_NEAR,    /* varying, but in most vectors as if it were affine */
    TWIN_LANES_VARYING
} twin_lane_shape_kind;

typedef struct twin_lane_shape {
    twin_lane_shape_kind kind;
    bool by_row;  /* AFFINE: each row has its own first value */
    bool guessed; /* NEAR: only if a step that is given at run time is 1 */
    int64_t stride;
} twin_lane_shape;

typedef struct twin_uniformity {
    twin_lane_shape *value; /* by id */
    twin_lane_shape *var;
    /* By id. An IF diverges if its work-items can take both arms, and a BLOCK or LOOP if they can
     * leave it at different times. */
    bool *diverges;
    bool
        *breaks_out; /* by id: some of the work-items in it can leave for a construct further out */
    bool *of_row;    /* by id: it is computed from something that is `by_row` */
} twin_uniformity;

/* For a function in SSA form. */
void twin_uniformity_find(twin_uniformity *out, twin_arena *arena, const twin_ir_func *func,
                          const twin_warp *warp);

bool twin_lane_shape_is_vector(twin_lane_shape shape);  /* it is kept for each lane */
bool twin_lane_shape_is_flat(twin_lane_shape shape);    /* it is one value in each row */
bool twin_lane_shape_is_uniform(twin_lane_shape shape); /* it is one value in the warp */

#endif
