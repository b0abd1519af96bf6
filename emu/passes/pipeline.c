/* The orders in which passes are run. */
#include "emu/passes/passes.h"

/* Each round can enable the next. Stopping early costs speed, and nothing else. */
enum {
    MOST_TIDYING_ROUNDS = 8,
    MOST_MEMORY_ROUNDS = 12
};

/* Leaves the function promoted and pruned. */
static void repeat(twin_arena *arena, twin_ir_func *func,
                   bool (*pass)(twin_arena *arena, twin_ir_func *func))
{
    bool changed = true;
    for (int round = 0; changed; round++) {
        twin_pass_promote(arena, func);
        twin_pass_prune(arena, func, TWIN_PRUNE_ALL);
        changed = round < MOST_TIDYING_ROUNDS && pass(arena, func);
        twin_pass_prune(arena, func, TWIN_PRUNE_ALL);
    }
}

static void make_values(twin_arena *arena, twin_ir_func *func, bool unrolls)
{
    bool changed = true;
    for (int round = 0; changed; round++) {
        repeat(arena, func, twin_pass_simplify);
        changed = round < MOST_MEMORY_ROUNDS &&
                  (twin_pass_roots(arena, func) || twin_pass_scalarize(arena, func) ||
                   (unrolls && twin_pass_unroll(arena, func)));
    }
}

void twin_passes_to_selects(twin_arena *arena, twin_ir_func *func)
{
    repeat(arena, func, twin_pass_flatten);
}

void twin_passes_to_values(twin_arena *arena, twin_ir_func *func)
{
    make_values(arena, func, false);
}

static twin_ir_func *prepare(twin_arena *arena, const twin_ir_func *entry,
                             const twin_traits *traits, const twin_warp *warp,
                             twin_settling settling, twin_inlining inlining)
{
    twin_ir_func *func = twin_pass_inline(arena, entry, traits, inlining);
    twin_pass_settle(arena, func, settling);
    if (traits[entry->id].swaps) {
        twin_pass_retries(arena, func);
    }
    twin_pass_range(arena, func, warp);
    twin_pass_images(arena, func, warp);
    make_values(arena, func, true);
    return func;
}

twin_ir_func *twin_passes_for_lanes(twin_arena *arena, const twin_ir_func *entry,
                                    const twin_traits *traits, const twin_warp *warp,
                                    twin_settling settling)
{
    twin_ir_func *func = prepare(arena, entry, traits, warp, settling, TWIN_INLINE_LANES);
    /* The converters are long until the format is filled in, and common formats need none. */
    if (warp->images->channel_order && twin_calls_texel_converter(func)) {
        func = prepare(arena, entry, traits, warp, settling, TWIN_INLINE_TEXELS);
    }
    return func;
}

bool twin_passes_for_loops(twin_arena *arena, twin_ir_func *func, const twin_warp *warp,
                           bool copies)
{
    twin_pass_hoist_loads(arena, func);
    bool walks = twin_pass_walks(arena, func, warp, copies);
    repeat(arena, func, twin_pass_simplify);
    return walks;
}

void twin_passes_for_warp(twin_arena *arena, twin_ir_func *func, const twin_warp *warp)
{
    twin_pass_privates(arena, func, twin_warp_items(warp));
    repeat(arena, func, twin_pass_simplify);
    twin_pass_merge(arena, func, warp);
    twin_pass_addresses(arena, func);
    twin_pass_prune(arena, func, TWIN_PRUNE_ALL);
}
