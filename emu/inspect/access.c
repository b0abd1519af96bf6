/* Loads, stores and atomics under the checks. One that is out of bounds reads 0 or does nothing. */
#include "emu/inspect/stamps.h"

TWIN_INLINE bool locate(twin_machine *m, const twin_item *item, const twin_op *op, twin_spot *spot)
{
    twin_register pointer = item->regs[op->a];
    if (op->scale) {
        uint64_t poison = item->regs[op->c].poison;
        pointer = (twin_register){twin_op_address(op, item->regs),
                                  poison > pointer.poison ? poison : pointer.poison};
    }
    bool inside = twin_spot_find(m, item, pointer.bits, op->shift, spot);
    if (__builtin_expect(pointer.poison || !inside || (pointer.bits & op->align_mask), 0)) {
        if (pointer.poison) {
            twin_fault_poison(m, pointer.poison, TWIN_SINK_ADDRESS, op->inst,
                              twin_item_actor(m, item), NULL);
        } else if (!inside) {
            twin_fault_outside(m, item, op, spot);
        } else {
            twin_fault_misaligned(m, item, op, spot);
        }
    }
    return inside;
}

static uint32_t poison_of_unset(twin_machine *m, const twin_op *op, const twin_spot *spot)
{
    twin_site_facts *facts = &m->in->facts[op->number];
    if (!m->shares && !facts->unset_view) {
        facts->unset_view = (uint32_t)(spot->view - m->views);
        facts->unset_offset = spot->offset;
    }
    return TWIN_POISON(spot->storage->space == TWIN_SPACE_GLOBAL ? TWIN_POISON_BLANK
                                                                 : TWIN_POISON_UNSET,
                       twin_op_index(m, op));
}

static uint64_t find_poison(twin_machine *m, const twin_op *op, const twin_spot *spot)
{
    const twin_storage *storage = spot->storage;
    uint32_t worst = 0;
    uint64_t set = 0;
    for (unsigned i = 0; i < op->shift; i++) {
        uint8_t state = storage->state[spot->index + i];
        uint32_t entry = state == TWIN_BYTE_POISONED ? storage->poison[spot->index + i] : 0;
        uint32_t origin = state == TWIN_BYTE_UNSET ? poison_of_unset(m, op, spot)
                                                   : twin_partial_byte_origin(entry);
        set |= (uint64_t)(origin ? twin_partial_byte_set(entry) : UINT8_MAX) << 8 * i;
        worst = origin > worst ? origin : worst;
    }
    return twin_partial_make(worst, set, op->shift);
}

TWIN_INLINE twin_register fetch(twin_machine *m, const twin_op *op, const twin_spot *spot)
{
    const twin_storage *storage = spot->storage;
    bool marked = storage->state && twin_bytes_read(storage->state + spot->index, op->shift);
    if (storage->space != TWIN_SPACE_PRIVATE && !spot->view->read_only) {
        m->polled = spot->view;
    }
    return (twin_register){twin_bytes_read(storage->data + spot->index, op->shift),
                           marked ? find_poison(m, op, spot) : 0};
}

/* Copying what is unset is no use of it: as part of a struct or an array, or from a buffer. */
static void mark_poison(twin_machine *m, const twin_op *op, const twin_spot *spot, uint64_t poison)
{
    twin_storage *storage = spot->storage;
    bool is_global = storage->space == TWIN_SPACE_GLOBAL;
    twin_poison_kind kind = twin_poison_kind_of(poison);
    bool copies = kind == TWIN_POISON_BLANK
                      ? is_global
                      : kind == TWIN_POISON_UNSET && (op->inst->flags & TWIN_IR_COPY);
    uint64_t bits_set = twin_partial_bits_set(poison, op->shift);
    for (unsigned i = 0; i < op->shift; i++) {
        uint8_t set = (uint8_t)(bits_set >> 8 * i);
        uint8_t state = set == UINT8_MAX ? 0
                        : copies && !set ? TWIN_BYTE_UNSET
                                         : TWIN_BYTE_POISONED;
        bool is_poisoned = state == TWIN_BYTE_POISONED;
        if ((is_global && (is_poisoned || !storage->state) && !twin_machine_is_alone(m)) ||
            !twin_machine_has(m, is_poisoned ? twin_storage_add_poison(storage)
                                             : twin_storage_add_state(storage))) {
            return;
        }
        storage->state[spot->index + i] = state;
        if (is_poisoned) {
            storage->poison[spot->index + i] = twin_partial_byte(twin_poison_origin(poison), set);
        }
    }
}

