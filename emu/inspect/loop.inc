/* The body of the interpreter's loop, for `m`, `item` and `bounded` in execute.c. It is included,
 * because a function that jumps to the addresses of its labels cannot be inlined. */
static const void *const labels[] = {
#define VALUE(name, result) [TWIN_DO_##name] = &&do_##name,
#include "emu/inspect/values.def"
#undef VALUE
    [TWIN_DO_LOAD] = &&do_load,
    [TWIN_DO_STORE] = &&do_store,
    [TWIN_DO_LOAD32] = &&do_load32,
    [TWIN_DO_STORE32] = &&do_store32,
    [TWIN_DO_JUMP] = &&do_jump,
    [TWIN_DO_BRANCH] = &&do_branch,
    [TWIN_DO_BRANCH_EQ] = &&do_branch_eq,
    [TWIN_DO_BRANCH_SLT] = &&do_branch_slt,
    [TWIN_DO_BRANCH_ULT] = &&do_branch_ult,
    [TWIN_DO_BRANCH_FLT32] = &&do_branch_flt32,
    [TWIN_DO_REPEAT] = &&do_repeat,
    [TWIN_DO_LOAD_FOR_SWAP ... TWIN_DO_END] = &&do_other};
const twin_op *op = m->code->ops + item->at;
twin_register *const r = item->regs;
twin_watch_start(m, &m->item_watch);

for (;;) {
    goto *labels[op->code];

#define VALUE(name, result)                                                                        \
    do_##name : {                                                                                  \
        const twin_terms terms = {m,         item,      op,       twin_op_index(m, op),            \
                                  &r[op->a], &r[op->b], &r[op->c]};                                \
        twin_register value = twin_value_given(TWIN_DO_##name, &terms, twin_value_##name(&terms)); \
        op = give(m, item, op, r, TWIN_DO_##name, value, bounded);                                 \
        continue;                                                                                  \
    }
#include "emu/inspect/values.def"
#undef VALUE

do_load:
    op = load(m, item, op, r, op->shift, bounded);
    continue;
do_store:
    op = store(m, item, op, r, op->shift, bounded);
    continue;
do_load32:
    op = load(m, item, op, r, 4, bounded);
    continue;
do_store32:
    op = store(m, item, op, r, 4, bounded);
    continue;
do_jump:
    op = m->code->ops + op->c;
    continue;
do_branch:
    op = branch(m, item, op, r, TWIN_DO_BRANCH, bounded);
    continue;
do_branch_eq:
    op = branch(m, item, op, r, TWIN_DO_BRANCH_EQ, bounded);
    continue;
do_branch_slt:
    op = branch(m, item, op, r, TWIN_DO_BRANCH_SLT, bounded);
    continue;
do_branch_ult:
    op = branch(m, item, op, r, TWIN_DO_BRANCH_ULT, bounded);
    continue;
do_branch_flt32:
    op = branch(m, item, op, r, TWIN_DO_BRANCH_FLT32, bounded);
    continue;
do_repeat:
    item->turns[op->depth]++;
    m->operations += op->scale;
    if (++m->item_watch.turns >= m->item_watch.next_look && !twin_progress_item(m, item, op)) {
        return;
    }
    op = m->code->ops + op->c;
    continue;
do_other:
    op = other(m, item, op);
    if (!op) {
        return;
    }
}
