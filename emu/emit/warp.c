/* Chooses the warp for a kernel and a grid: along which dimension its lanes lie, how many vectors
 * it has, and from how many rows. None of that changes a result. */
#include "emu/emit/lanes.h"

#include "emu/ir/query.h"

#include <stdlib.h>

enum {
    MOST_VECTORS = 8,
    USUAL_VECTORS = 4,
    /* Instructions times vectors: more costs compile time and gains little, since long code has
     * independent work of its own. */
    MOST_REPEATED = 1600,
    /* Rough costs of an access, and how many iterations a loop is assumed to have. */
    VECTOR_COST = 1,
    CHECKED_COST = 2,
    STRIDED_COST = 3,
    GATHER_COST = 8,
    LONGEST_CHEAP_STRIDE = 64,
    ASSUMED_TRIPS = 8,
    DEEPEST_SEARCH = 6,
    SHORT_LOOP = 48, /* instructions */
    SHORT_KERNEL = 150,
    MOST_TRIPS = ASSUMED_TRIPS * ASSUMED_TRIPS * ASSUMED_TRIPS
};

typedef struct cost {
    uint64_t all, gathers;
} cost;

static unsigned cost_of_access(twin_lane_shape address, unsigned size)
{
    if (address.kind == TWIN_LANES_VARYING || address.guessed ||
        llabs(address.stride) > LONGEST_CHEAP_STRIDE) {
        return GATHER_COST;
    }
    if (address.stride && address.stride != size) {
        return STRIDED_COST;
    }
    return address.kind == TWIN_LANES_NEAR ? CHECKED_COST : VECTOR_COST;
}

static void add_costs(cost *sum, const twin_uniformity *uniformity, const twin_ir_block *block,
                      uint64_t trips)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (twin_inst_is_access(inst)) {
            unsigned own =
                cost_of_access(uniformity->value[inst->args[0]->id], twin_access_size(inst));
            sum->all += trips * own;
            sum->gathers += own == GATHER_COST ? trips * own : 0;
        }
        bool repeats = inst->op == TWIN_IR_LOOP && trips < MOST_TRIPS;
        add_costs(sum, uniformity, &inst->body, repeats ? trips * ASSUMED_TRIPS : trips);
        add_costs(sum, uniformity, &inst->otherwise, trips);
    }
}

static cost cost_of(twin_arena *arena, const twin_vectorised *form)
{
    twin_uniformity uniformity;
    cost sum = {0};
    twin_uniformity_find(&uniformity, arena, form->func, &form->warp);
    add_costs(&sum, &uniformity, &form->func->body, 1);
    return sum;
}

static void note_order(twin_ir_inst *inst, void *context)
{
    *(bool *)context |=
        inst->op == TWIN_IR_PRINTF || (inst->op == TWIN_IR_CALL && !inst->callee->builtin);
}

/* A launch is not transposed if the order of its work-items could show, or if a function that is
 * not inlined could read their ids. */
static bool may_transpose(const twin_vectorised *form, const twin_grid *grid,
                          const twin_traits *traits)
{
    bool ordered = !grid->tall || grid->sub_group_size || traits->signals;
    twin_ir_walk(&form->func->body, note_order, &ordered);
    return !ordered;
}

/* Many kernels take their row from the first id and their column from the second. */
static twin_vectorised choose_direction(twin_arena *arena, const twin_emit_input *input,
                                        const twin_ir_func *entry, twin_grid *grid)
{
    twin_vectorised direct = {.warp = twin_warp_begin(grid)};
    direct.func =
        twin_passes_for_lanes(arena, entry, input->traits, &direct.warp, input->stripping);
    if (!may_transpose(&direct, grid, &input->traits[entry->id])) {
        return direct;
    }
    cost usual = cost_of(arena, &direct);
    if (3 * usual.gathers < usual.all) {
        return direct;
    }
    twin_grid other = twin_grid_transpose(*grid);
    twin_vectorised transposed = {.warp = twin_warp_begin(&other)};
    transposed.warp.transposed = true;
    transposed.func =
        twin_passes_for_lanes(arena, entry, input->traits, &transposed.warp, input->stripping);
    if (3 * cost_of(arena, &transposed).all >= 2 * usual.all) {
        return direct;
    }
    *grid = other;
    return transposed;
}

/* The most registers that one vector's worth of work-items carries round any loop. */
static uint32_t carried_registers(twin_arena *arena, const twin_ir_func *func,
                                  const twin_warp *warp)
{
    twin_uniformity uniformity;
    uint32_t *by_loop = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count);
    uint32_t most = 0;
    twin_uniformity_find(&uniformity, arena, func, warp);
    for (size_t i = 0; i < func->var_count; i++) {
        const twin_ir_var *var = func->vars[i];
        if (var->carried && twin_lane_shape_is_vector(uniformity.var[i])) {
            uint32_t *count = &by_loop[var->join->id];
            *count += twin_ir_type_size(var->type) == 8 ? 2 : 1;
            most = *count > most ? *count : most;
        }
    }
    return most;
}

