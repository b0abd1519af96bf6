/* Computes a value, or a branch's test, in all lanes of a batch. */
#include "emu/vm/batch.h"

#include "emu/vm/values.h"

/* Right for any operation and operands. */
static void one_by_one(twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                       twin_lane_mask lanes)
{
    twin_batch_register *rows = batch->rows;
    TWIN_EACH_LANE (lane, lanes) {
        twin_register a = twin_row_get(&rows[op->a], lane);
        twin_register b = twin_row_get(&rows[op->b], lane);
        twin_register c = twin_row_get(&rows[op->c], lane);
        const twin_item *item =
            twin_opcode_is_query(op->code) ? twin_batch_item(m, batch, lane, op) : NULL;
        const twin_op_inputs terms = {m, item, op, twin_op_index(m, op), &a, &b, &c};
        twin_row_set(&rows[op->d], lane,
                     twin_value_given(op->code, &terms, twin_op_value(&terms, op->code)));
    }
}

/* What is in `spare` becomes the result. */
TWIN_INLINE void accept(twin_vm_batch *batch, const twin_op *op, twin_lane_mask lanes)
{
    twin_batch_register *row = &batch->rows[op->d];
    uint64_t *old = row->bits;
    row->bits = batch->spare;
    twin_row_renew(row, lanes);
    batch->spare = old;
}

/* A function of the operands' bits, and of the lane. */
typedef twin_register lane_function(const twin_op_inputs *t);

/* For operands that have no poison. Computes the idle lanes too, which keeps branches out of the
 * loop. False, with nothing changed, if a result has poison. */
TWIN_INLINE bool all_at_once(const twin_machine *m, twin_vm_batch *batch, const twin_op *given,
                             twin_lane_mask lanes, lane_function *function)
{
    const twin_op op = *given;
    const twin_batch_register *rows = batch->rows;
    const uint64_t *a = rows[op.a].bits;
    const uint64_t *b = rows[op.b].bits;
    const uint64_t *c = rows[op.c].bits;
    const uint64_t *old = rows[op.d].bits;
    uint64_t *restrict out = batch->spare;
    uint64_t poison = 0;
    size_t count = (batch->count + TWIN_BATCH_STEP - 1) & -(size_t)TWIN_BATCH_STEP;
    TWIN_LANES_ARE_APART
    for (size_t i = 0; i < count; i++) {
        twin_register value =
            function(&(twin_op_inputs){m, NULL, &op, 0, &(twin_register){a[i], 0},
                                       &(twin_register){b[i], 0}, &(twin_register){c[i], 0}});
        uint64_t idle = -(uint64_t)((lanes & twin_lane_bits[i]) == 0);
        out[i] = (value.bits & ~idle) | (old[i] & idle);
        poison |= value.poison & ~idle;
    }
    if (!poison) {
        accept(batch, given, lanes);
    }
    return !poison;
}

/* Likewise, for what is too slow to compute for nothing. Gives the lanes whose result has poison.
 */
TWIN_INLINE twin_lane_mask each_busy(const twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                                     twin_lane_mask lanes, lane_function *function)
{
    twin_batch_register *rows = batch->rows;
    twin_lane_mask left = 0;
    TWIN_EACH_LANE (lane, lanes) {
        twin_register value =
            function(&(twin_op_inputs){m, NULL, op, 0, &(twin_register){rows[op->a].bits[lane], 0},
                                       &(twin_register){rows[op->b].bits[lane], 0},
                                       &(twin_register){rows[op->c].bits[lane], 0}});
        if (value.poison) {
            left |= twin_lane_bits[lane];
        } else {
            rows[op->d].bits[lane] = value.bits;
        }
    }
    twin_row_renew(&rows[op->d], lanes & ~left);
    return left;
}

TWIN_INLINE void give_ids(const twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                          twin_lane_mask lanes)
{
    uint64_t dimension = batch->rows[op->a].bits[0];
    uint64_t base = op->code == TWIN_BC_GLOBAL_ID ? m->first_id[dimension] : 0;
    const uint32_t *ids = batch->ids[dimension];
    const uint64_t *old = batch->rows[op->d].bits;
    uint64_t *restrict out = batch->spare;
    uint64_t mask = op->number;
    TWIN_LANES_ARE_APART
    for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
        uint64_t idle = -(uint64_t)((lanes & twin_lane_bits[i]) == 0);
        out[i] = ((base + ids[i]) & mask & ~idle) | (old[i] & idle);
    }
    accept(batch, op, lanes);
}

static bool asks_for_id(const twin_op *op)
{
    twin_ir_op asked = op->inst->op;
    return asked == TWIN_IR_GLOBAL_ID || asked == TWIN_IR_LOCAL_ID ||
           asked == TWIN_IR_LOCAL_LINEAR_ID;
}

