/* Loads and stores in all lanes of a batch. A lane at which the checks may have something to say is
 * left to access.c. */
#include "emu/inspect/batch.h"

#include "emu/inspect/quick.h"

/* What is the same for the lanes that point into one view. */
typedef struct access {
    twin_op op;
    const uint64_t *base, *index;
    uint64_t address, last; /* the view's, and the greatest offset that is inside it */
    uint64_t start, stride; /* in the storage: of the first lane's part, and between lanes */
    const twin_view *view;
    twin_storage *storage;
    uint8_t *data, *state;
    uint32_t first;
    uint64_t marks; /* the bits of a word of states that need a closer look */
    bool is_recorded;
    bool is_alike; /* all the lanes have one pointer */
} access;

/* False if no lane of it can be inside. */
TWIN_INLINE bool begin(const twin_machine *m, const twin_batch *batch, const twin_op *op,
                       twin_lanes lanes, access *out)
{
    const uint64_t *base = batch->rows[op->a].bits;
    uint64_t number = base[__builtin_ctzll(lanes)] >> TWIN_VIEW_SHIFT;
    const twin_view *view = &m->views[number < m->view_count ? number : 0];
    bool is_private = view->space == TWIN_SPACE_PRIVATE;
    if (view->size < op->shift) {
        return false;
    }
    *out = (access){.op = *op,
                    .base = base,
                    .index = batch->rows[op->c].bits,
                    .address = view->address,
                    .last = view->size - op->shift,
                    .start = view->offset + (is_private ? batch->private_offset : 0),
                    .stride = is_private ? m->in->private_bytes : 0,
                    .view = view,
                    .storage = view->storage,
                    .data = view->storage->data,
                    .state = view->storage->state,
                    .first = batch->first,
                    .marks =
                        m->pass == TWIN_PASS_BOUNDS ? twin_state_word(TWIN_BYTE_KIND) : UINT64_MAX,
                    .is_recorded = m->pass == TWIN_PASS_CHECKS && view->storage->races,
                    .is_alike = !(lanes & ~(batch->rows[op->a].alike & batch->rows[op->c].alike))};
    return true;
}

TWIN_INLINE uint64_t pointer_of(const access *x, size_t lane)
{
    uint64_t mask = UINT64_MAX >> x->op.index_shift;
    uint64_t sign = mask - (mask >> 1);
    return x->base[lane] + (((x->index[lane] & mask) ^ sign) - sign) * x->op.scale;
}

TWIN_INLINE bool is_inside(const access *x, uint64_t pointer)
{
    return (pointer - x->address <= x->last) & !(pointer & x->op.align_mask);
}

/* Gives each lane's place in the storage, and those of the lanes whose place is inside and aligned.
 */
TWIN_INLINE twin_lanes locate(const access *x, twin_lanes lanes, uint64_t *restrict places)
{
    twin_lanes inside = 0;
    uint64_t start = x->start - x->address;
    if (x->is_alike) {
        uint64_t pointer = pointer_of(x, (size_t)__builtin_ctzll(lanes));
        for (size_t i = 0; i < TWIN_BATCH_LANES; i++, start += x->stride) {
            places[i] = start + pointer;
        }
        return is_inside(x, pointer) ? lanes : 0;
    }
    for (size_t i = 0; i < TWIN_BATCH_LANES; i++, start += x->stride) {
        uint64_t pointer = pointer_of(x, i);
        inside |= twin_lane_bits[i] & -(uint64_t)is_inside(x, pointer);
        places[i] = start + pointer;
    }
    return inside & lanes;
}

static twin_lanes record_shared(twin_machine *m, const access *x, const uint64_t *places,
                                twin_lanes lanes, bool writes)
{
    twin_item *item = m->items;
    TWIN_EACH_LANE (lane, lanes) {
        item->linear = item->team = x->first + (uint32_t)lane;
        if (!twin_race_record_shared(m, item, &x->op,
                                     &(twin_spot){.storage = x->storage, .index = places[lane]},
                                     writes)) {
            twin_machine_is_alone(m);
        }
    }
    return lanes;
}

