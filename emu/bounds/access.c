/* Loads and stores with bounds, where the address may be open as well as the value. */
#include "emu/bounds/access.h"

enum {
    MOST_PLACES = 256 /* that an open address is followed to */
};

/* The places that an address may have, a scalar apart. */
typedef struct places {
    uint64_t first, end; /* in the shadow */
} places;

void twin_tracker_clobber_global(twin_bound_tracker *t, twin_bounded_item *item, uint64_t stores)
{
    t->own.unplaced_stores = twin_saturated_sum(t->own.unplaced_stores, stores);
    item->clobbered |= stores ? UINT64_MAX : 0;
}

void twin_tracker_clobber_private(twin_bound_tracker *t, const twin_bounded_item *item)
{
    memset(t->own.shadows[0].state + item->base->private_offset, TWIN_BYTE_ANY,
           t->m.vm->private_bytes);
}

/* Cut to the object: a kernel that could go outside it on a device has no allowed result there. */
static places places_of(const twin_bounded_item *item, const twin_op *op,
                        const twin_location *where)
{
    twin_bounded_value address = twin_item_value(item, op->a);
    twin_bound range = twin_integer_range(TWIN_IR_PTR, &address);
    uint64_t below = range.span == UINT64_MAX ? UINT64_MAX : address.bits - range.first;
    uint64_t above = range.span == UINT64_MAX ? UINT64_MAX : range.span - below;
    uint64_t room = where->region->size - where->offset - op->shift;
    below = below < where->offset ? below : where->offset;
    above = above < room ? above : room;
    return (places){where->index - below / op->shift * op->shift,
                    where->index + (above / op->shift + 1) * op->shift};
}

/* Whether they are few, and all that the address may have. */
static bool can_follow(const twin_bounded_item *item, const twin_op *op, places p)
{
    const twin_bound *address = &item->bounds[op->a];
    if (twin_bound_is_exact(address)) {
        return true;
    }
    return address->kind == TWIN_BOUND_RANGE && address->span < TWIN_REGION_MIDDLE &&
           p.end - p.first <= (uint64_t)MOST_PLACES * op->shift;
}

void twin_tracker_store_unplaced(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                                 const twin_location *where)
{
    twin_bounded_value address = twin_item_value(item, op->a);
    twin_bound_shadow *shadow = where->memory ? t->shadows[where->memory->id] : NULL;
    if (shadow && shadow->memory->space == TWIN_SPACE_PRIVATE) {
        twin_tracker_clobber_private(t, item);
    } else if (shadow && shadow->memory->space == TWIN_SPACE_LOCAL) {
        t->local_clobbered = true;
    } else if (!shadow || twin_integer_range(TWIN_IR_PTR, &address).span >= TWIN_REGION_MIDDLE) {
        twin_tracker_clobber_global(t, item, 1);
    } else if (twin_machine_require_serial(&t->m)) {
        shadow->unplaced_stores++;
        item->clobbered |= twin_memory_bit(where->memory);
    }
}

static bool is_clobbered(const twin_bound_tracker *t, const twin_bounded_item *item,
                         const twin_vm_region *region)
{
    if (region->space == TWIN_SPACE_GLOBAL) {
        return !region->read_only &&
               ((item->clobbered | t->group_clobbered) & twin_memory_bit(region->memory));
    }
    return region->space == TWIN_SPACE_LOCAL && t->local_clobbered;
}

twin_bounded_value twin_tracker_fetch(const twin_bound_tracker *t, const twin_bounded_item *item,
                                      const twin_op *op, const twin_location *where)
{
    twin_ir_type type = twin_access_type(op);
    twin_bounded_value value = twin_bound_read(t->shadows[where->memory->id], where->index, type);
    if (is_clobbered(t, item, where->region) || t->bounds->facts.sites[op->number].unordered) {
        value.bound = TWIN_UNBOUNDED;
    } else if (!twin_bound_is_exact(&item->bounds[op->a])) {
        places p = places_of(item, op, where);
        value.bound = can_follow(item, op, p) ? value.bound : TWIN_UNBOUNDED;
        for (uint64_t at = p.first; at < p.end && value.bound.kind != TWIN_BOUND_ANY;
             at += op->shift) {
            twin_bounded_value other = twin_bound_read(t->shadows[where->memory->id], at, type);
            value.bound = twin_bound_either(type, &value, &other);
        }
    } else if (value.bound.kind == TWIN_BOUND_ANY && (op->inst->flags & TWIN_IR_COPY) &&
               !twin_ir_type_is_float(type) && op->shift <= 4) {
        value.bound =
            twin_bound_read_fragment(t->shadows[where->memory->id], where->index, op->shift);
    }
    return value;
}

