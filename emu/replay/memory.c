/* Memory in a replay. The twin runs work-items in its own order, and only some groups. So it knows
 * what a load gives only where no other order could change that. Elsewhere the value may be
 * anything, and the device's is taken from the next record. */
#include "emu/replay/follower.h"

enum {
    UNROUNDED = 0x80,             /* beside a depth */
    BY_ATOMIC = TWIN_BLOWN_UP - 1 /* in place of one */
};

void twin_store_shadow_release(twin_store_shadow *shadow)
{
    free(shadow->stamps);
    free(shadow->depths);
    free(shadow->reads);
}

static twin_store_shadow *shadow_of(const twin_follower *f, const twin_vm_memory *memory)
{
    size_t shared = f->t.m.vm->memory_count;
    return memory->id < shared ? &f->replay->stores[memory->id]
                               : &f->own_stores[memory->id - shared];
}

static bool locate(const twin_follower *f, const twin_op *op, twin_location *where)
{
    const twin_bounded_item *item = f->t.item;
    return twin_machine_locate(&f->t.m, item->base, item->regs[op->a].bits, op->shift, where);
}

/* Whether another work-item made a store, with no barrier since. */
static bool is_unordered(const twin_follower *f, const twin_vm_memory *memory, uint32_t stamp)
{
    if (memory->space == TWIN_SPACE_PRIVATE || !stamp || stamp >= f->item->first_stamp) {
        return false;
    }
    return stamp >= f->epoch_stamp || (stamp < f->group_stamp && memory->space != TWIN_SPACE_LOCAL);
}

/* Whether atomics or fences may have put before a load some store that the twin has not made. The
 * twin makes all of those to local memory in the end, and then withdraws what it has judged. */
static bool may_be_overtaken(const twin_follower *f, const twin_op *op,
                             const twin_vm_memory *memory, uint32_t stamp)
{
    const twin_access_site *site = &f->t.m.code->sites[op->number];
    if (!f->replay->synchronises || memory->space == TWIN_SPACE_PRIVATE ||
        shadow_of(f, memory)->is_read_only) {
        return false;
    }
    if (site->is_volatile || site->feeds_swap) {
        return true;
    }
    return stamp != f->item->stamp && memory->space != TWIN_SPACE_LOCAL;
}

/* The device's own values can lead a kernel out of bounds, where nothing can be judged. */
static void leave_bounds(twin_follower *f, const twin_op *op)
{
    if (!f->t.is_speculative && twin_bound_is_exact(&f->t.item->bounds[op->a]) && !f->history) {
        twin_follower_skip(f, TWIN_NO_POINT);
        f->has_lost_item = f->is_lost = true;
    }
}

static void note_load(twin_follower *f, const twin_op *op, const twin_location *where)
{
    twin_store_shadow *shadow = shadow_of(f, where->memory);
    shadow->reads = twin_shadow_table(shadow->reads, where->memory->size, 0, sizeof(uint32_t));
    for (uint64_t at = where->index;
         twin_machine_has(&f->t.m, shadow->reads != NULL) && at < where->index + op->shift; at++) {
        shadow->reads[at] = shadow->reads[at] < f->epoch_stamp ? f->item->stamp : shadow->reads[at];
    }
}

void twin_follower_load(twin_follower *f, const twin_op *op)
{
    twin_bounded_item *item = f->t.item;
    twin_location where;
    bool is_inside = locate(f, op, &where);
    uint8_t address_depth = f->item->depths[op->a];
    if (!is_inside) {
        leave_bounds(f, op);
    }
    twin_tracker_load(&f->t, item, op);
    f->given_depth = TWIN_BLOWN_UP;
    if (!is_inside) {
        return;
    }
    const twin_store_shadow *shadow = shadow_of(f, where.memory);
    uint32_t stamp = shadow->stamps ? shadow->stamps[where.index] : 0;
    uint8_t depth = shadow->depths ? shadow->depths[where.index] : 0;
    twin_bound *bound = &item->bounds[op->d];
    twin_ir_type type = twin_access_type(op);
    bool is_raced =
        is_unordered(f, where.memory, stamp) || (depth == BY_ATOMIC && stamp >= f->epoch_stamp);
    f->replay->report.depends_on_order |= is_raced;
    if (is_raced || may_be_overtaken(f, op, where.memory, stamp)) {
        *bound = TWIN_UNBOUNDED;
    } else if ((depth & UNROUNDED) && bound->kind != TWIN_BOUND_ANY &&
               twin_ir_type_is_float(type) &&
               (stamp >= f->item->first_stamp || where.memory->space == TWIN_SPACE_PRIVATE)) {
        /* A compiler may forward the product from the store. */
        twin_interval range;
        twin_float_interval(type, &(twin_bounded_value){item->regs[op->d].bits, *bound}, &range);
        twin_bound low = twin_unrounded_around(type, twin_bits_of_float(type, range.low));
        twin_bound high = twin_unrounded_around(type, twin_bits_of_float(type, range.high));
        low.high = high.high;
        *bound = low.kind == high.kind ? low : TWIN_UNBOUNDED;
    }
    depth &= (uint8_t)~UNROUNDED;
    if (bound->kind != TWIN_BOUND_ANY && where.memory->space == TWIN_SPACE_LOCAL &&
        f->replay->synchronises && !f->t.is_speculative) {
        note_load(f, op, &where);
    }
    if (bound->kind != TWIN_BOUND_ANY || bound->is_stated) {
        f->given_depth = twin_bound_is_exact(bound) ? 0
                         : depth > address_depth    ? depth
                                                    : address_depth;
    }
}

