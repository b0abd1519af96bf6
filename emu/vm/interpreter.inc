/* The body of a function that runs a work-item until it pauses or ends, or the machine stops. It is
 * included, because a function that jumps to the addresses of its labels cannot be inlined.
 *
 * It needs values.h; the variables `m`, `item` and `observer`; and these functions:
 *
 *   observe_value(observer, op, code, result)   before the result is put in its register
 *   observe_branch(observer, item, op, regs, jumps) gives the next operation
 *   observe_load(observer, item, op, regs, size), and observe_store() likewise, do the access
 *   observe_other(observer, item, op)           does a LOAD_FOR_SWAP, ATOMIC, DECLARE, CHECK,
 *                                               FENCE or JOIN, and gives the next operation, or
 *                                               NULL to pause the work-item */
static const void *const labels[] = {
#define VALUE(name, result) [TWIN_BC_##name] = &&do_##name,
#include "emu/vm/values.def"
#undef VALUE
    [TWIN_BC_LOAD] = &&do_load,
    [TWIN_BC_STORE] = &&do_store,
    [TWIN_BC_LOAD32] = &&do_load32,
    [TWIN_BC_STORE32] = &&do_store32,
    [TWIN_BC_JUMP] = &&do_jump,
    [TWIN_BC_BRANCH] = &&do_BRANCH,
    [TWIN_BC_BRANCH_EQ] = &&do_BRANCH_EQ,
    [TWIN_BC_BRANCH_SLT] = &&do_BRANCH_SLT,
    [TWIN_BC_BRANCH_ULT] = &&do_BRANCH_ULT,
    [TWIN_BC_BRANCH_FLT32] = &&do_BRANCH_FLT32,
    [TWIN_BC_REPEAT] = &&do_repeat,
    [TWIN_BC_LOAD_FOR_SWAP ... TWIN_BC_JOIN] = &&do_other,
    [TWIN_BC_ENTER ... TWIN_BC_END] = &&do_control};
const twin_op *op = m->code->ops + item->at;
twin_register *const r = item->regs;

for (;;) {
    goto *labels[op->code];

#define VALUE(name, result)                                                                        \
    do_##name : {                                                                                  \
        const twin_op_inputs in = {m,         item,      op,       twin_op_index(m, op),           \
                                   &r[op->a], &r[op->b], &r[op->c]};                               \
        twin_register value = twin_value_given(TWIN_BC_##name, &in, twin_value_##name(&in));       \
        observe_value(observer, op, TWIN_BC_##name, value);                                        \
        r[op->d].bits = value.bits;                                                                \
        r[op->d].poison = value.poison;                                                            \
        op++;                                                                                      \
        continue;                                                                                  \
    }
#include "emu/vm/values.def"
#undef VALUE

#define BRANCH(name)                                                                               \
    do_##name : {                                                                                  \
        bool test = twin_branch_test(TWIN_BC_##name, op, &r[op->a], &r[op->b]);                    \
        op = observe_branch(observer, item, op, r, test == op->sense);                             \
        continue;                                                                                  \
    }
    BRANCH(BRANCH)
    BRANCH(BRANCH_EQ)
    BRANCH(BRANCH_SLT)
    BRANCH(BRANCH_ULT)
    BRANCH(BRANCH_FLT32)
#undef BRANCH

do_load:
    observe_load(observer, item, op, r, op->shift);
    op++;
    continue;
do_store:
    observe_store(observer, item, op, r, op->shift);
    op++;
    continue;
do_load32:
    observe_load(observer, item, op, r, 4);
    op++;
    continue;
do_store32:
    observe_store(observer, item, op, r, 4);
    op++;
    continue;
do_jump:
    op = m->code->ops + op->c;
    continue;
do_repeat:
    item->iterations[op->depth]++;
    m->operations += op->scale;
    if (++m->item_loop.iterations >= m->item_loop.next_look &&
        !twin_machine_check_loop(m, &m->item_loop, item, op, 1)) {
        item->state = TWIN_ITEM_STUCK;
        return;
    }
    op = m->code->ops + op->c;
    continue;
do_other:
    op = observe_other(observer, item, op);
    if (!op) {
        return;
    }
    continue;
do_control:
    op = twin_machine_control(m, item, op);
    if (!op) {
        return;
    }
}