/* The common case of a load: an exact value, at an exact address, that nothing else can reach. */
static bool is_plainly_exact(const twin_bound_tracker *t, const twin_bounded_item *item,
                             const twin_op *op, const twin_location *where)
{
    const twin_site_facts *facts = &t->bounds->facts.sites[op->number];
    const uint8_t *state = t->shadows[where->memory->id]->state;
    uint64_t states = state ? twin_bytes_read(state + where->index, op->shift) : 0;
    return !(states & twin_bytes_repeat(TWIN_BYTE_KIND)) && !facts->unordered &&
           !facts->contended && twin_bound_is_exact(&item->bounds[op->a]) &&
           !is_clobbered(t, item, where->region);
}

void twin_tracker_load(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op)
{
    twin_location where;
    bool inside = twin_machine_locate(&t->m, item->base, item->regs[op->a].bits, op->shift, &where);
    if (inside && is_plainly_exact(t, item, op, &where)) {
        item->regs[op->d].bits = twin_bytes_read(where.memory->data + where.index, op->shift);
        item->regs[op->d].poison = 0;
        twin_bound_make_exact(&item->bounds[op->d]);
        return;
    }
    twin_bounded_value value = {0, TWIN_UNBOUNDED};
    if (inside) {
        value = twin_tracker_fetch(t, item, op, &where);
        if (t->bounds->facts.sites[op->number].contended &&
            t->m.code->sites[op->number].swap == TWIN_CAS_OTHER) {
            value.bound = TWIN_UNBOUNDED;
        }
    }
    twin_item_set_result(item, op, &value);
}

twin_bounded_value twin_tracker_updated(const twin_bound_tracker *t, const twin_bounded_item *item,
                                        const twin_op *op, const twin_bounded_value *old)
{
    twin_ir_inst *args[2];
    twin_ir_inst pure = twin_atomic_operation(op->inst, args);
    twin_bounded_value given[3] = {*old, twin_item_value(item, op->b), *old};
    twin_bounded_value value = {
        twin_atomic_result(op->inst, old->bits, item->regs[op->b].bits, item->regs[op->c].bits),
        given[1].bound};
    if (op->inst->op == TWIN_IR_ATOMIC_CMPXCHG) {
        bool decided = t->m.code->sites[op->number].swap != TWIN_CAS_OTHER ||
                       (twin_bound_is_exact(&old->bound) && twin_bound_is_exact(&given[1].bound));
        value.bound = !decided                     ? TWIN_UNBOUNDED
                      : old->bits == given[1].bits ? item->bounds[op->c]
                                                   : old->bound;
    } else if (pure.op != TWIN_IR_CONST) {
        value.bound = twin_bound_operation(&pure, given, value.bits, &t->bounds->freedom);
    }
    return value;
}

bool twin_tracker_can_write(twin_bound_tracker *t, twin_bound_shadow *shadow)
{
    return shadow->low || (twin_machine_require_serial(&t->m) &&
                           twin_machine_has(&t->m, twin_bound_shadow_prepare(shadow)));
}

/* A store at a ticket adds a member to a multiset, whose order is open. */
static void shuffle(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                    const twin_location *where, const twin_bounded_value *value)
{
    twin_bound_shadow *shadow = t->shadows[where->memory->id];
    places p = places_of(item, op, where);
    shadow->shuffle_start =
        shadow->shuffle_end ? twin_min(p.first, shadow->shuffle_start) : p.first;
    shadow->shuffle_end = twin_max(p.end, shadow->shuffle_end);
    /* The fields of a record, and the lists of different groups, must not be mixed up. */
    t->own.is_linked |= item->has_shuffled || t->bounds->has_local_memory;
    item->has_shuffled = true;
    if (!t->is_speculative) {
        twin_bound_write(shadow, where->index, twin_access_type(op), value, true);
    }
    if (t->open_forks) {
        twin_tracker_store_unplaced(t, item, op, where);
    }
}

