/* The orders in which passes are run. */
#include "emu/passes/passes.h"

#include "emu/analysis/liveness.h"
#include "emu/ir/query.h"

/* Each round can enable the next. Stopping early costs speed, and nothing else. */
enum {
    MOST_TIDYING_ROUNDS = 8,
    MOST_MEMORY_ROUNDS = 12
};

/* Repeats a pass until it changes nothing. Leaves SSA form with no dead code. */
static void repeat(twin_arena *arena, twin_ir_func *func,
                   bool (*pass)(twin_arena *arena, twin_ir_func *func), twin_dead_loads dead_loads)
{
    bool changed = true;
    for (int round = 0; changed; round++) {
        twin_pass_promote(arena, func);
        twin_pass_remove_dead_code(arena, func, dead_loads);
        changed = round < MOST_TIDYING_ROUNDS && pass(arena, func);
        twin_pass_remove_dead_code(arena, func, dead_loads);
    }
}

static void to_ssa(twin_arena *arena, twin_ir_func *func, bool unrolls, twin_dead_loads dead_loads)
{
    bool changed = true;
    for (int round = 0; changed; round++) {
        repeat(arena, func, twin_pass_simplify, dead_loads);
        changed = round < MOST_MEMORY_ROUNDS &&
                  (twin_pass_pointers_to_offsets(arena, func) || twin_pass_scalarize(arena, func) ||
                   (unrolls && twin_pass_unroll(arena, func)));
    }
}

void twin_passes_drop_checks(twin_arena *arena, twin_ir_func *func, twin_stripping stripping)
{
    twin_pass_strip_annotations(arena, func, stripping);
    twin_pass_remove_dead_code(arena, func, TWIN_REMOVE_LOADS);
}

void twin_passes_for_bytecode(twin_arena *arena, twin_ir_func *func, bool for_bounds)
{
    twin_pass_reconverge(arena, func);
    if (!for_bounds) {
        twin_pass_strip_annotations(arena, func, TWIN_STRIP_ACCURACY);
    }
    if (!func->has_labels) {
        if (for_bounds) {
            repeat(arena, func, twin_pass_flatten, TWIN_REMOVE_LOADS);
        } else {
            twin_pass_propagate_copies(arena, func);
        }
        twin_pass_hoist(arena, func);
    }
    twin_pass_remove_dead_code(arena, func, TWIN_KEEP_LOADS);
}

bool twin_passes_to_ssa(twin_arena *arena, twin_ir_func *copy)
{
    twin_pass_structure_gotos(arena, copy);
    if (!copy->has_labels) {
        twin_pass_strip_annotations(arena, copy, TWIN_STRIP_ALL);
        to_ssa(arena, copy, false, TWIN_REMOVE_LOADS);
    }
    return !copy->has_labels;
}

const twin_cas_facts *twin_passes_find_cas(twin_arena *arena, twin_ir_func *copy,
                                           const twin_traits *traits)
{
    twin_passes_to_ssa(arena, copy);
    return twin_cas_find(arena, copy, traits);
}

twin_ir_func *twin_passes_for_plain(twin_arena *arena, const twin_ir_func *original,
                                    const twin_traits *traits, twin_stripping stripping)
{
    twin_ir_func *func = twin_pass_inline(arena, original, traits, TWIN_INLINE_GROUPED);
    twin_passes_drop_checks(arena, func, stripping);
    twin_pass_reconverge(arena, func);
    return func;
}

static void replace_cas_loops(twin_arena *arena, twin_ir_func *func, const twin_traits *traits)
{
    to_ssa(arena, func, false, TWIN_REMOVE_LOADS);
    twin_pass_hoist(arena, func);
    twin_pass_cas_to_atomic(arena, func, traits);
    to_ssa(arena, func, false, TWIN_REMOVE_LOADS);
}

void twin_passes_for_checks(twin_arena *arena, twin_ir_func *func, const twin_traits *traits)
{
    if (traits[func->id].swaps) {
        to_ssa(arena, func, false, TWIN_KEEP_LOADS);
        twin_pass_hoist(arena, func);
        twin_pass_cas_to_atomic(arena, func, traits);
    }
    to_ssa(arena, func, true, TWIN_KEEP_LOADS);
}

