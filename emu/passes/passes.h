/* The passes over the IR. A module is shared and never changed, so work starts with
 * twin_pass_inline(), which makes a copy; the others change that copy in place. Every arena here
 * has its `escape` set. */
#ifndef TWIN_EMU_PASSES_PASSES_H
#define TWIN_EMU_PASSES_PASSES_H

#include "emu/ir/ir.h"

/* What a function does, itself or through its calls. */
typedef struct twin_traits {
    uint64_t size;          /* instructions, with every call that lanes would inline inlined */
    uint64_t private_bytes; /* likewise */
    bool grouped; /* has a barrier or a local variable, so it must be part of the kernel's body */
    bool jumps;   /* has a GOTO of its own, or in a function that is `grouped` */
    bool polls;   /* reads shared memory in a way that another work-item is expected to change */
    bool spins;   /* polls in a loop: work-items in lock-step might wait for ever */
    bool signals; /* has an atomic, or a volatile access to shared memory */
    bool swaps;   /* has a compare-and-swap */
    bool loops;
    const twin_ir_site *hindrance; /* where it first `jumps` or `spins`; may be NULL */
} twin_traits;

/* The traits of every function of the module, by id. */
const twin_traits *twin_traits_find(twin_arena *arena, const twin_ir_module *module);

/* The same, but a kernel does not spin if twin_pass_retries() leaves it no loop that polls. */
const twin_traits *twin_traits_for_lanes(twin_arena *arena, const twin_ir_module *module);

/* The most instructions that lanes takes, inlined and not yet simplified. */
#define TWIN_LANES_LARGEST_KERNEL 60000u

/* Whether lanes leaves a call to this function as a call, made for one work-item at a time. */
bool twin_traits_serial(const twin_traits *traits, const twin_ir_func *func);

/* For plain: ends each loop that has a sub-group barrier with one more, which orders no memory. */
void twin_pass_reconverge(twin_arena *arena, twin_ir_func *func);

typedef enum twin_inlining {
    TWIN_INLINE_GROUPED, /* only the functions that must be */
    TWIN_INLINE_CHECKED, /* those too that are built in, small, or talk to other work-items */
    TWIN_INLINE_LANES,   /* all but those of twin_traits_serial() */
    TWIN_INLINE_TEXELS   /* the same, and those of twin_converts_texels() */
} twin_inlining;

/* A copy of `func` with calls inlined. What comes from a built-in takes the call's site. Each
 * object has one ADDR, at the start of the body. */
twin_ir_func *twin_pass_inline(twin_arena *arena, const twin_ir_func *func,
                               const twin_traits *traits, twin_inlining inlining);

typedef enum twin_settling {
    TWIN_SETTLE_ROUNDINGS, /* only the notes on accuracy */
    TWIN_SETTLE_ALL,
    TWIN_SETTLE_UNFUSED /* all, and FMULADD becomes a multiply and an add */
} twin_settling;

/* Replaces notes by their values. */
void twin_pass_settle(twin_arena *arena, twin_ir_func *func, twin_settling settling);

typedef enum twin_pruning {
    TWIN_PRUNE_ALL,
    TWIN_PRUNE_KEEPING_LOADS /* which may be out of bounds, though their values are unused */
} twin_pruning;

/* Removes what has no effect on memory or on the function's results. */
void twin_pass_prune(twin_arena *arena, twin_ir_func *func, twin_pruning pruning);

/* The rest take a function without labels. */

/* The format of the image that a kernel's parameter number `param` is. An order of 0 is none. */
typedef struct twin_fixed_image {
    uint32_t param, channel_order, channel_type;
} twin_fixed_image;

#define TWIN_FIXED_IMAGES 8

/* How work-items are put into lanes. A warp is the work-items that run together: `rows` rows of
 * `columns` vectors, each of `lanes` work-items. */
typedef struct twin_warp {
    uint32_t lanes, columns, rows;
    bool flat;         /* one row of consecutive linear ids, which may span the group's rows */
    bool ragged;       /* a row's last warp may be partly empty */
    bool turned;       /* the launch has the kernel's first two dimensions exchanged */
    bool apart;        /* no two arguments share memory */
    uint32_t local[3]; /* the size of every group, or zeros if it is not fixed */
    uint32_t sub_group_size;
    twin_fixed_image images[TWIN_FIXED_IMAGES];
} twin_warp;

