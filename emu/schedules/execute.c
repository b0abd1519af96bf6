/* The interpreter, with pauses before atomics and with other legal roundings. */
#include "emu/schedules/interleaver.h"
#include "emu/vm/values.h"

enum {
    MOST_POLLS = 3,
    MOST_ATOMICS = 4096 /* of one step, since a loop that waits may change memory too */
};

/* The place in an interval, from 0 to 1, that the run's rounding takes. */
static double place_of(const twin_interleaver *in, const twin_op *op, const twin_register *regs)
{
    uint64_t bits = twin_random_bits(in->seed, (uint64_t)(op - in->code.ops));
    if (in->rounding != TWIN_ROUNDING_BY_VALUE) {
        return (double)((in->rounding == TWIN_ROUNDING_ONE_WAY ? in->seed : bits) & 1);
    }
    bits = twin_random_bits(twin_random_bits(in->seed, regs[op->a].bits), regs[op->b].bits);
    return (double)(bits >> 11) * 0x1p-53;
}

static uint64_t unfused(const twin_op *op, const twin_register *regs)
{
    twin_ir_inst part = *op->inst;
    part.op = TWIN_IR_FMUL;
    part.arg_count = 2;
    uint64_t product = twin_compute(&part, (uint64_t[3]){regs[op->a].bits, regs[op->b].bits});
    part.op = TWIN_IR_FADD;
    return twin_compute(&part, (uint64_t[3]){product, regs[op->c].bits});
}

static uint64_t round_otherwise(const twin_interleaver *in, const twin_op *op,
                                const twin_register *regs, uint64_t own)
{
    twin_ir_type type = op->inst->type;
    if (in->rounding == TWIN_ROUNDING_UNFUSED) {
        return op->inst->op == TWIN_IR_FMULADD ? unfused(op, regs) : own;
    }
    double place = place_of(in, op, regs);
    if (op->inst->op == TWIN_IR_EITHER) {
        return place < 0.5 || op->inst->text ? own : regs[op->b].bits;
    }
    const twin_bounded_value args[3] = {
        {.bits = regs[op->a].bits}, {.bits = regs[op->b].bits}, {.bits = regs[op->c].bits}};
    twin_bound bound = twin_bound_operation(op->inst, args, own, &in->freedom);
    if (bound.kind == TWIN_BOUND_EXACT) {
        return own;
    }
    double value = twin_float_of(type, own);
    if (bound.kind != TWIN_BOUND_RANGE) {
        /* A product that a later sum may take unrounded is moved by a unit instead. */
        double reach = bound.kind == TWIN_BOUND_ANY ? fabs(value) + 1 : twin_float_ulp(type, value);
        bound.low = value - reach;
        bound.high = value + reach;
    }
    value = bound.low + place * (bound.high - bound.low);
    return isfinite(value) ? twin_bits_of_float(type, value) : own;
}

TWIN_INLINE bool locate(twin_machine *m, const twin_item *item, const twin_op *op,
                        twin_location *where)
{
    bool is_inside = twin_machine_locate(m, item, item->regs[op->a].bits, op->shift, where);
    if (!is_inside) {
        twin_machine_stop(m, TWIN_STOP_FAULT);
    }
    return is_inside;
}

TWIN_INLINE void load(twin_machine *m, const twin_item *item, const twin_op *op)
{
    twin_location where;
    uint64_t bits = locate(m, item, op, &where)
                        ? twin_bytes_read(where.memory->data + where.index, op->shift)
                        : 0;
    item->regs[op->d] = (twin_register){bits, 0};
}

static void write_bits(twin_machine *m, const twin_op *op, const twin_location *where,
                       uint64_t bits)
{
    twin_interleaver *in = ((twin_resident *)m)->owner;
    if (!twin_machine_has(m, twin_vm_memory_own(where->memory))) {
        return;
    }
    if (where->memory->space != TWIN_SPACE_PRIVATE) {
        in->policy->writes(in->policy, m, op, where, bits);
    }
    twin_interleaver_save(in, where->memory->data + where->index, op->shift);
    twin_bytes_write(where->memory->data + where->index, op->shift, bits);
}

TWIN_INLINE void store(twin_machine *m, const twin_item *item, const twin_op *op)
{
    twin_location where;
    if (locate(m, item, op, &where)) {
        write_bits(m, op, &where, item->regs[op->b].bits);
    }
}

static void do_atomic(twin_interleaver *in, twin_machine *m, twin_item *item, const twin_op *op)
{
    twin_register *regs = item->regs;
    twin_location where;
    if (!locate(m, item, op, &where)) {
        return;
    }
    uint64_t old = twin_bytes_read(where.memory->data + where.index, op->shift);
    uint64_t bits = twin_atomic_result(op->inst, old, regs[op->b].bits, regs[op->c].bits);
    if (bits != old || op->inst->op == TWIN_IR_ATOMIC_XCHG ||
        op->inst->op == TWIN_IR_ATOMIC_STORE) {
        write_bits(m, op, &where, bits);
    }
    in->polls = bits != old ? 0 : regs[op->a].bits == in->polled ? in->polls + 1 : 1;
    in->polled = regs[op->a].bits;
    if (op->d) {
        regs[op->d] = (twin_register){old, 0};
    }
}

static const twin_op *observe_other(twin_interleaver *in, twin_machine *m, twin_item *item,
                                    const twin_op *op)
{
    if (op->code != TWIN_BC_ATOMIC) {
        return op + 1;
    }
    in->is_spinning = (in->polls >= MOST_POLLS && item->regs[op->a].bits == in->polled) ||
                      in->atomics++ == MOST_ATOMICS;
    if (m->stop || (!in->is_resuming && (in->is_spinning || in->policy->pauses(in->policy)))) {
        item->at = twin_op_index(m, op);
        return NULL;
    }
    in->is_resuming = false;
    do_atomic(in, m, item, op);
    return op + 1;
}

#define observe_value(in, op, code, result)                                                        \
    if ((op)->is_free && (in)->rounding) {                                                         \
        (result).bits = round_otherwise(in, op, r, (result).bits);                                 \
    }
#define observe_branch(in, item, op, r, jumps) ((jumps) ? m->code->ops + (op)->c : (op) + 1)
#define observe_load(in, item, op, r, size) load(m, item, op)
#define observe_store(in, item, op, r, size) store(m, item, op)
#define observe_other(in, item, op) observe_other(in, m, item, op)

/* NOLINTNEXTLINE(readability-function-size): the interpreter is a table of operations. */
void twin_interleaver_run_item(twin_machine *m, twin_item *item)
{
    twin_interleaver *observer = ((twin_resident *)m)->owner;
#include "emu/vm/interpreter.inc"
}
