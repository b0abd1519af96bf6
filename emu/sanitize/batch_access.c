/* Loads and stores in all lanes of a batch. A lane at which the checks may have something to say is
 * left to access.c. */
#include "emu/sanitize/observers.h"
#include "emu/sanitize/races_inline.h"
#include "emu/vm/batch.h"

/* What is the same for the lanes that point into one region. */
typedef struct access {
    twin_op op;
    const uint64_t *base, *index;
    uint64_t address, last; /* the region's, and the greatest offset that is inside it */
    uint64_t start, stride; /* in the memory: of the first lane's part, and between lanes */
    const twin_vm_region *region;
    twin_vm_memory *memory;
    uint8_t *data, *state;
    uint32_t first;
    twin_race_shadow *shadow; /* NULL if it is not checked for races */
    bool is_alike;            /* all the lanes have one pointer */
} access;

/* False if no lane of it can be inside. */
TWIN_INLINE bool begin(const twin_observers *o, const twin_vm_batch *batch, const twin_op *op,
                       twin_lane_mask lanes, access *out)
{
    const uint64_t *base = batch->rows[op->a].bits;
    const twin_vm_region *region = twin_machine_region(&o->m, base[__builtin_ctzll(lanes)]);
    bool is_private = region->space == TWIN_SPACE_PRIVATE;
    if (region->size < op->shift || twin_region_refuses(region, &o->m.code->sites[op->number])) {
        return false;
    }
    *out = (access){.op = *op,
                    .base = base,
                    .index = batch->rows[op->c].bits,
                    .address = region->address,
                    .last = region->size - op->shift,
                    .start = region->offset + (is_private ? batch->private_offset : 0),
                    .stride = is_private ? o->m.vm->private_bytes : 0,
                    .region = region,
                    .memory = region->memory,
                    .data = region->memory->data,
                    .state = o->unset.shadows[region->memory->id]->state,
                    .first = batch->first,
                    .shadow = o->races.shadows[region->memory->id],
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

/* Gives each lane's place in the memory, and those of the lanes whose place is inside and aligned.
 */
TWIN_INLINE twin_lane_mask locate(const access *x, twin_lane_mask lanes, uint64_t *restrict places)
{
    twin_lane_mask inside = 0;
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

/* Gives the lanes whose access is recorded. */
TWIN_INLINE twin_lane_mask record(twin_observers *o, const access *x, const uint64_t *places,
                                  twin_lane_mask lanes, unsigned size, bool writes)
{
    twin_lane_mask recorded = lanes;
    bool is_parallel = twin_races_is_parallel(&o->m, x->shadow);
    const twin_race_detector *d = &o->races;
    const twin_race_shadow shadow = *x->shadow;
    twin_item item;
    TWIN_EACH_LANE (lane, is_parallel ? lanes : 0) {
        twin_item *own = o->m.items;
        own->linear = own->team = x->first + (uint32_t)lane;
        twin_races_record_parallel(d, own, &x->op, x->shadow, places[lane], writes);
    }
    TWIN_EACH_LANE (lane, is_parallel ? 0 : lanes) {
        item.linear = item.team = x->first + (uint32_t)lane;
        if (!(writes ? twin_races_try_write(d, &item, &x->op, &shadow, places[lane], size)
                     : twin_races_try_read(d, &item, &x->op, &shadow, places[lane], size))) {
            recorded &= ~twin_lane_bits[lane];
        }
    }
    return recorded;
}

TWIN_INLINE twin_lane_mask all_set(const access *x, const uint64_t *places, twin_lane_mask lanes,
                                   unsigned size)
{
    uint64_t marks = 0;
    twin_lane_mask found = lanes;
    TWIN_EACH_LANE (lane, lanes) {
        marks |= twin_bytes_read(x->state + places[lane], size);
    }
    TWIN_EACH_LANE (lane, marks ? lanes : 0) {
        found &=
            twin_bytes_read(x->state + places[lane], size) ? ~twin_lane_bits[lane] : UINT64_MAX;
    }
    return found;
}

/* This and the next give the lanes that they have done. */
TWIN_INLINE twin_lane_mask load(twin_observers *o, const access *x, const uint64_t *places,
                                twin_lane_mask lanes, twin_batch_register *to, unsigned size)
{
    uint64_t *bits = to->bits;
    lanes = x->state ? all_set(x, places, lanes, size) : lanes;
    if (x->shadow && !x->shadow->read_untracked && !twin_races_skip_read(&o->races, x->shadow)) {
        lanes = record(o, x, places, lanes, size, false);
    }
    TWIN_EACH_LANE (lane, lanes) {
        bits[lane] = twin_bytes_read(x->data + places[lane], size);
    }
    twin_row_renew(to, lanes);
    return lanes;
}

/* For lanes that all read one place. Three readers leave its shadow word as any number would. */
TWIN_INLINE twin_lane_mask load_once(twin_observers *o, twin_vm_batch *batch, const access *x,
                                     const uint64_t *places, twin_lane_mask lanes)
{
    twin_lane_mask others = lanes;
    for (int i = 0; i < 3; i++) {
        others &= others - 1;
    }
    twin_batch_register *to = &batch->rows[x->op.d];
    twin_lane_mask done = load(o, x, places, lanes & ~others, to, x->op.shift);
    if (done != (lanes & ~others)) {
        return done;
    }
    twin_row_fill(to, batch, lanes, to->bits[__builtin_ctzll(lanes)]);
    return lanes;
}

TWIN_INLINE twin_lane_mask store(twin_observers *o, const access *x, const uint64_t *places,
                                 twin_lane_mask lanes, const twin_batch_register *from,
                                 unsigned size)
{
    const uint64_t *bits = from->bits;
    bool is_ready = x->data != x->memory->initial &&
                    (!x->shadow || twin_races_note_store(&o->races, x->shadow));
    lanes = is_ready ? lanes & ~from->poisoned : 0;
    lanes = x->shadow ? record(o, x, places, lanes, size, true) : lanes;
    TWIN_EACH_LANE (lane, lanes) {
        twin_bytes_write(x->data + places[lane], size, bits[lane]);
    }
    TWIN_EACH_LANE (lane, x->state ? lanes : 0) {
        twin_bytes_write(x->state + places[lane], size, 0);
    }
    return lanes;
}

/* An integer addition, whose result nobody looks at. */
TWIN_INLINE twin_lane_mask add(const twin_observers *o, const access *x, const uint64_t *places,
                               twin_lane_mask lanes, const twin_batch_register *from)
{
    twin_lane_mask done = 0;
    unsigned size = x->op.shift;
    twin_item item;
    lanes = x->data == x->memory->initial || !x->shadow ? 0 : lanes & ~from->poisoned;
    TWIN_EACH_LANE (lane, x->state ? all_set(x, places, lanes, size) : lanes) {
        uint8_t *bytes = x->data + places[lane];
        item.linear = item.team = x->first + (uint32_t)lane;
        if (twin_races_try_atomic(&o->races, &item, &x->op, x->shadow, places[lane])) {
            twin_bytes_write(bytes, size, twin_bytes_read(bytes, size) + from->bits[lane]);
            done |= twin_lane_bits[lane];
        }
    }
    return done;
}

TWIN_INLINE twin_lane_mask access_at(twin_observers *o, twin_vm_batch *batch, const access *x,
                                     const uint64_t *places, twin_lane_mask lanes)
{
    const twin_op *op = &x->op;
    twin_batch_register *rows = batch->rows;
    if (x->is_alike && !x->stride && (op->code == TWIN_BC_LOAD32 || op->code == TWIN_BC_LOAD)) {
        return load_once(o, batch, x, places, lanes);
    }
    switch (op->code) {
    case TWIN_BC_LOAD32:
        return load(o, x, places, lanes, &rows[op->d], 4);
    case TWIN_BC_STORE32:
        return store(o, x, places, lanes, &rows[op->b], 4);
    case TWIN_BC_LOAD:
        return load(o, x, places, lanes, &rows[op->d], op->shift);
    case TWIN_BC_STORE:
        return store(o, x, places, lanes, &rows[op->b], op->shift);
    default:
        return op->inst->op == TWIN_IR_ATOMIC_ADD ? add(o, x, places, lanes, &rows[op->b]) : 0;
    }
}

TWIN_INLINE twin_lane_mask access_fast(twin_observers *o, twin_vm_batch *batch, const twin_op *op,
                                       twin_lane_mask lanes)
{
    twin_batch_register *rows = batch->rows;
    uint64_t places[TWIN_BATCH_LANES];
    access x;
    if (!begin(o, batch, op, lanes, &x)) {
        return 0;
    }
    lanes = locate(&x, lanes, places) & ~(rows[op->a].poisoned | rows[op->c].poisoned);
    return lanes ? access_at(o, batch, &x, places, lanes) : 0;
}

TWIN_BATCH_TARGET void twin_observers_access_batch(twin_machine *machine, twin_vm_batch *batch,
                                                   const twin_op *op, twin_lane_mask lanes)
{
    twin_observers *o = (twin_observers *)machine;
    if (op->code == TWIN_BC_CHECK) {
        TWIN_EACH_LANE (lane, twin_rules_doubt(batch, op, lanes)) {
            twin_rules_check(&o->objects, twin_batch_item(machine, batch, lane, op), op);
        }
        return;
    }
    twin_lane_mask done = op->code == TWIN_BC_DECLARE ? 0 : access_fast(o, batch, op, lanes);
    TWIN_EACH_LANE (lane, lanes & ~done) {
        twin_item *item = twin_batch_item(machine, batch, lane, op);
        if (op->code == TWIN_BC_DECLARE) {
            twin_unset_tracker_declare(&o->unset, item, op);
        } else if (op->code == TWIN_BC_ATOMIC) {
            twin_observers_atomic(o, item, op);
        } else if (op->inst->op == TWIN_IR_STORE) {
            twin_observers_store(o, item, op);
        } else {
            twin_observers_load(o, item, op);
        }
        if (op->d) {
            twin_row_set(&batch->rows[op->d], lane, item->regs[op->d]);
        }
    }
}
