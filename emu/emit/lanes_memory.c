/* Loads and stores in lanes: scalar, consecutive, strided or gathered, as the offset's shape
 * allows. */
#include "emu/emit/lanes.h"

#include "emu/passes/rewrite.h"

#include <inttypes.h>

/* One part of an access whose root pointer is one value in each row. */
typedef struct place {
    const char *element; /* "u32" */
    const char *base;    /* with a scalar offset: the part's first lane. Else: without the offset */
    const char *offsets; /* from `base`, as a vector */
    const char *mask;
    twin_shape shape;
    bool consecutive;
} place;

const char *twin_lanes_address(twin_lanes *l, const twin_ir_inst *address, const char *root,
                               const char *offset)
{
    const twin_ir_inst *term = address->args[1];
    const char *code = root;
    if (offset && !(term->op == TWIN_IR_CONST && term->bits == 0)) {
        code = twin_string(l->w, "%s + (i32)%s", code, offset);
    }
    if (address->bits) {
        code = twin_string(l->w, "%s + %" PRId64, code, (int64_t)address->bits);
    }
    return code == root ? code : twin_string(l->w, "(%s)", code);
}

static const char *row_address(twin_lanes *l, const twin_ir_inst *address, uint32_t row)
{
    return twin_lanes_address(l, address, twin_lanes_scalar(l, address->args[0], row),
                              twin_lanes_scalar(l, address->args[1], row));
}

/* Once for the warp or for each row. A row in which nobody is on must not touch memory. */
static void write_scalar(twin_lanes *l, const twin_ir_inst *access, bool by_row)
{
    for (uint32_t row = 0; row < (by_row ? l->warp.rows : 1); row++) {
        const char *args[2] = {row_address(l, access->args[0], row)};
        const char *on =
            by_row && !l->full ? twin_lanes_any(l, row * l->warp.columns, l->warp.columns) : NULL;
        if (access->op == TWIN_IR_LOAD) {
            const char *code = twin_scalar_code(l->w, access, args);
            twin_lanes_define(l, access, row,
                              on ? twin_string(l->w, "%s ? %s : 0", on, code) : code);
        } else {
            args[1] = twin_lanes_scalar(l, access->args[1], row);
            twin_write(l->w, "%s%s;", on ? twin_string(l->w, "if (%s) ", on) : "",
                       twin_scalar_code(l->w, access, args));
        }
    }
}

static place place_of(twin_lanes *l, const twin_ir_inst *access, uint32_t part)
{
    const twin_ir_inst *address = access->args[0];
    unsigned size = twin_access_size(access);
    uint32_t row = part / l->warp.columns;
    place p = {.element = twin_string(l->w, "u%u", 8 * size),
               .mask = twin_lanes_mask(l, part),
               .shape = twin_lanes_shape(l, address)};
    p.consecutive = p.shape.stride == size;
    l->w->access_sizes |= size;
    if (twin_shape_is_vector(p.shape)) {
        p.base = twin_lanes_address(l, address, twin_lanes_scalar(l, address->args[0], row), NULL);
        p.offsets = twin_lanes_vector(l, address->args[1], part);
        return p;
    }
    int64_t skipped = p.shape.stride * (part % l->warp.columns) * l->warp.lanes;
    p.base = row_address(l, address, row);
    p.base = skipped ? twin_string(l->w, "%s + %" PRId64, p.base, skipped) : p.base;
    p.offsets = twin_string(l->w, "tw_ramp_vu32(0, %" PRId64 ", 0)", p.shape.stride);
    return p;
}

static const char *load_code(twin_lanes *l, const place *p)
{
    twin_writer *w = l->w;
    const char *gather =
        twin_string(w, "tw_gather_%s(%s, %s, %s)", p->element, p->base, p->offsets, p->mask);
    if (twin_shape_is_vector(p->shape)) {
        return p->consecutive ? twin_string(w, "tw_load_near_%s(%s, %s, %s, %d)", p->element,
                                            p->base, p->offsets, p->mask, l->full)
                              : gather;
    }
    if (p->consecutive) {
        return l->full ? twin_string(w, "tw_load_%s(%s)", p->element, p->base)
                       : twin_string(w, "tw_load_some_%s(%s, %s)", p->element, p->base, p->mask);
    }
    const char *strided =
        twin_string(w, "tw_load_strided_%s(%s, %" PRId64 ")", p->element, p->base, p->shape.stride);
    return l->full ? strided : twin_string(w, "(tw_all(%s) ? %s : %s)", p->mask, strided, gather);
}

static const char *store_code(twin_lanes *l, const place *p, const char *value, bool owned)
{
    twin_writer *w = l->w;
    bool near = twin_shape_is_vector(p->shape) && p->consecutive;
    const char *scatter =
        twin_string(w, "tw_%s_%s(%s, %s, %s, %s)", near ? "store_near" : "scatter", p->element,
                    p->base, p->offsets, value, p->mask);
    if (twin_shape_is_vector(p->shape)) {
        return scatter;
    }
    if (p->consecutive) {
        return l->full ? twin_string(w, "tw_store_%s(%s, %s)", p->element, p->base, value)
                       : twin_string(w, "tw_store_masked_%s(%s, %s, %s, %d)", p->element, p->base,
                                     value, p->mask, owned);
    }
    const char *strided = twin_string(w, "tw_store_strided_%s(%s, %" PRId64 ", %s)", p->element,
                                      p->base, p->shape.stride, value);
    return l->full ? strided : twin_string(w, "tw_all(%s) ? %s : %s", p->mask, strided, scatter);
}

static void write_part(twin_lanes *l, const twin_ir_inst *access, uint32_t part)
{
    twin_ir_type type = twin_access_type(access);
    place p = place_of(l, access, part);
    if (access->op == TWIN_IR_LOAD) {
        const char *cast = type == TWIN_IR_F32   ? "(vf32)"
                           : type == TWIN_IR_F64 ? "tw_vf64_of_bits"
                                                 : "";
        twin_lanes_define(l, access, part, twin_string(l->w, "%s(%s)", cast, load_code(l, &p)));
        return;
    }
    const char *value = twin_lanes_vector(l, access->args[1], part);
    if (type == TWIN_IR_F32 || type == TWIN_IR_F64) {
        value = twin_string(l->w, type == TWIN_IR_F32 ? "(vu32)%s" : "tw_bits_of_vf64(%s)", value);
    }
    bool owned = access->space == TWIN_SPACE_LOCAL || twin_inst_private(access->args[0]);
    twin_write(l->w, "%s;", store_code(l, &p, value, owned));
}

bool twin_lanes_access(twin_lanes *l, const twin_ir_inst *access)
{
    const twin_ir_inst *address = access->args[0];
    twin_shape shape = twin_lanes_shape(l, address);
    twin_shape value = twin_lanes_shape(l, access->args[access->arg_count - 1]);
    if (twin_shape_is_flat(shape) && twin_shape_is_flat(value)) {
        write_scalar(l, access, shape.by_row || value.by_row);
        return true;
    }
    if (twin_shape_is_vector(shape) && !twin_shape_is_flat(twin_lanes_shape(l, address->args[0]))) {
        return false;
    }
    for (uint32_t part = 0; part < l->parts; part++) {
        write_part(l, access, part);
    }
    return true;
}