/* Ids, sizes and offsets into memory must be below this for lanes, which computes them in I32. */
#define TWIN_LANES_LIMIT (UINT64_C(0x7fff0000))

/* The work-items in a row. */
static inline uint32_t twin_warp_width(const twin_warp *warp)
{
    return warp->lanes * warp->columns;
}

static inline uint32_t twin_warp_items(const twin_warp *warp)
{
    return twin_warp_width(warp) * warp->rows;
}

/* Makes every query of the range I32 with a constant dimension, and fills in what `warp` fixes.
 * A local id is below its `bits`, unless those are 0. */
void twin_pass_range(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* Whether a function is a built-in that converts a texel of any format, and whether one is called.
 */
bool twin_converts_texels(const twin_ir_func *func);
bool twin_calls_texel_converter(const twin_ir_func *func);

/* Fills in the formats that `warp` fixes. */
void twin_pass_images(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* Replaces variables by values. Those left each join the paths through one IF, BLOCK or LOOP. */
void twin_pass_promote(twin_arena *arena, twin_ir_func *func);

/* Removes the variables that need no joining, and leaves the others as they are. */
void twin_pass_forward(twin_arena *arena, twin_ir_func *func);

/* Moves pure instructions, and GETs, out of the loops that they do not depend on. */
void twin_pass_hoist(twin_arena *arena, twin_ir_func *func);

/* The same, and the loads with which a loop starts, if it stores nothing that they could read.
 * Loops with barriers stay as they are. */
void twin_pass_hoist_loads(twin_arena *arena, twin_ir_func *func);

/* Turns loops that retry a compare-and-swap into single atomics. Promotes and simplifies. */
void twin_pass_retries(twin_arena *arena, twin_ir_func *func);

/* Folds constants, shares equal values, flattens control flow, and makes every PTRADD one I32
 * offset from a pointer that is no PTRADD. Assumes promoted variables, and says whether they must
 * be promoted again. */
bool twin_pass_simplify(twin_arena *arena, twin_ir_func *func);

/* The same for control flow alone: every other instruction stays as it is. */
bool twin_pass_flatten(twin_arena *arena, twin_ir_func *func);

/* Turns pointer variables that stay within one object or argument into offsets. */
bool twin_pass_roots(twin_arena *arena, twin_ir_func *func);

/* Turns private objects that are only accessed at constant offsets into variables. */
bool twin_pass_scalarize(twin_arena *arena, twin_ir_func *func);

/* Unrolls the loops with a constant count that are short or index a private object. */
bool twin_pass_unroll(twin_arena *arena, twin_ir_func *func);

/* Takes four turns at a time where each work-item walks along memory of its own. Says whether
 * there is such a loop, and does no more than that unless it `copies`. */
bool twin_pass_walks(twin_arena *arena, twin_ir_func *func, const twin_warp *warp, bool copies);

/* Gives each private object room for a whole warp, interleaved by lane where that is possible. */
void twin_pass_privates(twin_arena *arena, twin_ir_func *func, uint32_t items);

/* Merges the accesses that a work-item makes to neighbouring bytes: see TWIN_IR_FIELD. */
void twin_pass_merge(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

/* Puts a PTRADD with TWIN_IR_ADDRESSES directly before each LOAD, STORE and atomic. */
void twin_pass_addresses(twin_arena *arena, twin_ir_func *func);

/* Promotes and flattens, for as long as that helps. */
void twin_passes_to_selects(twin_arena *arena, twin_ir_func *func);

/* Promotes and simplifies, private objects too. Accesses that are left keep their ids. */
void twin_passes_to_values(twin_arena *arena, twin_ir_func *func);

/* All of these in their order. The first two do not depend on how many vectors the warp has, and
 * the second gives what twin_pass_walks() does. Each leaves the function promoted. */
twin_ir_func *twin_passes_for_lanes(twin_arena *arena, const twin_ir_func *entry,
                                    const twin_traits *traits, const twin_warp *warp,
                                    twin_settling settling);
bool twin_passes_for_loops(twin_arena *arena, twin_ir_func *func, const twin_warp *warp,
                           bool copies);
void twin_passes_for_warp(twin_arena *arena, twin_ir_func *func, const twin_warp *warp);

#endif