typedef struct loop_survey {
    twin_uniformity one, several;
    bool loops, diverges, gathers; /* some loop does */
    bool rows_diverge; /* several rows would leave a loop at different times, and one would not */
    bool shares;       /* a loop loads the same in every row */
    bool is_indirect;  /* a loop gathers at an index that it has loaded */
    bool sparse;       /* such a loop is short, and work-items leave it at different times */
} loop_survey;

static bool comes_from_load(const twin_ir_inst *value, int depth)
{
    bool found = value->op == TWIN_IR_LOAD;
    for (uint32_t i = 0; !found && depth < DEEPEST_SEARCH && i < value->arg_count; i++) {
        found = comes_from_load(value->args[i], depth + 1);
    }
    return found;
}

static void survey_loops(loop_survey *s, const twin_ir_block *block, const twin_ir_inst *loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        bool is_loop = inst->op == TWIN_IR_LOOP;
        s->loops |= is_loop;
        s->diverges |= is_loop && s->one.diverges[inst->id];
        s->rows_diverge |= is_loop && s->several.diverges[inst->id] && !s->one.diverges[inst->id];
        if (inst->op == TWIN_IR_LOAD && loop) {
            const twin_ir_inst *address = inst->args[0];
            bool is_indirect =
                s->one.value[address->id].kind == TWIN_LANES_VARYING && comes_from_load(address, 0);
            s->shares |= !twin_lane_shape_is_uniform(s->several.value[address->id]) &&
                         !s->several.of_row[address->id];
            s->gathers |=
                cost_of_access(s->one.value[address->id], twin_access_size(inst)) >= STRIDED_COST;
            s->is_indirect |= is_indirect;
            s->sparse |= is_indirect && s->one.diverges[loop->id] &&
                         twin_block_size(&loop->body) <= SHORT_LOOP;
        }
        survey_loops(s, &inst->body, is_loop ? inst : loop);
        survey_loops(s, &inst->otherwise, loop);
    }
}

static loop_survey survey_of(twin_arena *arena, const twin_ir_func *func, twin_warp warp)
{
    loop_survey s = {0};
    if (!twin_block_has(&func->body, TWIN_IR_LOOP)) {
        return s;
    }
    twin_uniformity_find(&s.one, arena, func, &warp);
    warp.rows = 2;
    twin_uniformity_find(&s.several, arena, func, &warp);
    survey_loops(&s, &func->body, NULL);
    return s;
}

/* Several vectors in flight hide the latency of a loop's chain of results, while registers last. */
static uint32_t vectors_in_flight(twin_arena *arena, const twin_ir_func *func,
                                  const twin_warp *warp, const loop_survey *survey)
{
    uint32_t registers = warp->lanes == 16 ? 32 : 16;
    uint32_t carried = carried_registers(arena, func, warp);
    uint32_t size = twin_block_size(&func->body);
    /* A mask takes a register too, and a wider warp waits longer for its slowest work-item. */
    bool light = !survey->diverges && !survey->gathers && 2 * MOST_VECTORS * carried <= registers;
    uint32_t vectors = !survey->loops ? 2 : light ? MOST_VECTORS : USUAL_VECTORS;
    while (vectors > 1 && (vectors * size > MOST_REPEATED || vectors * carried > registers)) {
        vectors /= 2;
    }
    return vectors;
}

twin_vectorised twin_warp_choose(twin_arena *arena, const twin_emit_input *input,
                                 const twin_ir_func *entry, twin_grid grid, bool readable)
{
    twin_vectorised form = choose_direction(arena, input, entry, &grid);
    loop_survey survey = survey_of(arena, form.func, form.warp);
    twin_rows rows = survey.rows_diverge ? TWIN_ROWS_NEVER
                     : survey.shares     ? TWIN_ROWS_SHARE
                                         : TWIN_ROWS_FILL;
    uint32_t size = twin_block_size(&form.func->body);
    bool has_unit_stride =
        survey.loops && twin_passes_for_loops(arena, form.func, &form.warp, !readable);
    form.prefer_scalar = has_unit_stride && survey.sparse && size <= SHORT_KERNEL &&
                         !twin_block_has(&form.func->body, TWIN_IR_BARRIER) && !grid.sub_group_size;
    uint32_t vectors = readable ? 1 : vectors_in_flight(arena, form.func, &form.warp, &survey);
    /* In a unit-stride loop each lane needs a cache line of its own, and those often fall into one
     * cache set, so fewer lanes are faster. Hiding the latency of an indirect load matters more. */
    if (has_unit_stride && !survey.is_indirect) {
        vectors = rows == TWIN_ROWS_SHARE ? vectors : 1;
        rows = TWIN_ROWS_ALWAYS;
    }
    twin_warp_widen(&form.warp, &grid, vectors, rows);
    twin_passes_for_warp(arena, form.func, &form.warp);
    form.by_rows = !survey.shares;
    return form;
}
