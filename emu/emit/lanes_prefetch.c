/* Prefetches for the warps that come next. In a loop such as `a[k * rows + id]` a warp reads a
 * cache line or two and then takes a long stride, which hardware prefetchers do not follow. */
#include "emu/emit/lanes.h"

#include "emu/passes/rewrite.h"

enum {
    CACHE_LINE = 64,
    LINES_AHEAD = 8,
    SHORTEST_LONG_STRIDE = 256, /* bytes or elements */
    DEEPEST_SEARCH = 8
};

static bool is_short(int64_t step)
{
    return step < SHORTEST_LONG_STRIDE && step > -SHORTEST_LONG_STRIDE;
}

/* Whether a value is likely to take a long stride in each iteration of the innermost loop. */
static bool has_long_stride(const twin_lanes_emitter *l, const twin_ir_inst *value, int depth)
{
    if (l->live.extent[value->id].start < l->live.extent[l->loop->id].start ||
        depth == DEEPEST_SEARCH) {
        return false;
    }
    if (value->op == TWIN_IR_GET) {
        int64_t step;
        return value->var->carried && !(twin_loop_step(l->loop, value, &step) && is_short(step));
    }
    bool found =
        value->op == TWIN_IR_MUL &&
        !(value->args[1]->op == TWIN_IR_CONST && is_short(twin_ir_const_signed(value->args[1]))) &&
        twin_lane_shape_is_flat(twin_lanes_shape(l, value));
    for (uint32_t i = 0; !found && i < value->arg_count; i++) {
        found = has_long_stride(l, value->args[i], depth + 1);
    }
    return found;
}

void twin_lanes_prefetch(twin_lanes_emitter *l, const twin_ir_inst *access, unsigned size)
{
    const twin_ir_inst *address = access->args[0];
    twin_lane_shape shape = twin_lanes_shape(l, address);
    /* What several rows share is in the cache already. */
    if (!l->loop || l->warp.rows > 1 || l->w->quotes_source || access->space != TWIN_SPACE_GLOBAL ||
        shape.stride != size || !has_long_stride(l, address->args[1], 0)) {
        return;
    }
    const char *offset = twin_lane_shape_is_vector(shape)
                             ? twin_string(l->w, "%s[0]", twin_lanes_vector(l, address->args[1], 0))
                             : twin_lanes_name(l, address->args[1], 0);
    const char *first =
        twin_lanes_address(l, address, twin_lanes_name(l, address->args[0], 0), offset);
    for (unsigned at = 0; at < size * l->step.width; at += CACHE_LINE) {
        twin_write(l->w, "__builtin_prefetch(%s + %u);", first, LINES_AHEAD * CACHE_LINE + at);
    }
}
