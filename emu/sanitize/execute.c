/* The interpreter under the sanitizers, with fast paths for the loads and stores at which they have
 * nothing to say. On x86-64 it is compiled again for processors with a fused multiply-add. */
#include "emu/sanitize/observers.h"
#include "emu/sanitize/races_inline.h"
#include "emu/vm/values.h"

TWIN_INLINE void observe_value(twin_observers *o, const twin_op *op, twin_opcode code,
                               twin_register value)
{
    (void)o, (void)op, (void)code, (void)value;
}

TWIN_INLINE const twin_op *observe_branch(twin_observers *o, const twin_item *item,
                                          const twin_op *op, const twin_register *r, bool jumps)
{
    if (__builtin_expect((r[op->a].poison | r[op->b].poison) != 0, 0)) {
        twin_unset_tracker_branch(&o->unset, item, op,
                                  worse_poison(r[op->a].poison, r[op->b].poison));
    }
    if (jumps) {
        /* Keeps this a branch, which the processor can predict and run ahead of. */
        __asm__ volatile("");
        return o->m.code->ops + op->c;
    }
    return op + 1;
}

/* This and the next two are false where access.c must look closer. */
TWIN_INLINE bool locate(const twin_machine *m, const twin_item *item, const twin_op *op,
                        const twin_register *r, unsigned size, twin_location *where)
{
    uint64_t pointer = twin_op_address(op, r);
    return twin_machine_locate(m, item, pointer, size, where) &&
           !(r[op->a].poison | r[op->c].poison | (pointer & op->align_mask));
}

TWIN_INLINE bool load_fast(twin_observers *o, const twin_item *item, const twin_op *op,
                           twin_register *r, unsigned size)
{
    twin_location where;
    if (!locate(&o->m, item, op, r, size, &where) || where.region->refuses[0]) {
        return false;
    }
    const uint8_t *state = o->unset.shadows[where.memory->id]->state;
    const twin_race_shadow *shadow = o->races.shadows[where.memory->id];
    if ((state && twin_bytes_read(state + where.index, size)) ||
        (shadow && !shadow->read_untracked &&
         (twin_races_is_parallel(&o->m, shadow) ||
          !twin_races_try_read(&o->races, item, op, shadow, where.index, size)))) {
        return false;
    }
    twin_progress_load(&o->progress, where.region);
    r[op->d].bits = twin_bytes_read(where.memory->data + where.index, size);
    r[op->d].poison = 0;
    return true;
}

TWIN_INLINE bool store_fast(twin_observers *o, const twin_item *item, const twin_op *op,
                            const twin_register *r, unsigned size)
{
    twin_location where;
    if (!locate(&o->m, item, op, r, size, &where) || r[op->b].poison || where.region->refuses[1]) {
        return false;
    }
    twin_vm_memory *memory = where.memory;
    uint8_t *state = o->unset.shadows[memory->id]->state;
    const twin_race_shadow *shadow = o->races.shadows[memory->id];
    if (memory->data == memory->initial || memory == o->sanitizer->watch.memory ||
        (shadow && (twin_races_is_parallel(&o->m, shadow) ||
                    !twin_races_try_write(&o->races, item, op, shadow, where.index, size)))) {
        return false;
    }
    uint8_t *bytes = memory->data + where.index;
    twin_progress_store(&o->progress, memory, twin_bytes_read(bytes, size) != r[op->b].bits);
    twin_bytes_write(bytes, size, r[op->b].bits);
    if (state) {
        twin_bytes_write(state + where.index, size, 0);
    }
    return true;
}

TWIN_INLINE void observe_load(twin_observers *o, twin_item *item, const twin_op *op,
                              twin_register *r, unsigned size)
{
    if (!load_fast(o, item, op, r, size)) {
        twin_observers_load(o, item, op);
    }
}

TWIN_INLINE void observe_store(twin_observers *o, twin_item *item, const twin_op *op,
                               const twin_register *r, unsigned size)
{
    if (!store_fast(o, item, op, r, size)) {
        twin_observers_store(o, item, op);
    }
}

static const twin_op *observe_other(twin_observers *o, twin_item *item, const twin_op *op)
{
    if (op->code == TWIN_BC_CHECK) {
        twin_rules_check(&o->objects, item, op);
    } else if (op->code == TWIN_BC_ATOMIC) {
        twin_observers_atomic(o, item, op);
    } else if (op->code == TWIN_BC_LOAD_FOR_SWAP) {
        twin_observers_load(o, item, op);
    } else if (op->code == TWIN_BC_DECLARE) {
        twin_unset_tracker_declare(&o->unset, item, op);
    } else {
        twin_races_fence(&o->races, item, op);
    }
    return op + 1;
}

/* NOLINTBEGIN(readability-duplicate-include): it is the body of each. */
static void interpret(twin_observers *observer, twin_item *item)
{
    twin_machine *m = &observer->m;
#include "emu/vm/interpreter.inc"
}

#if defined(__x86_64__) && !defined(TWIN_ONE_LOOP)
#define HAS_FUSED_LOOP
__attribute__((target("fma,bmi2"))) static void interpret_fused(twin_observers *observer,
                                                                twin_item *item)
{
    twin_machine *m = &observer->m;
#include "emu/vm/interpreter.inc"
}
#endif
/* NOLINTEND(readability-duplicate-include) */

void twin_observers_interpret(twin_observers *o, twin_item *item)
{
#ifdef HAS_FUSED_LOOP
    if (__builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        interpret_fused(o, item);
        return;
    }
#endif
    interpret(o, item);
}
