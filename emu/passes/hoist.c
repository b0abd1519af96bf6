/* Moves what is the same in every turn of a loop to before it. What is under an IF stays, since it
 * may seldom run.
 *   before:  loop { use(a[i] * (n + 1)); }
 *   after:   t = n + 1; loop { use(a[i] * t); } */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct hoister {
    twin_rewriter base;
    const twin_ir_inst *loop;
    const twin_ir_inst **made_in, **set_in; /* by id and by variable: the last such loop */
} hoister;

static void mark(twin_ir_inst *inst, void *context)
{
    hoister *h = context;
    h->made_in[inst->id] = h->loop;
    if (inst->op == TWIN_IR_SET) {
        h->set_in[inst->var->id] = h->loop;
    }
}

static bool is_invariant(const hoister *h, const twin_ir_inst *inst)
{
    if (inst->op == TWIN_IR_GET) {
        return h->set_in[inst->var->id] != h->loop;
    }
    bool invariant = twin_ir_op_is(inst->op, TWIN_OP_PURE) && inst->op != TWIN_IR_UNSET;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        invariant &= h->made_in[inst->args[i]->id] != h->loop;
    }
    return invariant;
}

static void lift(hoister *h, twin_ir_block *block)
{
    twin_ir_inst *next;
    twin_ir_inst *first = block->first;
    *block = (twin_ir_block){0};
    for (twin_ir_inst *inst = first; inst; inst = next) {
        next = inst->next;
        bool moves = is_invariant(h, inst);
        h->made_in[inst->id] = moves ? NULL : h->loop;
        twin_ir_append(moves ? h->base.b.block : block, inst);
        if (inst->op == TWIN_IR_BLOCK) {
            lift(h, &inst->body);
        }
    }
}

static twin_ir_inst *hoist(twin_rewriter *rewriter, twin_ir_inst *inst)
{
    hoister *h = (hoister *)rewriter;
    if (inst->op != TWIN_IR_LOOP) {
        return twin_rewrite_keep(rewriter, inst);
    }
    twin_rewrite_block(rewriter, &inst->body);
    h->loop = inst;
    twin_ir_walk(&inst->body, mark, h);
    lift(h, &inst->body);
    twin_ir_append(rewriter->b.block, inst);
    return NULL;
}

void twin_pass_hoist(twin_arena *arena, twin_ir_func *func)
{
    hoister h = {.made_in = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->inst_count),
                 .set_in = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->var_count)};
    twin_rewrite(&h.base, arena, func, hoist);
}
