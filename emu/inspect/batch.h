/* Batches: up to 64 work-items of a group that go through each operation together, a lane each.
 *
 * This is only a faster way to learn that a launch is clean. Where its work-items do not race, and
 * none looks at what an atomic returns, the order in which they run makes no difference. At any
 * sign of a fault the pass starts again with one work-item at a time, which alone makes findings.
 *
 * The bounds of a launch that batches have found clean are worked out in batches too. A lane whose
 * branch a device may take the other way goes on by itself, as far as the next barrier. */
#ifndef TWIN_EMU_INSPECT_BATCH_H
#define TWIN_EMU_INSPECT_BATCH_H

#include "emu/inspect/machine.h"

#ifdef __x86_64__
#define TWIN_BATCH_TARGET __attribute__((target("avx2,fma,bmi,bmi2")))
#else
#define TWIN_BATCH_TARGET
#endif

enum {
    TWIN_BATCH_LANES = 64,
    TWIN_FEW_LANES = 3,  /* so many are quicker one by one */
    TWIN_BATCH_STEP = 16 /* loops over lanes take this many at a time */
};

/* A bit for each lane. */
typedef uint64_t twin_lanes;

/* Each lane's bit, for loops that are to be vectorised. */
extern const twin_lanes twin_lane_bits[TWIN_BATCH_LANES];

#define TWIN_EACH_LANE(lane, lanes)                                                                \
    for (twin_lanes left_ = (lanes), lane;                                                         \
         left_ && ((lane) = (twin_lanes)__builtin_ctzll(left_), 1); left_ &= left_ - 1)

/* Before a loop in which no lane reads what another writes. Clang finds that out as it runs. */
#ifdef __clang__
#define TWIN_LANES_ARE_APART
#else
#define TWIN_LANES_ARE_APART _Pragma("GCC ivdep")
#endif

/* One register of every lane. */
typedef struct twin_row {
    uint64_t *bits;
    twin_lanes alike; /* lanes that are known to have one same value, and no poison */
    twin_lanes poisoned;
    uint64_t *poison; /* of those lanes */

    /* For bounds: the lanes of each kind, and the bits of `low` and `high`. */
    twin_lanes inexact, product;
    twin_lanes odd, wild; /* FLOAT_BITS or WILD, and the second alone */
    uint64_t *ends[2];
} twin_row;

typedef struct twin_batch {
    twin_row *rows;  /* by register, and one more for a result that is not yet in its own */
    uint64_t *spare; /* a result is made here, and then changes places with its register's bits */
    uint32_t first, count; /* its work-items, by linear id */
    twin_lanes all;
    uint64_t private_offset;           /* of its first lane */
    uint32_t (*ids)[TWIN_BATCH_LANES]; /* by dimension */

    uint32_t at; /* its next operation, while it waits at a barrier */
    bool is_done;
    uint32_t turns[TWIN_MOST_COUNTED_LOOPS + 1]; /* as in twin_item */
    uint32_t all_turns;
    twin_lanes has_strayed;
    uint64_t strayed[TWIN_BATCH_LANES]; /* of those lanes, as in twin_item */
} twin_batch;

static inline twin_register twin_row_get(const twin_row *row, uint64_t lane)
{
    return (twin_register){row->bits[lane], row->poisoned >> lane & 1 ? row->poison[lane] : 0};
}

/* These lanes have been given new bits. */
static inline void twin_row_renew(twin_row *row, twin_lanes lanes)
{
    row->alike &= ~lanes;
    row->poisoned &= ~lanes;
}

/* Gives the lanes one value. */
TWIN_INLINE void twin_row_fill(twin_row *row, const twin_batch *batch, twin_lanes lanes,
                               uint64_t value)
{
    uint64_t *restrict bits = row->bits;
    if (lanes == batch->all) {
        for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
            bits[i] = value;
        }
    } else {
        for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
            bits[i] ^= (bits[i] ^ value) & -(uint64_t)((lanes & twin_lane_bits[i]) != 0);
        }
    }
    row->alike = lanes;
    row->poisoned &= ~lanes;
}

static inline void twin_row_set(twin_row *row, uint64_t lane, twin_register value)
{
    row->bits[lane] = value.bits;
    twin_row_renew(row, UINT64_C(1) << lane);
    if (value.poison) {
        row->poisoned |= UINT64_C(1) << lane;
        row->poison[lane] = value.poison;
    }
}

static inline void twin_row_make_exact(twin_row *row, twin_lanes lanes)
{
    row->inexact &= ~lanes;
    row->product &= ~lanes;
    row->odd &= ~lanes;
    row->wild &= ~lanes;
}

static inline void twin_row_get_bound(const twin_row *row, uint64_t lane, twin_bound *out)
{
    twin_lanes bit = UINT64_C(1) << lane;
    twin_bound_kind kind = !(row->inexact & bit) ? TWIN_BOUND_EXACT
                           : row->product & bit  ? TWIN_BOUND_PRODUCT
                           : row->wild & bit     ? TWIN_BOUND_WILD
                           : row->odd & bit      ? TWIN_BOUND_FLOAT_BITS
                                                 : TWIN_BOUND_RANGE;
    twin_bound_set(out, kind, twin_f64_of(row->ends[0][lane]), twin_f64_of(row->ends[1][lane]));
}

static inline void twin_row_set_bound(twin_row *row, uint64_t lane, const twin_bound *bound)
{
    twin_row_make_exact(row, UINT64_C(1) << lane);
    row->inexact |= (uint64_t)(bound->kind != TWIN_BOUND_EXACT) << lane;
    row->product |= (uint64_t)(bound->kind == TWIN_BOUND_PRODUCT) << lane;
    row->odd |= (uint64_t)(bound->kind >= TWIN_BOUND_FLOAT_BITS) << lane;
    row->wild |= (uint64_t)(bound->kind == TWIN_BOUND_WILD) << lane;
    row->ends[0][lane] = bound->first;
    row->ends[1][lane] = bound->span;
}

/* batch_lanes.c: one lane, as a work-item of the interpreter's loop. */

/* Makes the machine's one work-item stand for a lane, with the registers that `op` reads. */
twin_item *twin_batch_item(twin_machine *m, const twin_batch *batch, uint64_t lane,
                           const twin_op *op);

/* Takes back a register of that work-item, and where it may have stored. */
void twin_batch_keep(twin_batch *batch, uint64_t lane, const twin_item *item, uint32_t reg);

/* For bounds: runs the lane from `op` on. Gives where it paused or ended, or NULL. */
const twin_op *twin_batch_run_lane(twin_machine *m, twin_batch *batch, uint64_t lane,
                                   const twin_op *op);

/* batch_bounds.c */
void twin_batch_bounded_value(twin_machine *m, twin_batch *batch, const twin_op *op,
                              twin_lanes lanes);

/* batch_values.c */
void twin_batch_value(twin_machine *m, twin_batch *batch, const twin_op *op, twin_lanes lanes);

/* Those of the lanes that jump. */
twin_lanes twin_batch_branch(const twin_batch *batch, const twin_op *op, twin_lanes lanes);

/* batch_access.c */
void twin_batch_access(twin_machine *m, twin_batch *batch, const twin_op *op, twin_lanes lanes);

#endif
