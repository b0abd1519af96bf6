/* Values with their bounds, in all lanes of a batch. What is not common is left to bounded.c. */
#include "emu/inspect/batch.h"

#include "emu/inspect/quick_bounds.h"

TWIN_INLINE bool has(twin_lanes lanes, size_t lane)
{
    return (lanes & twin_lane_bits[lane]) != 0;
}

TWIN_INLINE twin_lanes merged(twin_lanes old, twin_lanes fresh, twin_lanes lanes)
{
    return (old & ~lanes) | (fresh & lanes);
}

TWIN_INLINE void blend(uint64_t *restrict to, const uint64_t *restrict from, twin_lanes lanes)
{
    for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
        to[i] ^= (to[i] ^ from[i]) & -(uint64_t)has(lanes, i);
    }
}

TWIN_INLINE void copy_bounds(twin_row *to, const twin_row *from, twin_lanes lanes)
{
    if (lanes & from->inexact) {
        blend(to->ends[0], from->ends[0], lanes);
        blend(to->ends[1], from->ends[1], lanes);
    }
    to->inexact = merged(to->inexact, from->inexact, lanes);
    to->product = merged(to->product, from->product, lanes);
    to->odd = merged(to->odd, from->odd, lanes);
    to->wild = merged(to->wild, from->wild, lanes);
}

/* `from` is left with anything. */
TWIN_INLINE void move_row(const twin_batch *batch, twin_row *to, twin_row *from, twin_lanes lanes)
{
    if (lanes == batch->all) {
        twin_row old = *to;
        *to = *from;
        *from = old;
        return;
    }
    blend(to->bits, from->bits, lanes);
    copy_bounds(to, from, lanes);
    twin_row_renew(to, lanes);
    TWIN_EACH_LANE (lane, lanes & from->poisoned) {
        twin_row_set(to, lane, twin_row_get(from, lane));
    }
}

TWIN_INLINE twin_quick_operand operand_at(const twin_row *row, size_t i)
{
    return (twin_quick_operand){
        .own = twin_f32_of(row->bits[i]),
        .ends = {twin_f64_of(row->ends[0][i]), twin_f64_of(row->ends[1][i])},
        .is_inexact = has(row->inexact, i),
        .is_product = has(row->product, i)};
}

/* Sets the bounds of all lanes of `out`, and gives those that are right. */
TWIN_INLINE twin_lanes bound_as(twin_quick_rule rule, const twin_quick_step *given,
                                const twin_row *rows, const twin_op *op, twin_row *out)
{
    const twin_quick_step s = *given;
    const twin_row a = rows[op->a];
    const twin_row b = rows[op->b];
    const twin_row c = rows[op->c];
    const uint64_t *bits = out->bits;
    uint64_t *restrict low = out->ends[0];
    uint64_t *restrict high = out->ends[1];
    twin_lanes right = 0;
    twin_lanes inexact = 0;
    twin_lanes product = 0;
    TWIN_LANES_ARE_APART
    for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
        twin_quick_result result = twin_quick_apply(rule, &s, operand_at(&a, i), operand_at(&b, i),
                                                    operand_at(&c, i), twin_f32_of(bits[i]));
        low[i] = twin_bits_of_f64(result.ends.low);
        high[i] = twin_bits_of_f64(result.ends.high);
        right |= twin_lane_bits[i] & (uint64_t)result.holds;
        inexact |= twin_lane_bits[i] & (uint64_t)result.is_inexact;
        product |= twin_lane_bits[i] & (uint64_t)result.is_product;
    }
    out->inexact = inexact;
    out->product = product;
    out->odd = out->wild = 0;
    return right & ~(a.odd | b.odd | c.odd);
}

/* Gives the lanes that it has done. */
TWIN_INLINE twin_lanes bound_quickly(const twin_machine *m, const twin_batch *batch,
                                     const twin_op *op, twin_lanes lanes, twin_row *out)
{
    const twin_row *rows = batch->rows;
    if (op->code == TWIN_DO_MOVE) {
        copy_bounds(out, &rows[op->a], lanes);
        return lanes;
    }
    if (op->code == TWIN_DO_SELECT) {
        twin_lanes first = twin_batch_branch(
            batch, &(twin_op){.code = TWIN_DO_BRANCH, .a = op->a, .sense = true}, lanes);
        copy_bounds(out, &rows[op->b], first);
        copy_bounds(out, &rows[op->c], lanes & ~first);
        return lanes & ~rows[op->a].inexact;
    }
    twin_quick_step s = twin_quick_step_of(op, &m->in->freedom);
    switch (m->bounds_quickly && __builtin_popcountll(lanes) > TWIN_FEW_LANES
                ? twin_quick_rule_of(op)
                : TWIN_QUICK_NONE) {
#define RULE(name)                                                                                 \
    case TWIN_QUICK_##name:                                                                        \
        return lanes & bound_as(TWIN_QUICK_##name, &s, rows, op, out);
        TWIN_QUICK_RULES(RULE)
#undef RULE
    default:
        return 0;
    }
}

TWIN_BATCH_TARGET void twin_batch_bounded_value(twin_machine *m, twin_batch *batch,
                                                const twin_op *op, twin_lanes lanes)
{
    twin_row *rows = batch->rows;
    twin_lanes open = lanes & (rows[op->a].inexact | rows[op->b].inexact | rows[op->c].inexact);
    open = !op->is_free || op->code == TWIN_DO_SELECT ||
                   twin_bound_stays_exact(op->inst, &m->in->freedom)
               ? open
               : lanes;

    /* The operands are needed after the result is made, and one may be in its register. */
    twin_op aside = *op;
    aside.d = open ? m->code->register_count : op->d;
    twin_row *out = &rows[aside.d];
    twin_batch_value(m, batch, &aside, lanes);
    twin_lanes done = open ? bound_quickly(m, batch, op, open, out) : 0;
    twin_row_make_exact(out, lanes & ~open);
    TWIN_EACH_LANE (lane, (open & ~done) | (lanes & out->poisoned)) {
        twin_item *item = twin_batch_item(m, batch, lane, op);
        twin_bounded_value(m, item, op, twin_row_get(out, lane));
        twin_row_set_bound(out, lane, &item->bounds[op->d]);
    }
    if (open) {
        move_row(batch, &rows[op->d], out, lanes);
    }
}
