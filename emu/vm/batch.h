/* Batches: up to 64 work-items of a group that go through each operation together, a lane each.
 *
 * This is only a faster way to learn that a launch is clean. Where its work-items do not race, and
 * none looks at what an atomic returns, the order in which they run makes no difference. At any
 * sign of a fault the pass starts again with one work-item at a time, which alone makes findings.
 */
#ifndef TWIN_EMU_VM_BATCH_H
#define TWIN_EMU_VM_BATCH_H

#include "emu/vm/machine.h"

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
typedef uint64_t twin_lane_mask;

/* Each lane's bit, for loops that are to be vectorised. */
extern const twin_lane_mask twin_lane_bits[TWIN_BATCH_LANES];

#define TWIN_EACH_LANE(lane, lanes)                                                                \
    for (twin_lane_mask left_ = (lanes), lane;                                                     \
         left_ && ((lane) = (twin_lane_mask)__builtin_ctzll(left_), 1); left_ &= left_ - 1)

/* Before a loop in which no lane reads what another writes. Clang finds that out as it runs. */
#ifdef __clang__
#define TWIN_LANES_ARE_APART
#else
#define TWIN_LANES_ARE_APART _Pragma("GCC ivdep")
#endif

/* A row: one register of every lane. */
typedef struct twin_batch_register {
    uint64_t *bits;
    twin_lane_mask alike; /* lanes that are known to have one same value, and no poison */
    twin_lane_mask poisoned;
    uint64_t *poison; /* of those lanes */
} twin_batch_register;

typedef struct twin_vm_batch {
    twin_batch_register *rows; /* by register */
    uint64_t *spare; /* a result is made here, and then changes places with its register's bits */
    uint32_t first, count; /* its work-items, by linear id */
    twin_lane_mask all;
    uint64_t private_offset;           /* of its first lane */
    uint32_t (*ids)[TWIN_BATCH_LANES]; /* by dimension */

    uint32_t at; /* its next operation, while it waits at a barrier */
    bool is_done;
    uint32_t iterations[TWIN_MOST_COUNTED_LOOPS + 1]; /* as in twin_item */
    uint32_t all_iterations;
} twin_vm_batch;

static inline twin_register twin_row_get(const twin_batch_register *row, uint64_t lane)
{
    return (twin_register){row->bits[lane], row->poisoned >> lane & 1 ? row->poison[lane] : 0};
}

/* These lanes have been given new bits. */
static inline void twin_row_renew(twin_batch_register *row, twin_lane_mask lanes)
{
    row->alike &= ~lanes;
    row->poisoned &= ~lanes;
}

/* Gives the lanes one value. */
TWIN_INLINE void twin_row_fill(twin_batch_register *row, const twin_vm_batch *batch,
                               twin_lane_mask lanes, uint64_t value)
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

static inline void twin_row_set(twin_batch_register *row, uint64_t lane, twin_register value)
{
    row->bits[lane] = value.bits;
    twin_row_renew(row, UINT64_C(1) << lane);
    if (value.poison) {
        row->poisoned |= UINT64_C(1) << lane;
        row->poison[lane] = value.poison;
    }
}

bool twin_batches_suit(const twin_vm *vm);

/* For an arena whose `escape` is set. */
void twin_batches_make(twin_machine *m);

/* Runs the group at hand. */
void twin_batches_run(twin_machine *m);

/* Makes the machine's one work-item stand for a lane, with the registers that `op` reads. */
twin_item *twin_batch_item(twin_machine *m, const twin_vm_batch *batch, uint64_t lane,
                           const twin_op *op);

/* batch_values.c */
void twin_batch_value(twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                      twin_lane_mask lanes);

/* Those of the lanes that jump. */
twin_lane_mask twin_batch_branch(const twin_vm_batch *batch, const twin_op *op,
                                 twin_lane_mask lanes);

#endif
