/* The lanes emitter: decides whether a kernel can be vectorised across work-items, and how widely.
 * A group is run warp by warp, each up to its next barrier, as plain does with single work-items.
 */
#include "emu/emit/lanes.h"

#include "emu/passes/rewrite.h"

enum {
    LARGEST_PRIVATE_BYTES = 32 * 1024,
    MOST_VECTORS = 4,
    /* Instructions times vectors: more costs compile time and gains little, since long code has
     * independent work of its own. */
    MOST_REPEATED = 800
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

/* The most registers that one vector's worth of work-items carries round any loop. */
static uint32_t carried_registers(twin_arena *arena, const twin_ir_func *func,
                                  const twin_warp *warp)
{
    twin_shapes shapes;
    uint32_t *by_loop = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count);
    uint32_t most = 0;
    twin_shapes_find(&shapes, arena, func, warp);
    for (size_t i = 0; i < func->var_count; i++) {
        const twin_ir_var *var = func->vars[i];
        if (var->carried && twin_shape_is_vector(shapes.var[i])) {
            uint32_t *count = &by_loop[var->join->id];
            *count += twin_ir_type_size(var->type) == 8 ? 2 : 1;
            most = *count > most ? *count : most;
        }
    }
    return most;
}

/* Several vectors in flight hide the latency of a loop's chain of results, while registers last. */
static uint32_t vectors_in_flight(twin_arena *arena, const twin_ir_func *func,
                                  const twin_warp *warp, bool loops)
{
    uint32_t registers = warp->lanes == 16 ? 32 : 16;
    uint32_t carried = carried_registers(arena, func, warp);
    uint32_t size = twin_block_size(&func->body);
    uint32_t vectors = loops ? MOST_VECTORS : 2;
    while (vectors > 1 && (vectors * size > MOST_REPEATED || vectors * carried > registers)) {
        vectors /= 2;
    }
    return vectors;
}

typedef struct row_survey {
    twin_shapes one, several;
    bool parts, shares;
} row_survey;

static void survey_rows(row_survey *s, const twin_ir_block *block, bool in_loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        bool is_loop = inst->op == TWIN_IR_LOOP;
        s->parts |= is_loop && s->several.diverges[inst->id] && !s->one.diverges[inst->id];
        if (inst->op == TWIN_IR_LOAD && in_loop) {
            twin_shape address = s->several.value[inst->args[0]->id];
            s->shares |= !twin_shape_is_uniform(address) && !s->several.of_row[inst->args[0]->id];
        }
        survey_rows(s, &inst->body, in_loop || is_loop);
        survey_rows(s, &inst->otherwise, in_loop);
    }
}

static row_survey survey_of(twin_arena *arena, const twin_ir_func *func, twin_warp warp)
{
    row_survey s = {0};
    twin_shapes_find(&s.one, arena, func, &warp);
    warp.rows = 2;
    twin_shapes_find(&s.several, arena, func, &warp);
    survey_rows(&s, &func->body, false);
    return s;
}

void twin_write_lanes(twin_writer *w, const twin_ir_func *entry, const twin_grid *grid,
                      const char *name, const char *linkage)
{
    twin_lanes l = {.w = w, .warp = twin_warp_begin(grid)};
    const twin_traits *traits = w->input->traits;
    twin_ir_func *func =
        twin_passes_for_lanes(w->arena, entry, traits, &l.warp, w->input->settling);
    bool loops = twin_block_has(&func->body, TWIN_IR_LOOP);
    row_survey rows = loops ? survey_of(w->arena, func, l.warp) : (row_survey){0};
    /* Code for people to read says everything once. */
    twin_warp_widen(&l.warp, grid,
                    w->quotes_source ? 1 : vectors_in_flight(w->arena, func, &l.warp, loops),
                    rows.parts    ? TWIN_ROWS_PART
                    : rows.shares ? TWIN_ROWS_SHARE
                                  : TWIN_ROWS_FILL);
    twin_passes_for_warp(w->arena, func, &l.warp);

    l.func = func;
    l.parts = l.warp.columns * l.warp.rows;
    twin_shapes_find(&l.shapes, w->arena, func, &l.warp);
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
                         .by_rows = !rows.shares,
                         .resumes = !alone && l.live.barriers_before[l.live.end] > 0,
                         .linkage = linkage};
    w->lanes = l.warp.lanes;
    twin_write_step(w, &l.step, twin_lanes_body, &l);
}