static void watch_store(twin_machine *m, const twin_item *item, const twin_op *op,
                        const twin_spot *spot)
{
    twin_inspection *in = m->in;
    if (spot->storage == &in->storages[in->options.watched_memory] &&
        in->options.watched_offset - spot->index < op->shift) {
        in->last_store = op->inst;
        in->last_storer = twin_item_actor(m, item);
    }
}

TWIN_INLINE void put(twin_machine *m, const twin_item *item, const twin_op *op,
                     const twin_spot *spot, twin_register value)
{
    twin_storage *storage = spot->storage;
    if (storage->data == storage->initial &&
        !(twin_machine_is_alone(m) && twin_machine_has(m, twin_storage_own(storage)))) {
        return;
    }
    bool changes = twin_bytes_read(storage->data + spot->index, op->shift) != value.bits;
    if (storage->races && m->pass == TWIN_PASS_CHECKS) {
        twin_race_write(m, item, op, spot, changes);
    }
    m->changes += changes;
    if (!m->shares) {
        storage->changes += changes;
    }
    twin_bytes_write(storage->data + spot->index, op->shift, value.bits);
    if (value.poison) {
        mark_poison(m, op, spot, value.poison);
    } else if (storage->state) {
        twin_bytes_write(storage->state + spot->index, op->shift, 0);
    }
    if (m->in->options.watches) {
        watch_store(m, item, op, spot);
    }
}

void twin_access_load(twin_machine *m, twin_item *item, const twin_op *op)
{
    twin_spot spot;
    twin_register value = {0};
    if (locate(m, item, op, &spot)) {
        value = fetch(m, op, &spot);
        if (spot.storage->races && !spot.storage->read_untracked && m->pass == TWIN_PASS_CHECKS) {
            twin_race_read(m, item, op, &spot);
        }
    }
    item->regs[op->d].bits = value.bits;
    item->regs[op->d].poison = value.poison;
}

void twin_access_store(twin_machine *m, twin_item *item, const twin_op *op)
{
    twin_spot spot;
    if (locate(m, item, op, &spot)) {
        put(m, item, op, &spot, item->regs[op->b]);
    }
}

twin_ir_inst twin_atomic_operation(const twin_op *op, twin_ir_inst *args[2])
{
    static const twin_ir_op pure[TWIN_IR_OP_COUNT] = {
        [TWIN_IR_ATOMIC_ADD] = TWIN_IR_ADD,   [TWIN_IR_ATOMIC_AND] = TWIN_IR_AND,
        [TWIN_IR_ATOMIC_OR] = TWIN_IR_OR,     [TWIN_IR_ATOMIC_XOR] = TWIN_IR_XOR,
        [TWIN_IR_ATOMIC_SMIN] = TWIN_IR_SMIN, [TWIN_IR_ATOMIC_UMIN] = TWIN_IR_UMIN,
        [TWIN_IR_ATOMIC_SMAX] = TWIN_IR_SMAX, [TWIN_IR_ATOMIC_UMAX] = TWIN_IR_UMAX,
        [TWIN_IR_ATOMIC_FADD] = TWIN_IR_FADD, [TWIN_IR_ATOMIC_FMIN] = TWIN_IR_FMIN,
        [TWIN_IR_ATOMIC_FMAX] = TWIN_IR_FMAX,
    };
    args[0] = (twin_ir_inst *)op->inst;
    args[1] = op->inst->args[1];
    return (twin_ir_inst){.op = pure[op->inst->op],
                          .type = op->inst->type,
                          .flags = TWIN_IR_BUILTIN,
                          .args = args,
                          .arg_count = 2};
}

