/* Lends one lane of a batch to the code that runs a single work-item. */
#include "emu/inspect/batch.h"

static void lend(const twin_batch *batch, uint64_t lane, twin_item *item, uint32_t reg)
{
    item->regs[reg] = twin_row_get(&batch->rows[reg], lane);
    if (item->bounds) {
        twin_row_get_bound(&batch->rows[reg], lane, &item->bounds[reg]);
    }
}

twin_item *twin_batch_item(twin_machine *m, const twin_batch *batch, uint64_t lane,
                           const twin_op *op)
{
    twin_item *item = m->items;
    item->linear = item->team = batch->first + (uint32_t)lane;
    item->private_offset = batch->private_offset + lane * m->in->private_bytes;
    item->strayed = batch->has_strayed >> lane & 1 ? batch->strayed[lane] : 0;
    for (int d = 0; d < 3; d++) {
        item->id[d] = batch->ids[d][lane];
    }
    lend(batch, lane, item, op->a);
    lend(batch, lane, item, op->b);
    lend(batch, lane, item, op->c);
    return item;
}

void twin_batch_keep(twin_batch *batch, uint64_t lane, const twin_item *item, uint32_t reg)
{
    if (reg) {
        twin_row_set(&batch->rows[reg], lane, item->regs[reg]);
    }
    if (reg && item->bounds) {
        twin_row_set_bound(&batch->rows[reg], lane, &item->bounds[reg]);
    }
    if (item->strayed) {
        batch->has_strayed |= twin_lane_bits[lane];
        batch->strayed[lane] = item->strayed;
    }
}

const twin_op *twin_batch_run_lane(twin_machine *m, twin_batch *batch, uint64_t lane,
                                   const twin_op *op)
{
    twin_item *item = twin_batch_item(m, batch, lane, &(twin_op){0});
    for (uint32_t reg = 0; reg < m->code->register_count; reg++) {
        lend(batch, lane, item, reg);
    }
    item->at = twin_op_index(m, op);
    twin_item_run(m, item);
    if (item->doubt_count) {
        twin_machine_can_report(m);
    }
    for (uint32_t reg = 0; item->state != TWIN_ITEM_DONE && reg < m->code->register_count; reg++) {
        /* A register that has not changed stays known as alike. */
        twin_lanes alike = batch->rows[reg].alike;
        bool is_same =
            batch->rows[reg].bits[lane] == item->regs[reg].bits && !item->regs[reg].poison;
        twin_batch_keep(batch, lane, item, reg);
        batch->rows[reg].alike = is_same ? alike : batch->rows[reg].alike;
    }
    return m->stop ? NULL : &m->code->ops[item->at - 1];
}
