/* A type flattened to its scalars, for filling and comparing it. */
#ifndef TWIN_DIFFCHECK_DATA_SHAPE_H
#define TWIN_DIFFCHECK_DATA_SHAPE_H

#include "core/arena.h"
#include "core/text.h"
#include "core/type.h"

/* Scalars of one type, side by side. */
typedef struct twin_scalar_span {
    uint64_t offset, count;
    twin_scalar type;
} twin_scalar_span;

typedef struct twin_shape {
    twin_scalar_span *spans;
    size_t span_count;
    uint64_t scalar_count, size; /* of one element */
} twin_shape;

/* Goes through the scalars of the whole elements in `size` bytes. The rest start as zeros. */
typedef struct twin_scalar_walk {
    twin_shape shape;
    uint64_t size;
    uint64_t offset; /* of the scalar in hand */
    twin_scalar type;
    uint64_t element, span, taken;
} twin_scalar_walk;

/* Moves to the first or the next scalar, if there is one. */
bool twin_scalar_next(twin_scalar_walk *walk);

/* These take an arena whose `escape` is set. */

/* The components of docs/cases.md: with a 3-vector's fourth, and a union's first member. */
twin_shape twin_shape_components(twin_arena *arena, const twin_layout *layout);

/* What can be compared: no padding, no addresses, and each byte of a union that any member has. */
twin_shape twin_shape_significant(twin_arena *arena, const twin_layout *layout);

/* A scalar if `count` is 1, else a vector. */
const twin_layout *twin_layout_make(twin_arena *arena, twin_scalar type, unsigned count);

/* One texel of an image. */
const twin_layout *twin_layout_of_texel(twin_arena *arena, const twin_image_layout *image);

/* The scalar or vector type of that name, or NULL. */
const twin_layout *twin_layout_named(twin_arena *arena, const char *name);

/* `layout`, or a byte in place of void. */
const twin_layout *twin_layout_or_byte(const twin_layout *layout);

bool twin_layout_is_record(const twin_layout *layout);

/* Appends the way to the scalar of that type at an offset: ".pos.y", "[2]", or nothing. */
void twin_layout_path(const twin_layout *layout, uint64_t offset, twin_scalar type, twin_text *out);

#endif