/* Gives the lanes whose access is recorded. */
TWIN_INLINE twin_lanes record(twin_machine *m, const access *x, const uint64_t *places,
                              twin_lanes lanes, unsigned size, bool writes)
{
    twin_lanes recorded = lanes;
    if (twin_quick_is_shared(m, x->storage)) {
        return record_shared(m, x, places, lanes, writes);
    }
    twin_storage storage = *x->storage;
    twin_item item;
    TWIN_EACH_LANE (lane, lanes) {
        twin_spot spot = {.storage = &storage, .index = places[lane]};
        item.linear = item.team = x->first + (uint32_t)lane;
        if (!(writes ? twin_quick_record_write(m, &item, &x->op, &spot, size)
                     : twin_quick_record_read(m, &item, &x->op, &spot, size))) {
            recorded &= ~twin_lane_bits[lane];
        }
    }
    return recorded;
}

TWIN_INLINE twin_lanes unmarked(const access *x, const uint64_t *places, twin_lanes lanes,
                                unsigned size)
{
    uint64_t marks = 0;
    twin_lanes found = lanes;
    TWIN_EACH_LANE (lane, lanes) {
        marks |= twin_bytes_read(x->state + places[lane], size);
    }
    TWIN_EACH_LANE (lane, marks & x->marks ? lanes : 0) {
        found &= twin_bytes_read(x->state + places[lane], size) & x->marks ? ~twin_lane_bits[lane]
                                                                           : UINT64_MAX;
    }
    return found;
}

/* This and the next give the lanes that they have done. */
TWIN_INLINE twin_lanes load(twin_machine *m, const access *x, const uint64_t *places,
                            twin_lanes lanes, twin_row *to, unsigned size)
{
    uint64_t *bits = to->bits;
    lanes = x->state ? unmarked(x, places, lanes, size) : lanes;
    if (x->is_recorded && !x->storage->read_untracked && !twin_quick_skips_reads(m, x->view)) {
        lanes = record(m, x, places, lanes, size, false);
    }
    TWIN_EACH_LANE (lane, lanes) {
        bits[lane] = twin_bytes_read(x->data + places[lane], size);
    }
    twin_row_renew(to, lanes);
    return lanes;
}

/* For lanes that all read one place. Three readers leave its record as any number would. */
TWIN_INLINE twin_lanes load_once(twin_machine *m, twin_batch *batch, const access *x,
                                 const uint64_t *places, twin_lanes lanes)
{
    twin_lanes others = lanes;
    for (int i = 0; i < 3; i++) {
        others &= others - 1;
    }
    twin_row *to = &batch->rows[x->op.d];
    twin_lanes done = load(m, x, places, lanes & ~others, to, x->op.shift);
    if (done != (lanes & ~others)) {
        return done;
    }
    twin_row_fill(to, batch, lanes, to->bits[__builtin_ctzll(lanes)]);
    return lanes;
}

TWIN_INLINE twin_lanes store(twin_machine *m, const access *x, const uint64_t *places,
                             twin_lanes lanes, const twin_row *from, unsigned size)
{
    const uint64_t *bits = from->bits;
    bool is_ready = x->data != x->storage->initial && twin_quick_note_store(m, x->storage);
    lanes = is_ready ? lanes & ~from->poisoned : 0;
    lanes = x->is_recorded ? record(m, x, places, lanes, size, true) : lanes;
    TWIN_EACH_LANE (lane, lanes) {
        twin_bytes_write(x->data + places[lane], size, bits[lane]);
    }
    TWIN_EACH_LANE (lane, x->state ? lanes : 0) {
        twin_bytes_write(x->state + places[lane], size, 0);
    }
    return lanes;
}

/* An integer addition, whose result nobody looks at. */
TWIN_INLINE twin_lanes add(const twin_machine *m, const access *x, const uint64_t *places,
                           twin_lanes lanes, const twin_row *from)
{
    twin_lanes done = 0;
    unsigned size = x->op.shift;
    twin_item item;
    lanes = x->data == x->storage->initial ? 0 : lanes & ~from->poisoned;
    TWIN_EACH_LANE (lane, x->state ? unmarked(x, places, lanes, size) : lanes) {
        uint8_t *bytes = x->data + places[lane];
        item.linear = item.team = x->first + (uint32_t)lane;
        if (twin_quick_record_atomic(m, &item, &x->op,
                                     &(twin_spot){.storage = x->storage, .index = places[lane]})) {
            twin_bytes_write(bytes, size, twin_bytes_read(bytes, size) + from->bits[lane]);
            done |= twin_lane_bits[lane];
        }
    }
    return done;
}