/* A load that came first in the twin need not have on the device. */
static void overtake_loads(twin_follower *f, const twin_op *op, const twin_location *where)
{
    twin_replay *replay = f->replay;
    const uint32_t *reads = shadow_of(f, where->memory)->reads;
    for (uint64_t at = where->index; reads && at < where->index + op->shift; at++) {
        if (is_unordered(f, where->memory, reads[at])) {
            replay->report.has_departure &= replay->first.stamp < reads[at];
            replay->report.depends_on_order = true;
            twin_follower_skip(f, TWIN_NO_POINT);
            return;
        }
    }
}

static void stamp(twin_follower *f, const twin_op *op, const twin_location *where, uint8_t depth)
{
    twin_store_shadow *shadow = shadow_of(f, where->memory);
    shadow->stamps = twin_shadow_table(shadow->stamps, where->memory->size, 0, sizeof(uint32_t));
    shadow->depths = twin_shadow_table(shadow->depths, where->memory->size, 0, 1);
    if (!twin_machine_has(&f->t.m, shadow->stamps && shadow->depths)) {
        return;
    }
    overtake_loads(f, op, where);
    for (uint64_t at = where->index; at < where->index + op->shift; at++) {
        shadow->stamps[at] = f->item->stamp;
        shadow->depths[at] = depth;
    }
}

void twin_follower_store(twin_follower *f, const twin_op *op)
{
    twin_bounded_item *item = f->t.item;
    twin_location where;
    if (!locate(f, op, &where)) {
        leave_bounds(f, op);
        twin_tracker_store(&f->t, item, op);
        return;
    }
    const uint32_t *stamps = shadow_of(f, where.memory)->stamps;
    bool competes =
        stamps && is_unordered(f, where.memory, stamps[where.index]) &&
        twin_bytes_read(where.memory->data + where.index, op->shift) != item->regs[op->b].bits;
    twin_tracker_store(&f->t, item, op);
    if (competes && !f->t.m.stop) {
        f->replay->report.depends_on_order = true;
        memset(f->t.shadows[where.memory->id]->state + where.index, TWIN_BYTE_ANY, op->shift);
    }
    if (!f->t.is_speculative) {
        bool is_unrounded = item->bounds[op->b].kind == TWIN_BOUND_UNROUNDED;
        stamp(f, op, &where, (uint8_t)(f->item->depths[op->b] | (is_unrounded ? UNROUNDED : 0)));
    }
}

static bool commutes(twin_ir_op op)
{
    return op >= TWIN_IR_ATOMIC_ADD && op <= TWIN_IR_ATOMIC_UMAX;
}

/* Whether another work-item has made a plain store there since the last barrier. */
static bool follows_store(const twin_follower *f, const twin_location *where)
{
    const twin_store_shadow *shadow = shadow_of(f, where->memory);
    return shadow->stamps && is_unordered(f, where->memory, shadow->stamps[where->index]) &&
           shadow->depths[where->index] != BY_ATOMIC;
}

/* What it returns is never known. What atomics leave in local memory is, if their order is all one.
 */
void twin_follower_atomic(twin_follower *f, const twin_op *op)
{
    twin_bounded_item *item = f->t.item;
    twin_bounded_value old = {0, TWIN_UNBOUNDED};
    twin_location where;
    bool is_inside = locate(f, op, &where);
    f->item->stamp = ++f->replay->last_stamp;
    if (is_inside) {
        old.bits = twin_bytes_read(where.memory->data + where.index, op->shift);
    } else {
        leave_bounds(f, op);
    }
    if (is_inside && f->t.m.code->sites[op->number].writes) {
        twin_bounded_value before = twin_tracker_fetch(&f->t, item, op, &where);
        twin_bounded_value after = twin_tracker_updated(&f->t, item, op, &before);
        bool is_known = where.memory->space == TWIN_SPACE_LOCAL &&
                        commutes(f->replay->local_atomic) && twin_bound_is_exact(&after.bound) &&
                        !follows_store(f, &where);
        after.bound = is_known ? after.bound : TWIN_UNBOUNDED;
        twin_tracker_put(&f->t, item, op, &where, after);
        if (!f->t.is_speculative && where.memory->space == TWIN_SPACE_LOCAL) {
            stamp(f, op, &where, BY_ATOMIC);
            f->item->stamp = ++f->replay->last_stamp;
        }
    }
    twin_item_set_result(item, op, &old);
    f->item->depths[op->d] = op->d ? TWIN_BLOWN_UP : 0;
}
