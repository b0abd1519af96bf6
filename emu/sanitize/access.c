/* Loads, stores and atomics under the sanitizers. One that is out of bounds reads 0, or does
 * nothing. */
#include "emu/sanitize/observers.h"

TWIN_INLINE bool locate(twin_observers *o, const twin_item *item, const twin_op *op,
                        twin_location *where)
{
    twin_machine *m = &o->m;
    twin_register pointer = item->regs[op->a];
    if (op->scale) {
        uint64_t poison = item->regs[op->c].poison;
        pointer = (twin_register){twin_op_address(op, item->regs),
                                  poison > pointer.poison ? poison : pointer.poison};
    }
    bool inside = twin_machine_locate(m, item, pointer.bits, op->shift, where);
    if (pointer.poison) {
        twin_unset_tracker_report(&o->unset, pointer.poison, TWIN_SINK_ADDRESS, op->inst,
                                  twin_item_actor(m, item), NULL);
    } else if (inside && twin_region_refuses(where->region, &m->code->sites[op->number])) {
        twin_addresses_report_flags(&o->sanitizer->faults, m, item, op, where);
    } else if (!inside || (pointer.bits & op->align_mask)) {
        twin_addresses_report(&o->sanitizer->faults, m, item, op, where, inside);
    }
    return inside;
}

TWIN_INLINE twin_register fetch(twin_observers *o, const twin_op *op, const twin_location *where)
{
    const uint8_t *state = o->unset.shadows[where->memory->id]->state;
    bool is_marked = state && twin_bytes_read(state + where->index, op->shift);
    twin_progress_load(&o->progress, where->region);
    return (twin_register){twin_bytes_read(where->memory->data + where->index, op->shift),
                           is_marked ? twin_unset_tracker_load(&o->unset, op, where) : 0};
}

TWIN_INLINE void put(twin_observers *o, const twin_item *item, const twin_op *op,
                     const twin_location *where, twin_register value)
{
    twin_vm_memory *memory = where->memory;
    twin_watchpoint *watch = &o->sanitizer->watch;
    if (memory->data == memory->initial && !(twin_machine_require_serial(&o->m) &&
                                             twin_machine_has(&o->m, twin_vm_memory_own(memory)))) {
        return;
    }
    bool changes = twin_bytes_read(memory->data + where->index, op->shift) != value.bits;
    twin_races_write(&o->races, item, op, where, changes);
    twin_progress_store(&o->progress, memory, changes);
    uint8_t *state = o->unset.shadows[memory->id]->state;
    if (value.poison) {
        twin_unset_tracker_store(&o->unset, op, where, value.poison);
    } else if (state) {
        twin_bytes_write(state + where->index, op->shift, 0);
    }
    twin_bytes_write(memory->data + where->index, op->shift, value.bits);
    if (memory == watch->memory && watch->offset - where->index < op->shift) {
        watch->store = op->inst;
        watch->actor = twin_item_actor(&o->m, item);
    }
}

void twin_observers_load(twin_observers *o, twin_item *item, const twin_op *op)
{
    twin_location where;
    twin_register value = {0};
    if (locate(o, item, op, &where)) {
        value = fetch(o, op, &where);
        twin_races_read(&o->races, item, op, &where);
    }
    item->regs[op->d].bits = value.bits;
    item->regs[op->d].poison = value.poison;
}

void twin_observers_store(twin_observers *o, twin_item *item, const twin_op *op)
{
    twin_location where;
    if (locate(o, item, op, &where)) {
        put(o, item, op, &where, item->regs[op->b]);
    }
}

/* Any order of steps in one direction gives tickets between the counter's first and last values. */
static void count_ticket(twin_counter_facts *counter, const twin_item *item, const twin_op *op,
                         uint64_t old)
{
    unsigned shift = 64u - 8u * op->shift;
    int64_t step = twin_signed_of(item->regs[op->b].bits, shift);
    int64_t before = twin_signed_of(old, shift);
    int64_t after = twin_signed_of(old + (uint64_t)step, shift);
    if (!counter->used) {
        *counter = (twin_counter_facts){.used = true,
                                        .step = step,
                                        .least = before,
                                        .most = before,
                                        .least_after = after,
                                        .most_after = after};
    }
    counter->uneven |= step != counter->step;
    counter->rises |= step > 0;
    counter->falls |= step < 0;
    counter->least = before < counter->least ? before : counter->least;
    counter->most = before > counter->most ? before : counter->most;
    counter->least_after = after < counter->least_after ? after : counter->least_after;
    counter->most_after = after > counter->most_after ? after : counter->most_after;
}

void twin_observers_atomic(twin_observers *o, twin_item *item, const twin_op *op)
{
    twin_ir_op kind = op->inst->op;
    const twin_register *r = item->regs;
    twin_location where;
    twin_register old = {0};
    if (locate(o, item, op, &where)) {
        old = fetch(o, op, &where);
        uint64_t poison = r[kind == TWIN_IR_ATOMIC_CMPXCHG ? op->c : op->b].poison;
        if (kind != TWIN_IR_ATOMIC_STORE && kind != TWIN_IR_ATOMIC_XCHG) {
            poison = twin_poison_used(poison > old.poison ? poison : old.poison);
        }
        twin_races_acquire(&o->races, item, op, &where);
        if (kind == TWIN_IR_ATOMIC_ADD) {
            count_ticket(&o->sanitizer->facts.counters[where.region - o->m.regions], item, op,
                         old.bits);
        }
        if (kind == TWIN_IR_ATOMIC_LOAD) {
            twin_races_write(&o->races, item, op, &where, false);
        } else {
            uint64_t bits = twin_atomic_result(op->inst, old.bits, r[op->b].bits, r[op->c].bits);
            put(o, item, op, &where, (twin_register){bits, poison});
            if (twin_races_may_publish(&o->races, item, op) &&
                (kind != TWIN_IR_ATOMIC_CMPXCHG || old.bits == r[op->b].bits)) {
                twin_races_publish(&o->races, item, op, &where);
            }
        }
    }
    if (op->d) {
        item->regs[op->d] = old;
    }
}
