/* Proves that a branch on an unset value cannot matter, by following both of its ways to where they
 * join. They may compute, set variables and store, and must leave the same behind. */
#include "emu/sanitize/unset.h"
#include "emu/vm/values.h"

enum {
    LONGEST_WAY = 64
};

/* What one way has done. Its registers stand in front of the work-item's own. */
typedef struct way {
    struct change {
        uint32_t reg;
        twin_register value;
        bool is_variable;
    } changes[LONGEST_WAY];
    uint64_t stores[LONGEST_WAY][3]; /* the address, size and bits of each */
    uint32_t change_count, store_count;
} way;

static const twin_register *current(const way *w, const twin_item *item, uint32_t reg)
{
    for (uint32_t i = w->change_count; i-- > 0;) {
        if (w->changes[i].reg == reg) {
            return &w->changes[i].value;
        }
    }
    return &item->regs[reg];
}

static bool sets_variable(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_SET ||
           (inst->next && inst->next->op == TWIN_IR_SET && inst->next->args[0] == inst);
}

/* False if the way does anything else, or goes elsewhere. */
static bool follow(way *w, const twin_machine *m, const twin_item *item, uint32_t at, uint32_t join)
{
    w->change_count = w->store_count = 0;
    for (uint32_t steps = 0; at < join && steps < LONGEST_WAY; steps++) {
        const twin_op *op = &m->code->ops[at];
        const twin_op_inputs in = {m,
                                   item,
                                   op,
                                   at++,
                                   current(w, item, op->a),
                                   current(w, item, op->b),
                                   op->code == TWIN_BC_JUMP ? NULL : current(w, item, op->c)};
        if (op->code == TWIN_BC_JUMP) {
            at = op->c;
        } else if (op->code < TWIN_BC_LOAD && op->inst->op != TWIN_IR_PRINTF) {
            w->changes[w->change_count] = (struct change){
                op->d, twin_op_value(&in, (twin_opcode)op->code), sets_variable(op->inst)};
            w->change_count++;
        } else if (op->inst->op == TWIN_IR_STORE && !(in.a->poison | in.b->poison | in.c->poison)) {
            uint64_t *store = w->stores[w->store_count++];
            store[0] =
                in.a->bits + (uint64_t)twin_signed_of(in.c->bits, op->index_shift) * op->scale;
            store[1] = op->shift;
            store[2] = in.b->bits;
        } else {
            return false;
        }
    }
    return at == join;
}

static bool sets_as(const way *w, const way *other, const twin_item *item)
{
    for (const struct change *c = w->changes; c < w->changes + w->change_count; c++) {
        const twin_register *x = current(w, item, c->reg);
        const twin_register *y = current(other, item, c->reg);
        if (c->is_variable && (x->bits != y->bits || x->poison || y->poison)) {
            return false;
        }
    }
    return true;
}

static bool ways_agree(const twin_machine *m, const twin_item *item, const twin_op *branch)
{
    const twin_op *last =
        branch->c > twin_op_index(m, branch) ? &m->code->ops[branch->c - 1] : branch;
    uint32_t join = last->code == TWIN_BC_JUMP && last->inst == branch->inst ? last->c : branch->c;
    way x;
    way y;
    return follow(&x, m, item, twin_op_index(m, branch) + 1, join) &&
           follow(&y, m, item, branch->c, join) && sets_as(&x, &y, item) && sets_as(&y, &x, item) &&
           x.store_count == y.store_count &&
           memcmp(x.stores, y.stores, x.store_count * sizeof *x.stores) == 0;
}

void twin_unset_tracker_branch(twin_unset_tracker *t, const twin_item *item, const twin_op *op,
                               uint64_t poison)
{
    twin_machine *m = t->m;
    bool is_open = twin_poison_kind_of(poison) >= TWIN_POISON_UNSET_INPUT &&
                   !(t->faults->kinds[poison % TWIN_MOST_OPS] >> TWIN_FINDING_UNINITIALIZED & 1);
    if (!is_open || !ways_agree(m, item, op)) {
        twin_unset_tracker_report(t, poison, TWIN_SINK_BRANCH, op->inst, twin_item_actor(m, item),
                                  NULL);
    } else if (twin_faults_want(t->faults, m, twin_op_index(m, op), TWIN_FINDING_UNINITIALIZED)) {
        twin_unset_tracker_report(t, poison, TWIN_SINK_IDLE_BRANCH, op->inst,
                                  twin_item_actor(m, item), NULL);
    }
}