static twin_ir_func *prepare(twin_arena *arena, const twin_ir_func *entry,
                             const twin_traits *traits, const twin_warp *warp,
                             twin_stripping stripping, twin_inlining inlining)
{
    twin_ir_func *func = twin_pass_inline(arena, entry, traits, inlining);
    twin_pass_strip_annotations(arena, func, stripping);
    if (traits[entry->id].swaps) {
        replace_cas_loops(arena, func, traits);
    }
    twin_pass_ndrange(arena, func, warp);
    if (warp->images->channel_order) {
        twin_pass_promote(arena, func);
        twin_pass_image_formats(arena, func, warp);
    }
    to_ssa(arena, func, true, TWIN_REMOVE_LOADS);
    return func;
}

twin_ir_func *twin_passes_for_lanes(twin_arena *arena, const twin_ir_func *entry,
                                    const twin_traits *traits, const twin_warp *warp,
                                    twin_stripping stripping)
{
    twin_ir_func *func = prepare(arena, entry, traits, warp, stripping, TWIN_INLINE_LANES);
    /* The converters are long until the format is filled in, and common formats need none. */
    if (warp->images->channel_order && twin_calls_texel_converter(func)) {
        func = prepare(arena, entry, traits, warp, stripping, TWIN_INLINE_TEXELS);
    }
    return func;
}

bool twin_passes_for_loops(twin_arena *arena, twin_ir_func *func, const twin_warp *warp,
                           bool unrolls)
{
    twin_pass_hoist_loads(arena, func);
    bool has_unit_stride = twin_pass_unroll_unit_stride(arena, func, warp, unrolls);
    repeat(arena, func, twin_pass_simplify, TWIN_REMOVE_LOADS);
    return has_unit_stride;
}

void twin_passes_for_warp(twin_arena *arena, twin_ir_func *func, const twin_warp *warp)
{
    twin_pass_widen_privates(arena, func, twin_warp_items(warp));
    repeat(arena, func, twin_pass_simplify, TWIN_REMOVE_LOADS);
    twin_pass_merge_accesses(arena, func, warp);
    twin_pass_split_addresses(arena, func);
    twin_pass_remove_dead_code(arena, func, TWIN_REMOVE_LOADS);
}

/* Whether a loop uses what it polls. */
static bool waits(const twin_traits *traits, const twin_liveness *live, const twin_ir_block *block,
                  bool in_loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        const twin_traits *called = inst->op == TWIN_IR_CALL ? &traits[inst->callee->id] : NULL;
        bool adds_nothing = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) &&
                            inst->args[1]->op == TWIN_IR_CONST && inst->args[1]->bits == 0;
        bool polls = live->uses[inst->id] && (twin_inst_polls(inst) || adds_nothing);
        if ((called && called->spins) || (in_loop && (called ? called->polls : polls)) ||
            waits(traits, live, &inst->body, in_loop || inst->op == TWIN_IR_LOOP) ||
            waits(traits, live, &inst->otherwise, in_loop)) {
            return true;
        }
    }
    return false;
}

const twin_traits *twin_traits_for_lanes(twin_arena *arena, const twin_ir_module *module)
{
    twin_traits *traits = twin_arena_copy(arena, twin_traits_find(arena, module),
                                          module->func_count * sizeof *traits);
    for (size_t i = 0; i < module->kernel_count; i++) {
        const twin_ir_func *entry = module->kernels[i].entry;
        twin_traits *own = &traits[entry->id];
        if (own->spins && own->swaps && !own->jumps && own->size <= TWIN_LANES_LARGEST_KERNEL) {
            twin_liveness live;
            twin_ir_func *func = twin_pass_inline(arena, entry, traits, TWIN_INLINE_LANES);
            twin_pass_strip_annotations(arena, func, TWIN_STRIP_ALL);
            replace_cas_loops(arena, func, traits);
            twin_liveness_find(&live, arena, func);
            own->spins = waits(traits, &live, &func->body, false);
        }
    }
    return traits;
}
