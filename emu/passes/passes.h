/* The passes over the IR. A module is shared and never changed, so work starts with
 * twin_pass_inline(), which makes a copy; the others change that copy in place. Every arena here
 * has its `escape` set. */
#ifndef TWIN_EMU_PASSES_PASSES_H
#define TWIN_EMU_PASSES_PASSES_H

#include "core/launch.h"
#include "emu/analysis/branches.h"
#include "emu/analysis/cas.h"
#include "emu/analysis/warp.h"

/* For plain: ends each loop that has a sub-group barrier with one more, which orders no memory. */
void twin_pass_reconverge(twin_arena *arena, twin_ir_func *func);

typedef enum twin_inlining {
    TWIN_INLINE_GROUPED,   /* only the functions that must be */
    TWIN_INLINE_CHECKED,   /* those too that are built in, small, or talk to other work-items */
    TWIN_INLINE_SANITIZED, /* the same, with the CHECKs and PARTs */
    TWIN_INLINE_ALL,       /* every one, with the CHECKs and PARTs */
    TWIN_INLINE_LANES,     /* all but those of twin_traits_serial() */
    TWIN_INLINE_TEXELS     /* the same, and those of twin_converts_texels() */
} twin_inlining;

/* A copy of `func` with calls inlined. What comes from a built-in takes the call's site. Each
 * object has one ADDR, at the start of the body. */
twin_ir_func *twin_pass_inline(twin_arena *arena, const twin_ir_func *func,
                               const twin_traits *traits, twin_inlining inlining);

typedef enum twin_stripping {
    TWIN_STRIP_ACCURACY, /* only those on accuracy */
    TWIN_STRIP_FAULTS,   /* only those on faults, and the ASSERTs */
    TWIN_STRIP_ALL,
    TWIN_STRIP_AND_UNFUSE /* all, and FMULADD becomes a multiply and an add */
} twin_stripping;

/* Replaces each annotation by the value that it annotates. */
void twin_pass_strip_annotations(twin_arena *arena, twin_ir_func *func, twin_stripping stripping);

typedef enum twin_dead_loads {
    TWIN_REMOVE_LOADS,
    TWIN_KEEP_LOADS /* which may be out of bounds, though their values are unused */
} twin_dead_loads;

/* Removes what has no effect on memory or on the function's results. */
void twin_pass_remove_dead_code(twin_arena *arena, twin_ir_func *func, twin_dead_loads dead_loads);

/* For the sanitizers, after twin_passes_for_bytecode(): keeps the CHECKs that can matter. */
void twin_pass_place_checks(twin_arena *arena, twin_ir_func *func, bool follows_lifetimes);

/* Removes labels. Only a tangle of jumps into each other's loops may leave some. */
void twin_pass_structure_gotos(twin_arena *arena, twin_ir_func *func);

/* These two change a copy of a module. The second gives the variable that it adds; `reach` and
 * `branches` are of one of the copy's kernels. */
void twin_pass_lockstep(twin_arena *arena, twin_ir_module *module);
const twin_ir_object *twin_pass_cover_branches(twin_arena *arena, twin_ir_module *module,
                                               const twin_reach *reach,
                                               const twin_branches *branches);

/* The rest take a function without labels. */

/* Makes every work-item function an I32 with a constant dimension, and folds what `warp` fixes. A
 * local id is below its `bits`, unless those are 0. */
