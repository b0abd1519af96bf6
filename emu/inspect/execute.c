/* Runs a work-item's operations. On x86-64 the loop is compiled twice more for processors with a
 * fused multiply-add: for the checks, which so pay nothing for bounds, and for bounds. */
#include "emu/inspect/quick.h"
#include "emu/inspect/values.h"

#if defined(__x86_64__) && !defined(TWIN_ONE_LOOP)
#define HAS_FUSED_LOOPS
#endif

TWIN_INLINE bool bound_quickly(const twin_machine *m, const twin_item *item, const twin_op *op,
                               twin_opcode code, uint64_t result)
{
    twin_bound *bounds = item->bounds;
    if (code == TWIN_DO_MOVE) {
        twin_bound *to = &bounds[op->d];
        const twin_bound *from = &bounds[op->a];
        to->kind = from->kind;
        to->is_ticket = from->is_ticket;
        to->is_member = from->is_member;
        to->first = from->first;
        to->span = from->span;
        return true;
    }
    if (twin_opcode_is_query(code) && item->is_anonymous && twin_query_is_personal(op->inst)) {
        return false;
    }
    if (op->is_free) {
        return m->bounds_quickly &&
               twin_quick_bound(op, &m->in->freedom, item->regs, bounds, result);
    }
    if (!twin_bound_is_exact(&bounds[op->a]) || !twin_bound_is_exact(&bounds[op->b]) ||
        !twin_bound_is_exact(&bounds[op->c])) {
        return false;
    }
    twin_bound_set(&bounds[op->d], TWIN_BOUND_EXACT, 0, 0);
    return true;
}

/* This and the next few give the next operation. */
TWIN_INLINE const twin_op *give(twin_machine *m, twin_item *item, const twin_op *op,
                                twin_register *r, twin_opcode code, twin_register value,
                                bool bounded)
{
    if (bounded && (value.poison || !bound_quickly(m, item, op, code, value.bits))) {
        twin_bounded_value(m, item, op, value);
    }
    r[op->d].bits = value.bits;
    r[op->d].poison = value.poison;
    return op + 1;
}

TWIN_INLINE const twin_op *branch(twin_machine *m, twin_item *item, const twin_op *op,
                                  const twin_register *r, twin_opcode code, bool bounded)
{
    operand a = &r[op->a];
    operand b = &r[op->b];
    bool test = twin_branch_test(code, op, a, b);
    if (bounded) {
        return twin_bounded_branch(m, item, op, test == op->sense);
    }
    if (__builtin_expect((a->poison | b->poison) != 0, 0)) {
        twin_fault_poison(m, graver(a->poison, b->poison), TWIN_SINK_BRANCH, op->inst,
                          twin_item_actor(m, item), NULL);
    }
    if (test == op->sense) {
        /* Keeps this a branch, which the processor can predict and run ahead of. */
        __asm__ volatile("");
        return m->code->ops + op->c;
    }
    return op + 1;
}

TWIN_INLINE const twin_op *load(twin_machine *m, twin_item *item, const twin_op *op,
                                twin_register *r, unsigned size, bool bounded)
{
    if (bounded) {
        twin_bounded_load(m, item, op);
    } else if (!twin_quick_load(m, item, op, r, size)) {
        twin_access_load(m, item, op);
    }
    return op + 1;
}

TWIN_INLINE const twin_op *store(twin_machine *m, twin_item *item, const twin_op *op,
                                 const twin_register *r, unsigned size, bool bounded)
{
    if (bounded) {
        twin_bounded_store(m, item, op);
    } else if (!twin_quick_store(m, item, op, r, size)) {
        twin_access_store(m, item, op);
    }
    return op + 1;
}

/* The operations that are rare in a loop's body. Gives the next one, or NULL to pause. */
static const twin_op *other(twin_machine *m, twin_item *item, const twin_op *op)
{
    const twin_op *ops = m->code->ops;
    bool bounded = m->pass == TWIN_PASS_BOUNDS;
    switch ((twin_opcode)op->code) {
    case TWIN_DO_ATOMIC:
        (bounded ? twin_bounded_atomic : twin_access_atomic)(m, item, op);
        return op + 1;
    case TWIN_DO_LOAD_FOR_SWAP:
        (bounded ? twin_bounded_load : twin_access_load)(m, item, op);
        return op + 1;
    case TWIN_DO_ENTER:
        item->turns[op->depth] = 0;
        return op + 1;
    case TWIN_DO_DECLARE:
        twin_access_declare(m, item, op);
        return op + 1;
    case TWIN_DO_FENCE:
        twin_race_fence(m, item, item->regs[op->a].bits);
        return op + 1;
    case TWIN_DO_CALL:
        m->operations += op->scale;
        item->regs[op->d].bits = twin_op_index(m, op) + 1;
        return ops + op->c;
    case TWIN_DO_RETURN:
        return ops + item->regs[op->a].bits;
    case TWIN_DO_REJOIN:
        return twin_bounded_rejoin(m, item, op);
    default:
        item->at = twin_op_index(m, op) + 1;
        item->state = op->code == TWIN_DO_BARRIER             ? TWIN_ITEM_AT_BARRIER
                      : op->code == TWIN_DO_SUB_GROUP_BARRIER ? TWIN_ITEM_AT_SUB_GROUP_BARRIER
                      : op->code == TWIN_DO_YIELD             ? TWIN_ITEM_AT_YIELD
                                                              : TWIN_ITEM_DONE;
        return NULL;
    }
}

/* NOLINTBEGIN(readability-duplicate-include): it is the body of each. */
static void run_anywhere(twin_machine *m, twin_item *item, bool bounded)
{
#include "emu/inspect/loop.inc"
}

#ifdef HAS_FUSED_LOOPS
__attribute__((target("fma,bmi2"))) static void run_checks(twin_machine *m, twin_item *item)
{
    const bool bounded = false;
#include "emu/inspect/loop.inc"
}

__attribute__((target("fma,bmi2"))) static void run_bounds(twin_machine *m, twin_item *item)
{
    const bool bounded = true;
#include "emu/inspect/loop.inc"
}
#endif
/* NOLINTEND(readability-duplicate-include) */

void twin_item_run(twin_machine *m, twin_item *item)
{
    bool bounded = m->pass == TWIN_PASS_BOUNDS;
#ifdef HAS_FUSED_LOOPS
    if (__builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        (bounded ? run_bounds : run_checks)(m, item);
        return;
    }
#endif
    run_anywhere(m, item, bounded);
}