/* The store lands on one of several places, or may not happen, so each may hold what it did or the
 * new value. */
static void scatter(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                    const twin_location *where, twin_bounded_value value)
{
    twin_bound_shadow *shadow = t->shadows[where->memory->id];
    twin_ir_type type = twin_access_type(op);
    places p = places_of(item, op, where);
    if (t->m.is_parallel && shadow->memory->space == TWIN_SPACE_GLOBAL) {
        twin_machine_stop(&t->m, TWIN_STOP_RESTART);
        return;
    }
    if (!can_follow(item, op, p)) {
        twin_tracker_store_unplaced(t, item, op, where);
        if (!t->is_speculative) {
            twin_bound_write(shadow, where->index, type,
                             &(twin_bounded_value){value.bits, TWIN_UNBOUNDED}, false);
        }
        return;
    }
    for (uint64_t at = p.first; at < p.end; at += op->shift) {
        twin_bounded_value old = twin_bound_read(shadow, at, type);
        twin_bounded_value fresh = twin_tracker_updated(t, item, op, &old);
        if (op->inst->op == TWIN_IR_ATOMIC_CMPXCHG && at != where->index) {
            /* What it was to be swapped for was computed from all of these places. */
            fresh = twin_item_value(item, op->c);
        }
        fresh.bound = value.bound.kind == TWIN_BOUND_ANY ? TWIN_UNBOUNDED : fresh.bound;
        bool lands = at == where->index && !t->is_speculative;
        twin_bounded_value *kept = lands ? &fresh : &old;
        kept->bound = twin_bound_either(type, kept, lands ? &old : &fresh);
        twin_bound_write(shadow, at, type, kept, false);
    }
}

void twin_tracker_put(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                      const twin_location *where, twin_bounded_value value)
{
    const twin_bound *address = &item->bounds[op->a];
    bool is_private = where->memory->space == TWIN_SPACE_PRIVATE;
    if (!twin_tracker_can_write(t, t->shadows[where->memory->id])) {
        return;
    }
    /* Private memory is put right where the paths join. */
    if ((item->unexplored_count && !is_private) || t->bounds->facts.sites[op->number].unordered) {
        value.bound = TWIN_UNBOUNDED;
    }
    if (op->code == TWIN_BC_STORE && address->is_ticket &&
        where->memory->space == TWIN_SPACE_GLOBAL) {
        shuffle(t, item, op, where, &value);
    } else if (twin_bound_is_exact(address) && !t->open_forks) {
        twin_bound_write(t->shadows[where->memory->id], where->index, twin_access_type(op), &value,
                         false);
    } else {
        scatter(t, item, op, where, value);
    }
}

/* Storing a struct or a 3-vector leaves its padding unspecified (C99 6.2.6.1). */
static void free_padding(const twin_bound_tracker *t, const twin_op *op, const twin_location *where)
{
    uint16_t flags = op->inst->flags;
    uint64_t ahead = (uint64_t)(flags & TWIN_IR_TO_FOURTH_MASK) / TWIN_IR_TO_FOURTH * op->shift;
    if ((ahead || (flags & TWIN_IR_GAP)) &&
        where->offset + ahead + op->shift <= where->region->size) {
        memset(t->shadows[where->memory->id]->state + where->index + ahead, TWIN_BYTE_PADDING,
               op->shift);
    }
}

void twin_tracker_store(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op)
{
    twin_location where;
    if (twin_machine_locate(&t->m, item->base, item->regs[op->a].bits, op->shift, &where)) {
        twin_tracker_put(t, item, op, &where,
                         twin_float_open_zero(twin_access_type(op), twin_item_value(item, op->b),
                                              &t->bounds->freedom));
        if (!t->m.stop) {
            free_padding(t, op, &where);
        }
    } else {
        twin_tracker_store_unplaced(t, item, op, &where);
    }
}
