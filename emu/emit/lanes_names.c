/* The C for the values of lanes, and keeping them across barriers. */
#include "emu/emit/lanes.h"

#include <inttypes.h>

const char *twin_vector_type(twin_ir_type type)
{
    switch (type) {
    case TWIN_IR_BOOL:
        return "vmask";
    case TWIN_IR_F32:
        return "vf32";
    case TWIN_IR_F64:
        return "vf64";
    default:
        return twin_ir_type_size(type) == 8 ? "vu64" : "vu32";
    }
}

uint32_t twin_lanes_count(const twin_lanes_emitter *l, twin_lane_shape shape)
{
    if (twin_lane_shape_is_vector(shape)) {
        return l->parts;
    }
    return shape.by_row ? l->warp.rows : 1;
}

const char *twin_lanes_type(twin_ir_type type, twin_lane_shape shape)
{
    return twin_lane_shape_is_vector(shape) ? twin_vector_type(type) : twin_ir_type_name(type);
}

const char *twin_lanes_part(twin_lanes_emitter *l, const char *name, uint32_t index, uint32_t count)
{
    return count == 1 ? name : twin_string(l->w, "%s%c", name, (char)('a' + index));
}

twin_lane_shape twin_lanes_shape(const twin_lanes_emitter *l, const twin_ir_inst *value)
{
    return l->uniformity.value[value->id];
}

const char *twin_lanes_name(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t index)
{
    const char *fixed = twin_fixed_value(l->w, l->func, value);
    if (fixed) {
        return fixed;
    }
    if (value->op == TWIN_IR_UNSET) {
        return twin_scalar_code(l->w, value, NULL);
    }
    return twin_lanes_part(l, twin_string(l->w, "t%u", value->id), index,
                           twin_lanes_count(l, twin_lanes_shape(l, value)));
}

const char *twin_lanes_vector(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t part)
{
    twin_lane_shape shape = twin_lanes_shape(l, value);
    if (twin_lane_shape_is_vector(shape)) {
        return twin_lanes_name(l, value, part);
    }
    const char *type = twin_vector_type(value->type);
    const char *first = twin_lanes_name(l, value, part / l->warp.columns);
    if (shape.stride == 0) {
        return twin_string(l->w, "tw_splat_%s(%s)", type, first);
    }
    return twin_string(l->w, "tw_ramp_%s(%s, %" PRId64 ", %u)", type, first, shape.stride,
                       part % l->warp.columns * l->warp.lanes);
}

const char *twin_lanes_mask(twin_lanes_emitter *l, uint32_t part)
{
    return l->full ? "TW_ALL" : twin_lanes_part(l, "on", part, l->parts);
}

static const char *join_masks(twin_lanes_emitter *l, uint32_t first, uint32_t count, char symbol)
{
    const char *code = twin_lanes_part(l, "on", first, l->parts);
    for (uint32_t part = first + 1; part < first + count; part++) {
        code =
            twin_string(l->w, "%s %c %s", code, symbol, twin_lanes_part(l, "on", part, l->parts));
    }
    return code;
}

const char *twin_lanes_any(twin_lanes_emitter *l, uint32_t first, uint32_t count)
{
    return twin_string(l->w, "tw_any(%s)", join_masks(l, first, count, '|'));
}

const char *twin_lanes_all(twin_lanes_emitter *l)
{
    return twin_string(l->w, "tw_all(%s)", join_masks(l, 0, l->parts, '&'));
}

void twin_lanes_define(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t index,
                       const char *code)
{
    twin_write(l->w, "%s %s = %s;", twin_lanes_type(value->type, twin_lanes_shape(l, value)),
               twin_lanes_name(l, value, index), twin_bare(l->w, code));
}

bool twin_lanes_crosses_barrier(const twin_lanes_emitter *l, twin_span span)
{
    return l->step.resumes && twin_span_has_barrier(&l->live, span);
}

void twin_lanes_keep(twin_lanes_emitter *l, const twin_ir_inst *value)
{
    if (!twin_lanes_crosses_barrier(l, l->live.value[value->id])) {
        return;
    }
    twin_lane_shape shape = twin_lanes_shape(l, value);
    TWIN_PUSH(l->w->arena, l->kept, l->kept_count, value);
    for (uint32_t i = 0; i < twin_lanes_count(l, shape); i++) {
        const char *name = twin_lanes_name(l, value, i);
        twin_step_add_field(l->w, &l->step, twin_lanes_type(value->type, shape), name);
        twin_write(l->w, "frame->%s = %s;", name, name);
    }
}

void twin_lanes_reload(twin_lanes_emitter *l, const twin_ir_inst *barrier)
{
    for (size_t k = 0; k < l->kept_count; k++) {
        const twin_ir_inst *value = l->kept[k];
        if (l->live.value[value->id].end <= l->live.extent[barrier->id].start) {
            continue;
        }
        for (uint32_t i = 0; i < twin_lanes_count(l, twin_lanes_shape(l, value)); i++) {
            twin_write(l->w, "%s = frame->%s;", twin_lanes_name(l, value, i),
                       twin_lanes_name(l, value, i));
        }
    }
}
