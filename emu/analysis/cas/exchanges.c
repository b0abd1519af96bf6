/* Recognises a float sum by two exchanges, which devices without compare-and-swap on floats use.
 *   while ((left = xchg(slot, xchg(slot, 0) + left)) != 0);
 * Nothing is lost or counted twice in it, so the slot ends as the sum in some order. */
#include "emu/analysis/cas/finder.h"

static bool is_zero(const twin_ir_inst *value)
{
    return twin_inst_uncast(value)->op == TWIN_IR_CONST && twin_inst_uncast(value)->bits == 0;
}

/* The parts of the loop, in their order. */
typedef struct exchange_loop {
    const twin_ir_inst *take, *sum, *put, *carry, *exit;
} exchange_loop;

/* False if the instruction has no place in such a loop. */
static bool add_part(exchange_loop *loop, const twin_ir_inst *inst)
{
    const twin_ir_inst **part = inst->op == TWIN_IR_ATOMIC_XCHG
                                    ? (loop->take ? &loop->put : &loop->take)
                                : inst->op == TWIN_IR_FADD ? &loop->sum
                                : inst->op == TWIN_IR_SET  ? &loop->carry
                                : inst->op == TWIN_IR_IF   ? &loop->exit
                                                           : NULL;
    if (!part) {
        return inst->op == TWIN_IR_GET || twin_ir_op_is(inst->op, TWIN_OP_PURE);
    }
    bool is_first = !*part && (!loop->exit || part == &loop->carry);
    *part = inst;
    return is_first;
}

/* The test's sense is not checked: with the wrong one, the loop would not end on the twin. */
static bool leaves_on_zero(const exchange_loop *loop)
{
    const twin_ir_inst *leave = loop->exit->body.first;
    const twin_ir_inst *test = loop->exit->args[0];
    test = test->op == TWIN_IR_NOT ? test->args[0] : test;
    return leave && leave->op == TWIN_IR_BREAK && !loop->exit->otherwise.first &&
           (test->op == TWIN_IR_FEQ || test->op == TWIN_IR_FNE) &&
           twin_inst_uncast(test->args[0]) == loop->put && is_zero(test->args[1]);
}

void twin_cas_find_exchanges(twin_cas_facts *facts, const twin_ir_block *body)
{
    exchange_loop loop = {0};
    for (const twin_ir_inst *inst = body->first; inst; inst = inst->next) {
        if (!add_part(&loop, inst)) {
            return;
        }
    }
    if (!loop.put || !loop.sum || !loop.carry || !loop.exit || !leaves_on_zero(&loop)) {
        return;
    }
    bool takes_first = twin_inst_uncast(loop.sum->args[0]) == loop.take;
    const twin_ir_inst *left = twin_inst_uncast(loop.sum->args[takes_first]);
    if (twin_inst_uncast(loop.sum->args[!takes_first]) == loop.take &&
        is_zero(loop.take->args[1]) && loop.put->args[0] == loop.take->args[0] &&
        twin_inst_uncast(loop.put->args[1]) == loop.sum && left->op == TWIN_IR_GET &&
        left->var == loop.carry->var && twin_inst_uncast(loop.carry->args[0]) == loop.put) {
        facts[loop.take->id].kind = TWIN_CAS_TAKE;
        facts[loop.put->id].kind = TWIN_CAS_FLOAT_SUM;
    }
}
