/* The lanes emitter: decides whether a kernel can be vectorised across work-items.
 * A group is run warp by warp, each up to its next barrier, as plain does with single work-items.
 */
#include "emu/emit/lanes.h"

enum {
    LARGEST_PRIVATE_BYTES = 32 * 1024
};

const char *twin_lanes_obstacle(const twin_emit_input *input, size_t kernel, const twin_grid *grid)
{
    const twin_traits *traits = &input->traits[input->module->kernels[kernel].entry->id];
    if (traits->jumps) {
        return "it has a goto or a case label that is not structured";
    }
    if (traits->spins) {
        return "it polls memory in a loop, where work-items in lock-step could wait for each other";
    }
    if (!twin_grid_fits(grid)) {
        return "its sub-groups do not fit in lanes";
    }
    if (traits->size > TWIN_LANES_LARGEST_KERNEL) {
        return "it is too large with its calls inlined";
    }
    return traits->private_bytes > LARGEST_PRIVATE_BYTES ? "its private variables are too large"
                                                         : NULL;
}

void twin_write_lanes(twin_c_writer *w, const twin_ir_func *entry, const twin_grid *grid,
                      const char *name, const char *linkage)
{
    twin_vectorised form = twin_warp_choose(w->arena, w->input, entry, *grid, w->quotes_source);
    if (form.prefer_scalar && w->remarks) {
        w->remarks->declined = "it does little but walk along lists of unequal length, which is "
                               "faster one work-item at a time";
    }
    if (form.prefer_scalar && !w->quotes_source) {
        twin_write_plain(w, entry, name, linkage);
        return;
    }
    const twin_ir_func *func = form.func;
    twin_lanes_emitter l = {.w = w, .func = func, .warp = form.warp};
    l.parts = l.warp.columns * l.warp.rows;
    twin_uniformity_find(&l.uniformity, w->arena, func, &l.warp);
    twin_liveness_find(&l.live, w->arena, func);
    const uint32_t *local = l.warp.local;
    uint32_t width = twin_warp_width(&l.warp);
    bool alone =
        local[0] && (l.warp.flat ? local[0] * local[1] * local[2] <= width
                                 : local[0] <= width && local[1] * local[2] == l.warp.rows);
    l.step = (twin_step){.name = name,
                         .func = func,
                         .width = width,
                         .rows = l.warp.flat ? 0 : l.warp.rows,
                         .by_rows = form.by_rows,
                         .transposed = l.warp.transposed,
                         .resumes = !alone && l.live.barriers_before[l.live.end] > 0,
                         .linkage = linkage};
    w->lanes = l.warp.lanes;
    twin_write_step(w, &l.step, twin_lanes_body, &l);
}