static twin_lanes load_bounds(const access *x, const uint64_t *places, twin_lanes lanes,
                              twin_row *to)
{
    TWIN_EACH_LANE (lane, lanes) {
        twin_operand value = twin_range_read(x->storage, places[lane], x->op.inst->type);
        twin_row_set(to, lane, (twin_register){value.bits, 0});
        twin_row_set_bound(to, lane, &value.bound);
    }
    return lanes;
}

static twin_lanes store_bounds(const access *x, const uint64_t *places, twin_lanes lanes,
                               const twin_row *from)
{
    const twin_ir_inst *inst = x->op.inst;
    if (x->data == x->storage->initial || !x->storage->low ||
        (inst->flags & (TWIN_IR_GAP | TWIN_IR_TO_FOURTH_MASK))) {
        return 0;
    }
    TWIN_EACH_LANE (lane, lanes) {
        twin_operand value;
        value.bits = from->bits[lane];
        twin_row_get_bound(from, lane, &value.bound);
        twin_range_write(x->storage, places[lane], inst->args[1]->type, &value, false);
    }
    return lanes;
}

TWIN_INLINE twin_lanes access_at(twin_machine *m, twin_batch *batch, const access *x,
                                 const uint64_t *places, twin_lanes lanes)
{
    const twin_op *op = &x->op;
    twin_row *rows = batch->rows;
    if (x->is_alike && !x->stride && (op->code == TWIN_DO_LOAD32 || op->code == TWIN_DO_LOAD)) {
        return load_once(m, batch, x, places, lanes);
    }
    switch (op->code) {
    case TWIN_DO_LOAD32:
        return load(m, x, places, lanes, &rows[op->d], 4);
    case TWIN_DO_STORE32:
        return store(m, x, places, lanes, &rows[op->b], 4);
    case TWIN_DO_LOAD:
        return load(m, x, places, lanes, &rows[op->d], op->shift);
    case TWIN_DO_STORE:
        return store(m, x, places, lanes, &rows[op->b], op->shift);
    default:
        return op->inst->op == TWIN_IR_ATOMIC_ADD ? add(m, x, places, lanes, &rows[op->b]) : 0;
    }
}

TWIN_INLINE twin_lanes quickly(twin_machine *m, twin_batch *batch, const twin_op *op,
                               twin_lanes lanes)
{
    twin_row *rows = batch->rows;
    uint64_t places[TWIN_BATCH_LANES];
    access x;
    if (!begin(m, batch, op, lanes, &x)) {
        return 0;
    }
    lanes = locate(&x, lanes, places) & ~(rows[op->a].poisoned | rows[op->c].poisoned);
    bool bounded = m->pass == TWIN_PASS_BOUNDS;
    if (bounded && op->code == TWIN_DO_STORE) {
        return store_bounds(&x, places, lanes, &rows[op->b]);
    }
    twin_lanes done = lanes ? access_at(m, batch, &x, places, lanes) : 0;
    if (bounded) {
        twin_row_make_exact(&rows[op->d], done);
        done |= load_bounds(&x, places, lanes & ~done, &rows[op->d]);
    }
    return done;
}

/* For bounds, those whose place is sure, and that no stray store can have reached. */
static twin_lanes may_be_quick(const twin_machine *m, const twin_batch *batch, const twin_op *op,
                               twin_lanes lanes)
{
    if (m->pass != TWIN_PASS_BOUNDS) {
        return lanes;
    }
    bool is_blurred = m->local_blurred || m->group_strayed;
    return !is_blurred ? lanes & ~(batch->rows[op->a].inexact | batch->has_strayed) : 0;
}

TWIN_BATCH_TARGET void twin_batch_access(twin_machine *m, twin_batch *batch, const twin_op *op,
                                         twin_lanes lanes)
{
    bool bounded = m->pass == TWIN_PASS_BOUNDS;
    twin_lanes done = may_be_quick(m, batch, op, lanes);
    done = done ? quickly(m, batch, op, done) : 0;
    TWIN_EACH_LANE (lane, lanes & ~done) {
        twin_item *item = twin_batch_item(m, batch, lane, op);
        if (op->code == TWIN_DO_ATOMIC) {
            twin_access_atomic(m, item, op);
        } else if (op->inst->op == TWIN_IR_STORE) {
            (bounded ? twin_bounded_store : twin_access_store)(m, item, op);
        } else {
            (bounded ? twin_bounded_load : twin_access_load)(m, item, op);
        }
        twin_batch_keep(batch, lane, item, op->d);
    }
}
