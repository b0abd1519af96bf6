/* Loop-invariant code motion. What is under an IF stays, since it may seldom run.
 *   before:  loop { use(a[i] * (n + 1)); }
 *   after:   t = n + 1; loop { use(a[i] * t); } */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

enum {
    MOST_STORES = 16
};

typedef struct hoister {
    twin_ir_rewriter base;
    const twin_ir_inst *loop;
    const twin_ir_inst **made_in, **set_in; /* by id and by variable: the last such loop */
    bool takes_loads;
    /* Of the loop at hand. It is `opaque` if more than its own stores may change memory. */
    const twin_ir_inst *stores[MOST_STORES];
    size_t store_count;
    bool opaque, has_barrier;
} hoister;

static void mark(twin_ir_inst *inst, void *context)
{
    hoister *h = context;
    h->made_in[inst->id] = h->loop;
    if (inst->op == TWIN_IR_SET) {
        h->set_in[inst->var->id] = h->loop;
    } else if (inst->op == TWIN_IR_STORE && h->store_count < MOST_STORES) {
        h->stores[h->store_count++] = inst;
    } else if (inst->op != TWIN_IR_IF && inst->op != TWIN_IR_BLOCK && inst->op != TWIN_IR_LOOP &&
               inst->op != TWIN_IR_BREAK) {
        h->opaque |= twin_ir_op_is(inst->op, TWIN_OP_EFFECT);
        h->has_barrier |= inst->op == TWIN_IR_BARRIER;
    }
}

static bool reads_the_same(const hoister *h, const twin_ir_inst *load)
{
    bool same = !h->opaque && !(load->flags & TWIN_IR_VOLATILE);
    for (size_t i = 0; same && i < h->store_count; i++) {
        same = !twin_accesses_may_alias(h->stores[i], load);
    }
    return same;
}

/* A load or an assertion is hoisted only if it is `sure` to run in the first iteration: otherwise
 * it might fail. */
static bool is_invariant(const hoister *h, const twin_ir_inst *inst, bool sure)
{
    if (inst->op == TWIN_IR_GET) {
        return h->set_in[inst->var->id] != h->loop;
    }
    bool invariant = inst->op == TWIN_IR_LOAD ? sure && h->takes_loads && reads_the_same(h, inst)
                     : inst->op == TWIN_IR_ASSERT
                         ? sure
                         : twin_ir_op_is(inst->op, TWIN_OP_PURE) && inst->op != TWIN_IR_UNSET;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        invariant &= h->made_in[inst->args[i]->id] != h->loop;
    }
    return invariant;
}

static void lift(hoister *h, twin_ir_block *block, bool sure)
{
    twin_ir_inst *next;
    twin_ir_inst *first = block->first;
    *block = (twin_ir_block){0};
    for (twin_ir_inst *inst = first; inst; inst = next) {
        next = inst->next;
        bool moves = is_invariant(h, inst, sure);
        h->made_in[inst->id] = moves ? NULL : h->loop;
        twin_ir_append(moves ? h->base.b.block : block, inst);
        if (inst->op == TWIN_IR_BLOCK) {
            lift(h, &inst->body, sure);
        }
        sure = sure && !inst->body.first && !inst->otherwise.first;
    }
}

static twin_ir_inst *hoist(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    hoister *h = (hoister *)rewriter;
    if (inst->op != TWIN_IR_LOOP) {
        return twin_rewrite_keep(rewriter, inst);
    }
    twin_rewrite_block(rewriter, &inst->body);
    h->loop = inst;
    h->store_count = 0;
    h->opaque = h->has_barrier = false;
    twin_ir_walk(&inst->body, mark, h);
    /* Across a barrier, lanes would have to keep a hoisted value in its frame. */
    if (!h->takes_loads || !h->has_barrier) {
        lift(h, &inst->body, true);
    }
    twin_ir_append(rewriter->b.block, inst);
    return NULL;
}

static void hoist_all(twin_arena *arena, twin_ir_func *func, bool takes_loads)
{
    hoister h = {.takes_loads = takes_loads,
                 .made_in = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->inst_count),
                 .set_in = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->var_count)};
    twin_rewrite(&h.base, arena, func, hoist, __func__);
}

void twin_pass_hoist(twin_arena *arena, twin_ir_func *func)
{
    hoist_all(arena, func, false);
}

void twin_pass_hoist_loads(twin_arena *arena, twin_ir_func *func)
{
    hoist_all(arena, func, true);
}