/* For operands that are alike in all of the lanes. False if the result has poison. */
TWIN_INLINE bool once_for_all(const twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                              twin_lane_mask lanes)
{
    twin_batch_register *rows = batch->rows;
    int lane = __builtin_ctzll(lanes);
    twin_register value = twin_op_value(
        &(twin_op_inputs){m, m->items, op, 0, &(twin_register){rows[op->a].bits[lane], 0},
                          &(twin_register){rows[op->b].bits[lane], 0},
                          &(twin_register){rows[op->c].bits[lane], 0}},
        op->code);
    if (!value.poison) {
        twin_row_fill(&rows[op->d], batch, lanes, value.bits);
    }
    return !value.poison;
}

static bool is_slow(twin_opcode code)
{
    return code == TWIN_BC_COMPUTE || code == TWIN_BC_UDIV || code == TWIN_BC_UREM ||
           code == TWIN_BC_SDIV || code == TWIN_BC_SREM || code == TWIN_BC_FTOS32 ||
           code == TWIN_BC_MATH32 || code == TWIN_BC_MATH64;
}

/* Gives the lanes that it has left undone. */
TWIN_INLINE twin_lane_mask compute_as(twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                                      twin_lane_mask lanes, twin_opcode code,
                                      lane_function *function)
{
    if (code == TWIN_BC_GLOBAL_ID || code == TWIN_BC_LOCAL_ID) {
        give_ids(m, batch, op, lanes);
        return 0;
    }
    if (code == TWIN_BC_UNSET || code == TWIN_BC_QUERY) {
        return lanes;
    }
    if (is_slow(code)) {
        return each_busy(m, batch, op, lanes, function);
    }
    return all_at_once(m, batch, op, lanes, function) ? 0 : lanes;
}

TWIN_BATCH_TARGET void twin_batch_value(twin_machine *m, twin_vm_batch *batch, const twin_op *op,
                                        twin_lane_mask lanes)
{
    const twin_batch_register *rows = batch->rows;
    twin_lane_mask alike = rows[op->a].alike & rows[op->b].alike & rows[op->c].alike;
    if (!(lanes & ~alike) && !(twin_opcode_is_query(op->code) && asks_for_id(op)) &&
        once_for_all(m, batch, op, lanes)) {
        return;
    }
    twin_lane_mask left =
        lanes & (rows[op->a].poisoned | rows[op->b].poisoned | rows[op->c].poisoned);
    lanes &= ~left;
    switch (__builtin_popcountll(lanes) > TWIN_FEW_LANES ? op->code : TWIN_BC_END) {
#define VALUE(name, result)                                                                        \
    case TWIN_BC_##name:                                                                           \
        lanes = compute_as(m, batch, op, lanes, TWIN_BC_##name, twin_value_##name);                \
        break;
#include "emu/vm/values.def"
#undef VALUE
    default:
        break;
    }
    if (left | lanes) {
        one_by_one(m, batch, op, left | lanes);
    }
}

TWIN_INLINE twin_lane_mask passing(const twin_vm_batch *batch, const twin_op *given,
                                   twin_opcode code)
{
    const twin_op op = *given;
    const uint64_t *a = batch->rows[op.a].bits;
    const uint64_t *b = batch->rows[op.b].bits;
    twin_lane_mask lanes = 0;
    for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
        bool passes =
            twin_branch_test(code, &op, &(twin_register){a[i], 0}, &(twin_register){b[i], 0});
        lanes |= twin_lane_bits[i] & -(uint64_t)passes;
    }
    return lanes;
}

TWIN_BATCH_TARGET twin_lane_mask twin_batch_branch(const twin_vm_batch *batch, const twin_op *op,
                                                   twin_lane_mask lanes)
{
    const twin_batch_register *a = &batch->rows[op->a];
    const twin_batch_register *b = &batch->rows[op->b];
    if (!(lanes & ~(a->alike & b->alike))) {
        int lane = __builtin_ctzll(lanes);
        bool passes = twin_branch_test(op->code, op, &(twin_register){a->bits[lane], 0},
                                       &(twin_register){b->bits[lane], 0});
        return passes == op->sense ? lanes : 0;
    }
    twin_lane_mask passed;
    switch (op->code) {
    case TWIN_BC_BRANCH_EQ:
        passed = passing(batch, op, TWIN_BC_BRANCH_EQ);
        break;
    case TWIN_BC_BRANCH_SLT:
        passed = passing(batch, op, TWIN_BC_BRANCH_SLT);
        break;
    case TWIN_BC_BRANCH_ULT:
        passed = passing(batch, op, TWIN_BC_BRANCH_ULT);
        break;
    case TWIN_BC_BRANCH_FLT32:
        passed = passing(batch, op, TWIN_BC_BRANCH_FLT32);
        break;
    default:
        passed = passing(batch, op, TWIN_BC_BRANCH);
    }
    return lanes & (op->sense ? passed : ~passed);
}