uint64_t twin_atomic_result(const twin_op *op, const twin_register *regs, uint64_t old)
{
    uint64_t operand = regs[op->b].bits;
    twin_ir_inst *args[2];
    switch (op->inst->op) {
    case TWIN_IR_ATOMIC_LOAD:
        return old;
    case TWIN_IR_ATOMIC_CMPXCHG:
        return old == operand ? regs[op->c].bits : old;
    case TWIN_IR_ATOMIC_ADD:
        return (old + operand) & twin_ir_type_mask(op->inst->type);
    case TWIN_IR_ATOMIC_STORE:
    case TWIN_IR_ATOMIC_XCHG:
    case TWIN_IR_STORE:
        return operand;
    default: {
        twin_ir_inst pure = twin_atomic_operation(op, args);
        return twin_compute(&pure, (uint64_t[3]){old, operand, 0});
    }
    }
}

/* Any order of steps in one direction gives tickets between the counter's first and last values. */
static void count_ticket(twin_machine *m, const twin_item *item, const twin_op *op,
                         const twin_spot *spot, uint64_t old)
{
    twin_counter *counter = &m->in->counters[spot->view - m->views];
    unsigned shift = 64u - 8u * op->shift;
    int64_t step = twin_signed_of(item->regs[op->b].bits, shift);
    int64_t before = twin_signed_of(old, shift);
    int64_t after = twin_signed_of(old + (uint64_t)step, shift);
    if (!counter->used) {
        *counter = (twin_counter){.used = true,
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

void twin_access_atomic(twin_machine *m, twin_item *item, const twin_op *op)
{
    twin_ir_op kind = op->inst->op;
    twin_spot spot;
    twin_register old = {0};
    if (locate(m, item, op, &spot)) {
        old = fetch(m, op, &spot);
        bool replaces = kind == TWIN_IR_ATOMIC_STORE || kind == TWIN_IR_ATOMIC_XCHG;
        uint64_t poison = item->regs[kind == TWIN_IR_ATOMIC_CMPXCHG ? op->c : op->b].poison;
        if (m->pass == TWIN_PASS_CHECKS) {
            twin_race_atomic(m, item, op, item->regs[op->order].bits);
        }
        if (kind == TWIN_IR_ATOMIC_ADD) {
            count_ticket(m, item, op, &spot, old.bits);
        }
        if (kind != TWIN_IR_ATOMIC_LOAD) {
            put(m, item, op, &spot,
                (twin_register){twin_atomic_result(op, item->regs, old.bits),
                                replaces
                                    ? poison
                                    : twin_poison_used(poison > old.poison ? poison : old.poison)});
        } else if (spot.storage->races && m->pass == TWIN_PASS_CHECKS) {
            twin_race_write(m, item, op, &spot, false);
        }
    }
    if (op->d) {
        item->regs[op->d] = old;
    }
}

void twin_access_declare(twin_machine *m, const twin_item *item, const twin_op *op)
{
    const twin_view *view = &m->views[op->number];
    memset(view->storage->state + item->private_offset + view->offset, TWIN_BYTE_UNSET, view->size);
}

void twin_access_finish(twin_machine *m)
{
    for (const twin_view *view = m->views; view < m->views + m->view_count; view++) {
        twin_storage *storage = view->storage;
        if (view->space != TWIN_SPACE_GLOBAL || !storage || !storage->poison || !storage->writes) {
            continue;
        }
        for (uint64_t offset = 0; offset < view->size; offset++) {
            twin_spot spot = {view, storage, offset, view->offset + offset};
            uint64_t poison = twin_partial_byte_origin(storage->poison[spot.index]);
            unsigned granule = 1u << storage->granule_shift;
            twin_entries entries =
                twin_storage_entries(storage, spot.index & -(uint64_t)granule, granule);
            if (storage->state[spot.index] == TWIN_BYTE_POISONED && entries.first < entries.end &&
                !twin_fault_is_told(m, poison, TWIN_SINK_OUTPUT)) {
                twin_stamp stamp = storage->writes[entries.first];
                twin_fault_poison(m, poison, TWIN_SINK_OUTPUT,
                                  m->code->sites[twin_stamp_site(stamp)].inst,
                                  twin_stamp_actor(m, stamp), &spot);
            }
        }
    }
}
