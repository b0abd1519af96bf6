/* The order of the passes for lanes. */
#include "emu/passes/passes.h"

/* Each round can enable the next. Stopping early costs speed, and nothing else. */
enum {
    MOST_TIDYING_ROUNDS = 8,
    MOST_MEMORY_ROUNDS = 6
};

/* Leaves the function promoted and pruned. */
static void tidy(twin_arena *arena, twin_ir_func *func)
{
    bool changed = true;
    for (int round = 0; changed; round++) {
        twin_pass_promote(arena, func);
        twin_pass_prune(arena, func);
        changed = round < MOST_TIDYING_ROUNDS && twin_pass_simplify(arena, func);
        twin_pass_prune(arena, func);
    }
}

twin_ir_func *twin_passes_for_lanes(twin_arena *arena, const twin_ir_func *entry,
                                    const twin_traits *traits, const twin_warp *warp, bool unfuse)
{
    twin_ir_func *func = twin_pass_inline(arena, entry, traits, TWIN_INLINE_LANES);
    twin_pass_settle(arena, func, unfuse);
    twin_pass_range(arena, func, warp);
    tidy(arena, func);
    for (int round = 0; round < MOST_MEMORY_ROUNDS; round++) {
        if (!twin_pass_roots(arena, func) && !twin_pass_scalarize(arena, func) &&
            !twin_pass_unroll(arena, func)) {
            break;
        }
        tidy(arena, func);
    }
    return func;
}

void twin_passes_for_warp(twin_arena *arena, twin_ir_func *func, const twin_warp *warp)
{
    twin_pass_privates(arena, func, twin_warp_items(warp));
    tidy(arena, func);
    twin_pass_addresses(arena, func);
    twin_pass_prune(arena, func);
}