void twin_pass_ndrange(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* Whether a function is a built-in that converts a texel of any format, and whether one is called.
 */
bool twin_converts_texels(const twin_ir_func *func);
bool twin_calls_texel_converter(const twin_ir_func *func);

/* Lists the formats of a call's first images. */
void twin_images_fix(twin_fixed_image out[TWIN_FIXED_IMAGES], const twin_call *call);

/* Fills in the formats that `warp` fixes. */
void twin_pass_image_formats(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* SSA construction. Each variable that remains is a phi of one IF, BLOCK or LOOP. */
void twin_pass_promote(twin_arena *arena, twin_ir_func *func);

/* Removes the variables that need no phi, and leaves the others as they are. */
void twin_pass_propagate_copies(twin_arena *arena, twin_ir_func *func);

/* Moves pure instructions, and GETs, out of the loops that they do not depend on. */
void twin_pass_hoist(twin_arena *arena, twin_ir_func *func);

/* The same, and the loads with which a loop starts, if it stores nothing that they could read.
 * Loops with barriers stay as they are. */
void twin_pass_hoist_loads(twin_arena *arena, twin_ir_func *func);

/* Turns loops that retry a compare-and-swap into single atomics. Assumes SSA form and hoisted
 * invariants. */
void twin_pass_cas_to_atomic(twin_arena *arena, twin_ir_func *func, const twin_traits *traits);

/* Folds constants, shares equal values, flattens control flow, and makes every PTRADD one I32
 * offset from a pointer that is no PTRADD. Assumes promoted variables, and says whether they must
 * be promoted again. */
bool twin_pass_simplify(twin_arena *arena, twin_ir_func *func);

/* The same for control flow alone: every other instruction stays as it is. */
bool twin_pass_flatten(twin_arena *arena, twin_ir_func *func);

/* Turns pointer variables that stay within one object or argument into offsets. */
bool twin_pass_pointers_to_offsets(twin_arena *arena, twin_ir_func *func);

/* Turns private objects that are only accessed at constant offsets into variables. */
bool twin_pass_scalarize(twin_arena *arena, twin_ir_func *func);

/* Unrolls the loops with a constant count that are short or index a private object. */
bool twin_pass_unroll(twin_arena *arena, twin_ir_func *func);

/* Unrolls by 4 the loops in which each work-item has a unit stride through memory of its own. Says
 * whether there is such a loop, and changes nothing unless it `unrolls`. */
bool twin_pass_unroll_unit_stride(twin_arena *arena, twin_ir_func *func, const twin_warp *warp,
                                  bool unrolls);

/* Gives each private object room for a whole warp, interleaved by lane where that is possible. */
void twin_pass_widen_privates(twin_arena *arena, twin_ir_func *func, uint32_t items);

/* Merges the accesses that a work-item makes to neighbouring bytes: see TWIN_IR_FIELD. */
void twin_pass_merge_accesses(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* Puts a PTRADD with TWIN_IR_ADDRESSES directly before each LOAD, STORE and atomic. */
void twin_pass_split_addresses(twin_arena *arena, twin_ir_func *func);

/* The pipelines, in pipeline.c. */

/* An inlined copy with no optimisation but the removal of dead code. */
twin_ir_func *twin_passes_for_plain(twin_arena *arena, const twin_ir_func *original,
                                    const twin_traits *traits, twin_stripping stripping);

/* Removes what only the checks need: annotations, and loads whose values are unused. */
void twin_passes_drop_checks(twin_arena *arena, twin_ir_func *func, twin_stripping stripping);

/* For the interpreter. For bounds, small branches become selects, which can be bounded on both
 * sides. Otherwise every branch and access stays. */
void twin_passes_for_bytecode(twin_arena *arena, twin_ir_func *func, bool for_bounds);

/* For the compiled checks, once they have their assertions: simplifies as for lanes, but keeps
 * every load. */
void twin_passes_for_checks(twin_arena *arena, twin_ir_func *func, const twin_traits *traits);

/* Takes a fresh copy to SSA form, without its annotations. False if it has labels that remain. */
bool twin_passes_to_ssa(twin_arena *arena, twin_ir_func *copy);

/* Takes a fresh copy to SSA form and gives twin_cas_find() of it. Accesses keep their ids, so the
 * facts hold for any other copy that twin_pass_inline() makes in the same way. */
const twin_cas_facts *twin_passes_find_cas(twin_arena *arena, twin_ir_func *copy,
                                           const twin_traits *traits);

/* The three stages for lanes, in their order. The first two do not depend on how many vectors the
 * warp has. The second says whether there is a unit-stride loop. Each leaves SSA form. */
twin_ir_func *twin_passes_for_lanes(twin_arena *arena, const twin_ir_func *entry,
                                    const twin_traits *traits, const twin_warp *warp,
                                    twin_stripping stripping);
bool twin_passes_for_loops(twin_arena *arena, twin_ir_func *func, const twin_warp *warp,
                           bool unrolls);
void twin_passes_for_warp(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* The most instructions that lanes takes, inlined and not yet simplified. */
#define TWIN_LANES_LARGEST_KERNEL 60000u

/* As twin_traits_find(), but a kernel does not spin if its only loops that poll become atomics. */
const twin_traits *twin_traits_for_lanes(twin_arena *arena, const twin_ir_module *module);

#endif
