/* Values and branches in the run that carries bounds. Where a device may take a branch the other
 * way, detours.c follows both. Failing that, the work-item is in doubt until the two ways meet:
 * what it stores meanwhile is unchecked, and so is all that either way could have changed. */
#include "emu/inspect/machine.h"

static bool is_equality(twin_ir_op op)
{
    return op == TWIN_IR_EQ || op == TWIN_IR_NE || op == TWIN_IR_FEQ || op == TWIN_IR_FNE;
}

/* A compare-and-swap may be about to add one of these terms to a sum. */
static void remember_sum(twin_item *item, const twin_ir_inst *inst, const twin_operand args[3],
                         uint64_t sum)
{
    double a = twin_float_of(inst->type, args[0].bits);
    double b = twin_float_of(inst->type, args[1].bits);
    bool fused = inst->arg_count == 3;
    item->last_sum = sum;
    item->last_terms[0] = fused ? a * b : a;
    item->last_terms[1] = fused ? twin_float_of(inst->type, args[2].bits) : b;
}

static twin_bound bound_of(twin_machine *m, twin_item *item, const twin_op *op, uint64_t result)
{
    const twin_ir_inst *inst = op->inst;
    const twin_operand args[3] = {{item->regs[op->a].bits, item->bounds[op->a]},
                                  {item->regs[op->b].bits, item->bounds[op->b]},
                                  {item->regs[op->c].bits, item->bounds[op->c]}};
    if (twin_opcode_is_query(op->code)) {
        bool passes = inst->op == TWIN_IR_PTRTOINT || inst->op == TWIN_IR_INTTOPTR;
        return passes && m->in->ir->address_bits == 64 ? args[0].bound : TWIN_WILD;
    }
    if (item->swapping && is_equality(inst->op)) {
        return TWIN_EXACT;
    }
    if (m->code->has_atomics && (inst->op == TWIN_IR_FADD || inst->op == TWIN_IR_FSUB ||
                                 inst->op == TWIN_IR_FMULADD || inst->op == TWIN_IR_FMA)) {
        remember_sum(item, inst, args, result);
    }
    return twin_bound_operation(inst, args, result, &m->in->freedom);
}

void twin_bounded_value(twin_machine *m, twin_item *item, const twin_op *op, twin_register result)
{
    item->bounds[op->d] = result.poison ? TWIN_WILD : bound_of(m, item, op, result.bits);
}

void twin_bounded_stray(twin_machine *m, twin_item *item, uint64_t stores)
{
    if (__builtin_add_overflow(m->strays, stores, &m->strays)) {
        m->strays = UINT64_MAX;
    }
    item->strayed |= stores ? UINT64_MAX : 0;
}

void twin_bounded_blur_private(twin_machine *m, const twin_item *item)
{
    memset(m->own[0].state + item->private_offset, TWIN_BYTE_WILD, m->in->private_bytes);
}

void twin_bounded_doubt(twin_machine *m, twin_item *item, uint64_t fork)
{
    const twin_fork *paths = &m->code->forks[fork];
    if (!item->doubts[fork]) {
        item->doubts[fork] = true;
        item->doubt_count++;
        m->local_blurred |= paths->stores_local;
        twin_bounded_stray(m, item, paths->global_stores);
    }
}

const twin_op *twin_bounded_branch(twin_machine *m, twin_item *item, const twin_op *op, bool jumps)
{
    const twin_op *target = m->code->ops + op->c;
    const twin_op *own = jumps ? target : op + 1;
    item->swapping = false;
    m->credit += !m->is_phantom;
    if (twin_bound_is_exact(&item->bounds[op->a])) {
        return m->is_phantom ? twin_detour_pass(m, item, own) : own;
    }
    bool follows =
        !m->code->forks[op->number].is_opaque && !item->doubt_count && !m->in->options.lockstep;
    if (follows) {
        return twin_detour_start(m, item, op->number, own, jumps ? op + 1 : target);
    }
    twin_bounded_doubt(m, item, op->number);
    return own;
}

const twin_op *twin_bounded_rejoin(twin_machine *m, twin_item *item, const twin_op *op)
{
    if (m->open_forks) {
        return twin_detour_end(m, item, op);
    }
    if (item->doubts[op->number]) {
        const twin_fork *paths = &m->code->forks[op->number];
        item->doubts[op->number] = false;
        item->doubt_count--;
        for (size_t i = 0; i < paths->changed_count; i++) {
            item->bounds[paths->changed[i].reg] = TWIN_WILD;
        }
        if (paths->stores_private) {
            twin_bounded_blur_private(m, item);
        }
    }
    return op + 1;
}
