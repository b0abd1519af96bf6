/* The interpreter, with a bound beside each register. */
#include "emu/bounds/tracker.h"
#include "emu/vm/values.h"

static bool is_equality(twin_ir_op op)
{
    return op == TWIN_IR_EQ || op == TWIN_IR_NE || op == TWIN_IR_FEQ || op == TWIN_IR_FNE;
}

/* A compare-and-swap may be about to add one of these terms to a sum. */
static void remember_sum(twin_bounded_item *item, const twin_ir_inst *inst,
                         const twin_bounded_value args[3], uint64_t sum)
{
    double a = twin_float_of(inst->type, args[0].bits);
    double b = twin_float_of(inst->type, args[1].bits);
    bool fused = inst->arg_count == 3;
    item->last_sum = sum;
    item->last_terms[0] = fused ? a * b : a;
    item->last_terms[1] = fused ? twin_float_of(inst->type, args[2].bits) : b;
}

/* Whether a format has a float with no decimals, whose rounding cannot be told from a wrong
 * integer. */
static bool prints_whole_floats(twin_bound_tracker *t, const twin_bounded_item *item,
                                uint64_t format)
{
    twin_location where;
    if (!twin_machine_locate(&t->m, item->base, format, 1, &where)) {
        return true;
    }
    const uint8_t *text = where.memory->data + where.index;
    size_t room = where.region->size - where.offset;
    return memmem(text, room, ".0f", 3) || memmem(text, room, ".f", 2);
}

/* Whether every device makes this call of printf, with the twin's arguments. */
static bool prints_exactly(twin_bound_tracker *t, const twin_bounded_item *item,
                           const twin_bounded_value args[3])
{
    bool is_exact = !t->open_forks && twin_bound_is_exact(&args[0].bound);
    for (uint64_t i = 0; is_exact && i < args[2].bits; i++) {
        twin_location where;
        if (!twin_machine_locate(&t->m, item->base, args[1].bits + 8 * i, 8, &where)) {
            return false;
        }
        const twin_bound_shadow *shadow = t->shadows[where.memory->id];
        twin_bounded_value word = twin_bound_read(shadow, where.index, TWIN_IR_F64);
        double value = twin_f64_of(word.bits);
        bool is_open = value != trunc(value) && prints_whole_floats(t, item, args[0].bits);
        is_exact = twin_bound_is_exact(&word.bound) &&
                   !(is_open && (shadow->state[where.index] & TWIN_BYTE_FLOAT));
    }
    return is_exact;
}

static twin_bound bound_of(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                           uint64_t result)
{
    const twin_ir_inst *inst = op->inst;
    const twin_bounded_value args[3] = {twin_item_value(item, op->a), twin_item_value(item, op->b),
                                        twin_item_value(item, op->c)};
    if (inst->op == TWIN_IR_PRINTF) {
        t->own.prints_vary |= !prints_exactly(t, item, args);
        return TWIN_EXACT;
    }
    if (twin_opcode_is_query(op->code)) {
        bool passes = inst->op == TWIN_IR_PTRTOINT || inst->op == TWIN_IR_INTTOPTR;
        return passes && result == args[0].bits ? args[0].bound : TWIN_UNBOUNDED;
    }
    if (item->swapping && is_equality(inst->op)) {
        return TWIN_EXACT;
    }
    if (t->m.code->has_atomics && (inst->op == TWIN_IR_FADD || inst->op == TWIN_IR_FSUB ||
                                   inst->op == TWIN_IR_FMULADD || inst->op == TWIN_IR_FMA)) {
        remember_sum(item, inst, args, result);
    }
    twin_bounded_value value = {result,
                                twin_bound_operation(inst, args, result, &t->bounds->freedom)};
    if (t->bounds->freedom.reorders && twin_relaxed_leaves_range(inst, args, &value) &&
        inst->site) {
        twin_keep_first_place(&t->own.relaxed_place, inst->site->place);
    }
    return value.bound;
}

static void compute_bound(twin_bound_tracker *t, const twin_op *op, twin_register result)
{
    t->item->bounds[op->d] = result.poison ? TWIN_UNBOUNDED : bound_of(t, t->item, op, result.bits);
}

TWIN_INLINE void observe_value(twin_bound_tracker *t, const twin_op *op, twin_opcode code,
                               twin_register result)
{
    twin_bound *bounds = t->item->bounds;
    bool is_open = op->is_free || result.poison;
    if (code == TWIN_BC_MOVE && !result.poison) {
        bounds[op->d] = bounds[op->a];
    } else if (is_open || !twin_bound_is_exact(&bounds[op->a]) ||
               !twin_bound_is_exact(&bounds[op->b]) || !twin_bound_is_exact(&bounds[op->c])) {
        compute_bound(t, op, result);
    } else {
        twin_bound_make_exact(&bounds[op->d]);
    }
}

void twin_tracker_value(twin_bound_tracker *t, const twin_op *op, twin_register result)
{
    observe_value(t, op, op->code, result);
}

const twin_op *twin_tracker_other(twin_bound_tracker *t, const twin_item *item, const twin_op *op)
{
    if (op->code == TWIN_BC_ATOMIC) {
        twin_tracker_atomic(t, t->item, op);
    } else if (op->code == TWIN_BC_DECLARE) {
        const twin_vm_region *region = &t->m.regions[op->number];
        memset(t->own.shadows[0].state + item->private_offset + region->offset, TWIN_BYTE_ANY,
               region->size);
    }
    return op->code == TWIN_BC_JOIN ? twin_tracker_join(t, t->item, op) : op + 1;
}

#define observe_other twin_tracker_other
#define observe_branch(t, base, op, r, jumps) twin_tracker_branch(t, (t)->item, op, jumps)
#define observe_load(t, base, op, r, size) twin_tracker_load(t, (t)->item, op)
#define observe_store(t, base, op, r, size) twin_tracker_store(t, (t)->item, op)

static void interpret(twin_bound_tracker *observer, twin_item *item)
{
    twin_machine *m = &observer->m;
#include "emu/vm/interpreter.inc"
}

void twin_tracker_enter_item(twin_bound_tracker *t, twin_item *item)
{
    t->item = &t->items[item->slot];
    if (item->at == t->m.code->entry) {
        *t->item = (twin_bounded_item){item, item->regs, t->item->bounds,
                                       .unexplored = t->item->unexplored};
    }
}

void twin_tracker_run_item(twin_machine *m, twin_item *item)
{
    twin_tracker_enter_item((twin_bound_tracker *)m, item);
    interpret((twin_bound_tracker *)m, item);
}
