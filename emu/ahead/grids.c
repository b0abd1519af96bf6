/* Chooses the grids that a kernel is compiled for before any launch is known: those that the
 * planner gives for some typical launches. Unless the kernel requires a size, the last two serve
 * any launch. */
#include "emu/ahead/steps.h"

#include "emu/run/plan.h"

#include <string.h>

/* An odd number, so that no more divides the range than divides a group. */
enum {
    TYPICAL_GROUPS = 63
};

typedef struct chooser {
    twin_arena *arena;
    const twin_emu_program *program;
    size_t kernel;
    twin_grid *grids;
    size_t count;
} chooser;

static void add(chooser *c, twin_grid grid)
{
    for (size_t i = 0; i < c->count; i++) {
        if (memcmp(&c->grids[i], &grid, sizeof grid) == 0) {
            return;
        }
    }
    TWIN_PUSH(c->arena, c->grids, c->count, grid);
}

static twin_grid grid_of(const chooser *c, const uint64_t local[3])
{
    twin_range range = {.dims = 3};
    for (int d = 0; d < 3; d++) {
        range.local[d] = local[d];
        range.global[d] = local[d] * (d == 0 || local[d] > 1 ? TYPICAL_GROUPS : 1);
    }
    return twin_plan_grid(c->program, c->kernel, &range, 0);
}

/* For every local size that is a multiple of the same powers of two. */
static void add_family(chooser *c, uint64_t width, uint64_t height)
{
    twin_grid grid = grid_of(c, (const uint64_t[3]){width, height, 1});
    memset(grid.local, 0, sizeof grid.local);
    add(c, grid);
}

static void add_hinted(chooser *c, const twin_ahead_request *request, const char *kernel)
{
    for (size_t i = 0; i < request->hint_count; i++) {
        const twin_local_hint *hint = &request->hints[i];
        if (!hint->kernel || strcmp(hint->kernel, kernel) == 0) {
            add(c, grid_of(c, hint->size));
        }
    }
}

static void add_typical(chooser *c, const twin_kernel_facts *facts)
{
    if (facts->dims <= 1) {
        add_family(c, TWIN_WARP_MOST, 1);
    }
    if (facts->dims != 1 && !facts->observes_groups) {
        add_family(c, TWIN_WARP_MOST, 16);
    }
    if (facts->dims != 1) {
        add_family(c, 16, 16);
        add_family(c, 8, 8);
    }
}

twin_grid *twin_ahead_grids(twin_arena *arena, const twin_ahead_request *request,
                            const twin_emu_program *program, size_t kernel, size_t *count)
{
    const twin_signature *signature = twin_module_signature(program->module, kernel);
    const twin_kernel_facts *facts = twin_module_facts(program->module, kernel);
    chooser c = {.arena = arena, .program = program, .kernel = kernel};
    if (signature->required_local[0]) {
        add(&c, grid_of(&c, signature->required_local));
    } else {
        if (facts->observes_groups) {
            add_hinted(&c, request, signature->name);
        }
        if (c.count == 0) {
            add_typical(&c, facts);
        }
        add_family(&c, TWIN_WARP_MOST - 1, 3);
    }
    add(&c, (twin_grid){0});
    *count = c.count;
    return c.grids;
}
