/* How each value differs among the work-items of a warp, and where their paths part. */
#ifndef TWIN_EMU_PASSES_SHAPES_H
#define TWIN_EMU_PASSES_SHAPES_H

#include "emu/passes/passes.h"

typedef enum twin_shape_kind {
    TWIN_SHAPE_UNKNOWN, /* of a variable that is never set */
    TWIN_SHAPE_AFFINE,  /* in a row, the first lane's value plus `stride` for each lane */
    TWIN_SHAPE_NEAR,    /* varying, but in most vectors as if it were affine */
    TWIN_SHAPE_VARYING
} twin_shape_kind;

typedef struct twin_shape {
    twin_shape_kind kind;
    bool by_row;  /* AFFINE: each row has its own first value */
    bool guessed; /* NEAR: only if a step that is given at run time is 1 */
    int64_t stride;
} twin_shape;

typedef struct twin_shapes {
    twin_shape *value; /* by id */
    twin_shape *var;
    /* By id. An IF diverges if its work-items can take both arms, and a BLOCK or LOOP if they can
     * leave it at different times. */
    bool *diverges;
    bool *leaks;  /* by id: some of the work-items in it can leave for a construct further out */
    bool *of_row; /* by id: it is computed from something that is `by_row` */
} twin_shapes;

/* For a promoted function. */
void twin_shapes_find(twin_shapes *out, twin_arena *arena, const twin_ir_func *func,
                      const twin_warp *warp);

bool twin_shape_is_vector(twin_shape shape);  /* it is kept for each lane */
bool twin_shape_is_flat(twin_shape shape);    /* it is one value in each row */
bool twin_shape_is_uniform(twin_shape shape); /* it is one value in the warp */

#endif
