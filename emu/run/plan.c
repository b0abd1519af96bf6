/* Decides which code runs a launch, and how its range is cut into groups. A kernel that cannot
 * tell how it is grouped runs in tiles of our own choosing, whatever local size it was given. */
#include "emu/run/plan.h"

#include "core/range.h"
#include "emu/emit/support/run.h"

enum {
    TILE_ITEMS = 4096,
    LOOPING_TILE_WIDTH = 64, /* square tiles keep what neighbouring rows share in the cache */
    ENOUGH_TILES = 128,
    FEWEST_FOR_LANES = 3,
    TOO_FEW_FOR_THREADS = 2048 /* work-items without a loop are done before a thread wakes */
};

static uint64_t round_up(uint64_t count, uint64_t unit)
{
    return tw_divide_up(count, unit) * unit;
}

static bool fits_lanes(const twin_range *range, uint64_t largest_memory)
{
    for (int d = 0; d < 3; d++) {
        if (range->global[d] >= TWIN_LANES_LIMIT ||
            range->offset[d] >= TWIN_LANES_LIMIT - range->global[d]) {
            return false;
        }
    }
    return largest_memory < TWIN_LANES_LIMIT;
}

static uint64_t tile_side(uint64_t global, uint64_t wanted)
{
    uint64_t side = twin_min(global, wanted);
    return side ? side : 1;
}

static void choose_tiles(twin_range *range, const tw_code *code, bool loops)
{
    const uint64_t *global = range->global;
    uint64_t items = twin_min(TILE_ITEMS, twin_range_items(range) / ENOUGH_TILES + 1);
    uint64_t rows = code->rows ? code->rows : 1;
    uint64_t width =
        twin_min(items, loops && !code->by_rows && global[1] > 1 ? LOOPING_TILE_WIDTH : TILE_ITEMS);
    items = round_up(items, code->width);
    range->local[0] = tile_side(global[0], round_up(width, code->width));
    range->local[1] = tile_side(global[1], round_up(tw_divide_up(items, range->local[0]), rows));
    range->local[2] = tile_side(global[2], tw_divide_up(items, range->local[0] * range->local[1]));
}

static const twin_traits *traits_of(const twin_emu_program *program, size_t kernel)
{
    return &program->input.traits[program->input.module->kernels[kernel].entry->id];
}

/* Work-items that wait for each other rely on the groups that they were given. */
static bool is_grouped(const twin_emu_program *program, size_t kernel)
{
    return twin_module_facts(program->module, kernel)->observes_groups || program->lockstep ||
           traits_of(program, kernel)->spins;
}

twin_grid twin_plan_grid(const twin_emu_program *program, size_t kernel, const twin_range *range,
                         uint64_t largest_memory)
{
    const twin_kernel_facts *facts = twin_module_facts(program->module, kernel);
    bool grouped = is_grouped(program, kernel);
    twin_grid grid = twin_grid_of(range->global, grouped ? range->local : range->global, grouped);
    grid.lanes = program->isa->lanes;
    grid.sub_group_size = facts->uses_sub_groups ? facts->sub_group_size : 0;
    /* A loop under a mask with nearly every lane off is slower than the loop itself. */
    bool too_few_lanes =
        traits_of(program, kernel)->loops &&
        (grouped ? twin_range_group_items(range) : twin_range_items(range)) < FEWEST_FOR_LANES;
    if (program->options.emitter == TWIN_EMITTER_PLAIN || too_few_lanes ||
        !fits_lanes(range, largest_memory) || twin_lanes_obstacle(&program->input, kernel, &grid)) {
        return (twin_grid){0};
    }
    return grid;
}

static void transpose(uint64_t sizes[3])
{
    uint64_t first = sizes[0];
    sizes[0] = sizes[1];
    sizes[1] = first;
}

twin_status twin_plan_launch(twin_emu_program *program, size_t kernel, const twin_call *call,
                             twin_plan_memory memory, tw_launch *launch, const tw_code **code)
{
    const twin_kernel_facts *facts = twin_module_facts(program->module, kernel);
    const twin_ir_kernel *ir = &program->input.module->kernels[kernel];
    const twin_traits *traits = traits_of(program, kernel);
    bool grouped = is_grouped(program, kernel);
    twin_range range = call->range;
    twin_range_choose_local(&range,
                            &(twin_range_rules){.profile = &program->options.profile,
                                                .required_local = ir->signature->required_local});

    twin_grid grid = twin_plan_grid(program, kernel, &range, memory.largest);
    grid.no_alias = grid.lanes && memory.no_alias;
    if (grid.lanes) {
        twin_images_fix(grid.images, call);
    }
    twin_status status = twin_emu_program_code(program, kernel, &grid, code);
    if (status != TWIN_OK) {
        return status;
    }
    if ((*code)->transposed) {
        transpose(range.global);
        transpose(range.offset);
        transpose(range.local);
    }
    if (!grouped) {
        choose_tiles(&range, *code, traits->loops);
    }

    bool is_tiny = !traits->loops && twin_range_items(&range) < TOO_FEW_FOR_THREADS;
    launch->threads = is_tiny ? 1 : program->options.threads;
    launch->chained = traits->spins;
    launch->dims = range.dims;
    launch->sub_group_size =
        program->lockstep && !facts->uses_sub_groups ? program->lockstep : facts->sub_group_size;
    for (int d = 0; d < 3; d++) {
        launch->global[d] = range.global[d];
        launch->offset[d] = range.offset[d];
        launch->local[d] = (uint32_t)range.local[d];
        launch->groups[d] = tw_divide_up(range.global[d], range.local[d]);
    }
    return TWIN_OK;
}
